// jiti's compiler costs about 20 MB, which a process never gets back (nor from a thread, on Node 24). So the first
// file that is not in jiti's cache has all of tasks/ compiled in a process of its own.
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { createJiti, type TransformOptions, type TransformResult } from 'jiti';

type Transform = (options: TransformOptions) => TransformResult;

const MOST_FILES = 200;

const PROGRAM = `
const jiti = process.argv[1];
const { transform } = require(jiti).createJiti(jiti, { fsCache: false }).options;
const results = JSON.parse(require('node:fs').readFileSync(0, 'utf8')).map((options) => transform(options));
process.stdout.write(JSON.stringify(results.map(({ code, error }) => (error ? null : code))));`;

function sourcesBelow(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    if (entry.name.startsWith('.') || entry.name === 'node_modules') return [];
    if (entry.isDirectory()) return sourcesBelow(join(folder, entry.name));
    return entry.isFile() && /\.m?[jt]s$/.test(entry.name) ? [join(folder, entry.name)] : [];
  });
}

/** Code by the options that gave it. A file that doesn't compile is left out, and so is all if the process fails. */
function compileAll(folder: string, first: TransformOptions): Map<string, string | null> {
  try {
    const others = sourcesBelow(folder)
      .filter((filename) => filename !== first.filename)
      .slice(0, MOST_FILES)
      .map((filename) => ({ ...first, filename, source: readFileSync(filename, 'utf8'), ts: filename.endsWith('ts') }));
    const all = [first, ...others];
    const { stdout } = spawnSync(process.execPath, ['-e', PROGRAM, createRequire(import.meta.url).resolve('jiti')], {
      input: JSON.stringify(all),
      env: { ...process.env, NODE_OPTIONS: '' },
      maxBuffer: 1 << 28,
      timeout: 60_000,
    });
    const codes: (string | null)[] = JSON.parse(String(stdout));
    return new Map(all.map((options, index) => [JSON.stringify(options), codes[index] ?? null]));
  } catch {
    return new Map();
  }
}

/** A `transform` for jiti. What the other process didn't compile is compiled here, which also gives jiti's own errors. */
export function compileApart(folder: string): Transform {
  const here = createJiti(folder, { fsCache: false }).options.transform as Transform;
  let compiled: Map<string, string | null> | undefined;
  return (options) => {
    compiled ??= compileAll(folder, options);
    const code = compiled.get(JSON.stringify(options));
    return code ? { code } : here(options);
  };
}
