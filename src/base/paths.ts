import { lstatSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';

function isLink(path: string): boolean {
  try {
    return lstatSync(path).isSymbolicLink();
  } catch {
    return false;
  }
}

/** With links resolved, as far as the path exists. Undefined past a link to nowhere, which a write would follow. */
export function realPath(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch {
    if (dirname(path) === path) return path;
    const parent = isLink(path) ? undefined : realPath(dirname(path));
    return parent && join(parent, basename(path));
  }
}

/** Where `path` really leads from `folder`, if that is the folder or below it. Neither need exist. */
export function within(folder: string, path: string): string | undefined {
  const [root, real] = [realPath(resolve(folder)), realPath(resolve(folder, path))];
  return root && real && join(real, sep).startsWith(join(root, sep)) ? real : undefined;
}
