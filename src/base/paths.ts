import { realpathSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';

/** With links resolved, as far as the path exists. */
function realPath(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
  }
}

/** Where `path` really leads from `folder`, if that is the folder or below it. Neither need exist. */
export function within(folder: string, path: string): string | undefined {
  const real = realPath(resolve(folder, path));
  return join(real, sep).startsWith(join(realPath(resolve(folder)), sep)) ? real : undefined;
}
