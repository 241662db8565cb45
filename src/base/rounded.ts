// JSON can spell numbers that JavaScript cannot hold, and JSON.parse rounds them without a word.

const SUSPECT = /\d[eE]|\d{16}/;
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
/** Written with an exponent and larger than any 64-bit id, a number is a measure, and its last digit means nothing. */
const MEASURE = 1e20;

const digitsOf = (number: string): string =>
  number
    .replace(/e.*|\D/gi, '')
    .replace(/^0+/, '')
    .replace(/(?<!0)0+$/, '');

/** Whether the number would come back with other digits before its point. Fractions are expected to be rounded. */
export function isRounded(number: string): boolean {
  const size = Math.abs(Number(number));
  if (!Number.isFinite(size)) return true;
  if (size <= Number.MAX_SAFE_INTEGER || (size >= MEASURE && /e/i.test(number))) return false;
  return digitsOf(number) !== digitsOf(String(size));
}

/** Where the first such number stands in valid JSON. */
export function roundedAt(json: string): number | undefined {
  if (!SUSPECT.test(json)) return undefined;
  for (const { 0: token, index } of json.matchAll(TOKEN)) if (token[0] !== '"' && isRounded(token)) return index;
  return undefined;
}
