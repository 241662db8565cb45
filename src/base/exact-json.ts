import { createRequire } from 'node:module';
import { invalid, type Refusal } from './errors.ts';
import { roundedAt } from './rounded.ts';

/** For valid JSON: the refusal that it gets if reading it would change a number. `whole` names a bare number. */
export function inexact(json: string, whole = 'body'): Refusal | undefined {
  const at = roundedAt(json);
  if (at === undefined) return undefined;
  const { getLocation }: typeof import('jsonc-parser') = createRequire(import.meta.url)('jsonc-parser');
  const { path } = getLocation(json, at);
  const message = 'The number is too large to be kept exactly';
  return invalid([{ path: path.length > 0 ? path : [whole], message }], 'Give it as a string, in double quotes.');
}
