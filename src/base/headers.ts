// Headers that a user configures, and hiding the secrets among them.

import { z } from 'zod';
import { Secrets } from './secrets.ts';

/** An HTTP client quotes a header that it refuses, which would put a secret in an error. */
export const headersSchema = z.record(
  z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/, 'Not a header name'),
  z.string().regex(/^[\t\x20-\x7e]*$/, 'A header holds one line of ASCII'),
);

/** Their values are ordinary words, and hiding those would garble the files that an agent reads. */
const PUBLIC = /^(accept(-.+)?|content-type|user-agent|(http-)?referer|x-title|.+-(beta|version))$/i;
/** Local servers take placeholders such as "ollama" as a key, and hiding those would garble text too. */
export const SHORTEST_SECRET = 8;

/** Each value, also without a scheme such as `Bearer`. */
export const secretsIn = (headers: Record<string, string> = {}): string[] =>
  Object.entries(headers).flatMap(([name, value]) => (PUBLIC.test(name) ? [] : [value, value.replace(/^\w+ /, '')]));

export function redactor(secrets: readonly string[]): (text: string) => string {
  return new Secrets(secrets.filter((secret) => secret.length >= SHORTEST_SECRET)).mask;
}
