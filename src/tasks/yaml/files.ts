// The files that a step names: in `reads`, `makes` and `each`.
import { mkdirSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { escapePath, glob, isDynamicPattern } from 'tinyglobby';
import { Fatal } from '../../base/errors.ts';
import { type Context, expand, type Variables } from './variables.ts';

/** Sorted. A variable's value is no pattern, whatever marks it has. */
export async function filesMatching(home: string, pattern: string, variables: Variables): Promise<string[]> {
  const literal = Object.fromEntries(
    Object.entries(variables).map(([name, value = '']) => [name, pattern.includes(name) ? escapePath(value) : '']),
  );
  return (await glob(expand(pattern, literal), { cwd: home, ignore: ['state/**'] })).sort();
}

const isGlob = (pattern: string): boolean => isDynamicPattern(pattern.replace(/\$\{\w+\}/g, ''));

export function makeFolders({ home }: Context, patterns: string[], variables: Variables): void {
  for (const pattern of patterns) {
    if (!isGlob(pattern)) mkdirSync(dirname(resolve(home, expand(pattern, variables))), { recursive: true });
  }
}

/** Records the files as evidence. `missing` words the failure for a name that has none. */
export async function recordFiles(
  { home, evidence }: Context,
  patterns: string[],
  variables: Variables,
  missing: (path: string) => string,
): Promise<void> {
  for (const pattern of patterns) {
    const path = expand(pattern, variables);
    const found = statSync(resolve(home, path), { throwIfNoEntry: false });
    const matched = !found && isGlob(pattern) ? await filesMatching(home, pattern, variables) : [];
    if (!found && matched.length === 0) throw new Fatal(missing(path));
    const files = found?.isDirectory() ? await evidence.folder(path) : found ? [path] : matched;
    for (const file of files) await evidence.file(file);
  }
}
