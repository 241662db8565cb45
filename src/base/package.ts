// The package's own files. This module is two folders below its root in the source, in dist/ and in the bundle alike.
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

export const packageFile = (path: string): string => fileURLToPath(new URL(`../../${path}`, import.meta.url));

/** Read once: the files may be replaced under a running daemon. */
export const manifest: { version: string; description: string } = JSON.parse(
  readFileSync(packageFile('package.json'), 'utf8'),
);

export const packageVersion = (): string => manifest.version;
