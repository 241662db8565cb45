// A copy of the task files and of what they import from beside them, compiled. Runners load this, never the disk's.

import { readdirSync, readFileSync, statSync } from 'node:fs';
import { createRequire, isBuiltin } from 'node:module';
import { join, sep } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { createJiti, JitiOptions } from 'jiti';
import { codeOf, messageOf } from '../base/errors.ts';
import { realPath } from '../base/paths.ts';
import { utf8Text } from '../base/text.ts';

export interface Pin {
  /** The task files, in the order of loading. */
  entries: string[];
  /** Some import goes by the `paths` of a tsconfig.json. */
  aliased?: boolean;
  /** By path. `imports` gives the path for each specifier that is pinned too. YAML is kept as it is, or as its `fault`. */
  files: Record<string, { code: string; imports: Record<string, string>; fault?: string }>;
}

/** How jiti's output imports, statically or not. What is computed at run time cannot be seen, and is not pinned. */
const IMPORT = /\b(?:jitiImport|require)\(\s*(["'`])([^"'`\n]+)\1/g;
const LOCAL = /^([./#]|file:)/;
/** The runner provides these, whatever a tsconfig says of their types. */
const PROVIDED = /^(stepledger|zod)(\/|$)/;
const COMPILED = /\.([cm]?[jt]s|json)$/;
const OWN_CODE = fileURLToPath(new URL('..', import.meta.url));

const SOURCE = /\.(ts|mts|js|mjs)$/;
export const YAML = /\.ya?ml$/i;
/** Hidden files, modules that task files share, declarations and tests. */
const PASSED_OVER = /^[._]|\.(d|test|spec)\.[cm]?[jt]s$/;
const LARGEST_YAML = 2 ** 20;

function filesIn(folder: string): string[] {
  try {
    return readdirSync(folder, { withFileTypes: true })
      .filter((entry) => !entry.isDirectory() && !PASSED_OVER.test(entry.name))
      .map((entry) => join(folder, entry.name))
      .sort();
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return [];
    throw new Error(`Cannot read ${folder}: ${messageOf(error)}. Make it a folder that this user can read.`);
  }
}

/** With its output cached, a restart never loads the compiler. The default place is shared with other users. */
export const jitiFor = (home: string, file: string, options?: JitiOptions): ReturnType<typeof createJiti> =>
  createRequire(import.meta.url)('jiti').createJiti(file, { fsCache: join(home, 'state', '.cache'), ...options });

function readYaml(path: string): Pin['files'][string] {
  try {
    if (statSync(path).size > LARGEST_YAML) throw new Error('it is over 1 MiB');
    return { code: utf8Text(readFileSync(path)), imports: {} };
  } catch (error) {
    return { code: '', imports: {}, fault: messageOf(error) };
  }
}

export function pinTaskFiles(home: string, warn: (text: string) => void): Pin {
  const entries = filesIn(join(home, 'tasks')).flatMap((path) => {
    // As in Node, a link to a module is the file that it leads to.
    if (SOURCE.test(path)) return realPath(path) ?? path;
    if (YAML.test(path)) return path;
    warn(
      `${path} is of no known kind, and is passed over. Task files end in .yaml, .yml, .ts, .mts, .js or .mjs; start its name with _ if it is not one.`,
    );
    return [];
  });
  const files: Pin['files'] = {};
  for (const path of entries) if (YAML.test(path)) files[path] = readYaml(path);
  const paths = new Set(entries.filter((path) => !files[path]));
  if (paths.size === 0) return { entries, files };
  const jiti = jitiFor(home, join(home, 'tasks', '_'));
  const compile = (filename: string): string => {
    try {
      const source = readFileSync(filename, 'utf8').replace(/^\uFEFF/, '');
      if (filename.endsWith('.json')) return `module.exports = JSON.parse(${JSON.stringify(source)});`;
      if (filename.endsWith('.cjs')) return source.replace(/^#!/, '//');
      return jiti.transform({ source, filename, ts: filename.endsWith('ts'), async: true });
    } catch (error) {
      return `throw new Error(${JSON.stringify(messageOf(error))});`;
    }
  };
  let aliased = false;
  /** Undefined for a package. The tsconfig is read only for a name that nothing else answers to. */
  const resolve = (specifier: string, path: string): string | undefined => {
    if (isBuiltin(specifier) || PROVIDED.test(specifier)) return undefined;
    const options = { parentURL: pathToFileURL(path), try: true };
    const url = jiti.esmResolve(specifier, options);
    if (url || /^[./]/.test(specifier)) return LOCAL.test(specifier) ? url : undefined;
    try {
      const target = jitiFor(home, path, { tsconfigPaths: true }).esmResolve(specifier, options);
      aliased ||= Boolean(target);
      return target;
    } catch {
      // The import may be one that is never run, or is caught. If not, it fails by its name.
      return undefined;
    }
  };
  for (const path of paths) {
    const code = compile(path);
    const imports: Record<string, string> = {};
    for (const [, , specifier = ''] of code.matchAll(IMPORT)) {
      const url = resolve(specifier, path);
      const target = url?.startsWith('file:') ? fileURLToPath(url) : '';
      if (!COMPILED.test(target) || target.includes(`${sep}node_modules${sep}`) || target.startsWith(OWN_CODE))
        continue;
      imports[specifier] = target;
      paths.add(target);
    }
    files[path] = { code, imports };
  }
  return { entries, files, aliased };
}
