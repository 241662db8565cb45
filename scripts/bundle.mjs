// Bundles what the package runs into dist/bundle/. Loading modules one by one would be most of a start.
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { isAbsolute, join } from 'node:path';
import { build } from 'rolldown';

/** They share their chunks, so that a class is the same one wherever it is imported from. */
const ENTRIES = {
  index: 'src/index.ts',
  testing: 'src/testing/index.ts',
  cli: 'src/cli/main.ts',
  runner: 'src/runner/main.ts',
  'lease-worker': 'src/checkpoint/store/postgres/lease-worker.ts',
  child: 'src/tasks/weekly-report/apart/child.ts',
};

/** The packages that every start loads. The others are loaded from node_modules when they are needed. */
const AT_START =
  /^(zod|commander|croner|p-retry|pino|proper-lockfile|write-file-atomic|string-width|fastify|fastify-type-provider-zod|@fastify\/(accepts|static))(\/|$)/;
/** Parts of fastify that it loads on demand, and that no route asks for. */
const UNUSED = /^(@fastify\/(ajv|fast-json-stringify)-compiler|light-my-request)$/;

/** To import one of Node's own modules, Node loads all that it otherwise loads on demand, such as WebCrypto and fetch. */
const BUILTIN = '\0builtin:';
const isLazy = (id) => isBuiltin(id) && id !== 'node:module';
const lazyBuiltins = {
  name: 'lazy-builtins',
  resolveId: (id) => (isLazy(id) ? BUILTIN + id.replace(/^node:/, '') : null),
  load: (id) =>
    id.startsWith(BUILTIN) ? `module.exports = process.getBuiltinModule('node:${id.slice(BUILTIN.length)}');` : null,
};

const packageOf = (id) => /^.*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/.exec(id)?.[0];

function licenceOf(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  return `== ${name} ${version}\n\n${file ? readFileSync(join(folder, file), 'utf8').trim() : license}\n`;
}

export async function bundle(root) {
  const dir = join(root, 'dist/bundle');
  rmSync(dir, { recursive: true, force: true });
  const { output } = await build({
    cwd: root,
    input: ENTRIES,
    platform: 'node',
    external(id, importer = '') {
      if (!importer || isLazy(id) || id.startsWith('.') || isAbsolute(id)) return false;
      return packageOf(importer) ? UNUSED.test(id) : !AT_START.test(id);
    },
    plugins: [lazyBuiltins],
    output: { dir, comments: false, keepNames: true, codeSplitting: { groups: [{ name: 'node', test: /builtin:/ }] } },
  });
  const packages = new Set(output.flatMap(({ moduleIds = [] }) => moduleIds.flatMap((id) => packageOf(id) ?? [])));
  writeFileSync(join(dir, 'LICENSES.txt'), [...packages].sort().map(licenceOf).join('\n'));
}
