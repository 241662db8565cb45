import { readFileSync } from 'node:fs';

/** Read once: the files may be replaced under a running daemon. */
const { version } = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8'));

export const packageVersion = (): string => version;
