// A copy of the task files and of what they import from beside them, compiled. Runners load this, never the disk's.

import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, sep } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { createJiti, JitiOptions } from 'jiti';
import { codeOf, messageOf } from '../base/errors.ts';
import { realPath } from '../base/paths.ts';

export interface Pin {
  /** The task files, in the order of loading. */
  entries: string[];
  /** By path. `imports` gives the path for each specifier that is pinned too. */
  files: Record<string, { code: string; imports: Record<string, string> }>;
}

/** How jiti's output imports, statically or not. What is computed at run time cannot be seen, and is not pinned. */
const LOCAL_IMPORT = /\b(?:jitiImport|require)\(\s*(["'`])((?:[./#]|file:)[^"'`\n]*)\1/g;
const COMPILED = /\.([cm]?[jt]s|json)$/;
const OWN_CODE = fileURLToPath(new URL('..', import.meta.url));

const SOURCE = /\.(ts|mts|js|mjs)$/;
/** Hidden files, modules that task files share, declarations and tests. */
const PASSED_OVER = /^[._]|\.(d|test|spec)\.\w+$/;

function taskFiles(folder: string): string[] {
  try {
    return readdirSync(folder, { withFileTypes: true })
      .filter((entry) => !entry.isDirectory() && SOURCE.test(entry.name) && !PASSED_OVER.test(entry.name))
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

export function pinTaskFiles(home: string): Pin {
  // As in Node, a link is the file that it leads to.
  const entries = taskFiles(join(home, 'tasks')).map((path) => realPath(path) ?? path);
  const files: Pin['files'] = {};
  if (entries.length === 0) return { entries, files };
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
  const paths = new Set(entries);
  for (const path of paths) {
    const code = compile(path);
    const imports: Record<string, string> = {};
    const parentURL = pathToFileURL(path);
    for (const [, , specifier = ''] of code.matchAll(LOCAL_IMPORT)) {
      const url = jiti.esmResolve(specifier, { parentURL, try: true });
      const target = url?.startsWith('file:') ? fileURLToPath(url) : '';
      if (!COMPILED.test(target) || target.includes(`${sep}node_modules${sep}`) || target.startsWith(OWN_CODE))
        continue;
      imports[specifier] = target;
      paths.add(target);
    }
    files[path] = { code, imports };
  }
  return { entries, files };
}
