// Compiles and bundles the source, writes the JSON Schema of task files, and builds the page. `--no-page` skips the page.
import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { bundle } from './bundle.mjs';

const root = fileURLToPath(new URL('..', import.meta.url));
const tsc = join(dirname(createRequire(import.meta.url).resolve('typescript/package.json')), 'bin/tsc');
const { status } = spawnSync(process.execPath, [tsc], { cwd: root, stdio: 'inherit' });

const main = join(root, 'dist/cli/bin.cjs');
if (existsSync(main)) chmodSync(main, 0o755);

await bundle(root);

if (status === 0) {
  const { jsonSchemaOfTaskFiles } = await import(pathToFileURL(join(root, 'dist/tasks/yaml/schema.js')));
  writeFileSync(join(root, 'dist/task.schema.json'), `${JSON.stringify(jsonSchemaOfTaskFiles(), null, 2)}\n`);
}

const configFile = join(root, 'src/web/vite.config.js');
if (!process.argv.includes('--no-page') && existsSync(configFile)) {
  const { build } = await import('vite');
  await build({ configFile, logLevel: 'warn' });
}
process.exitCode = status ?? 1;
