// JSON objects whose last field is a checksum of the bytes before it. They stay plain JSON, for jq and for people.
import { crc32 } from 'node:zlib';

export const checksumOf = (data: string | Uint8Array): string => crc32(data).toString(16).padStart(8, '0');

export interface Seal {
  /** `body` is an object's JSON without its closing brace. */
  close(body: string): string;
  holds(bytes: Buffer): boolean;
}

function seal(before: string, after: string): Seal {
  const ending = (body: string | Uint8Array): string => before + checksumOf(body) + after;
  const { length } = ending('');
  return {
    close: (body) => body + ending(body),
    holds(bytes) {
      const cut = bytes.length - length;
      return cut > 0 && bytes.toString('latin1', cut) === ending(bytes.subarray(0, cut));
    },
  };
}

export const lineSeal: Seal = seal(',"crc":"', '"}\n');
export const pageSeal: Seal = seal(',\n  "checksum": "', '"\n}\n');

export const sealedLine = (value: object): string => lineSeal.close(JSON.stringify(value).slice(0, -1));

export interface Lines<Value = unknown> {
  /** What the sound lines at the start of the file hold. */
  values: Value[];
  /** Where the last of them starts, and where it ends. */
  last: number;
  size: number;
  /** What follows: nothing; a line with no end; one whole line that fails its checksum; a bad line and then more. */
  rest: 'nothing' | 'cut' | 'bad' | 'more';
}

function parsed(line: Buffer): unknown {
  if (!lineSeal.holds(line)) return undefined;
  try {
    return JSON.parse(line.toString());
  } catch {
    return undefined;
  }
}

export function readLines<Value = unknown>(
  bytes: Buffer,
  keep: (value: unknown, line: Buffer, index: number) => Value = (value) => value as Value,
): Lines<Value> {
  const lines: Lines<Value> = { values: [], last: 0, size: 0, rest: 'nothing' };
  while (lines.size < bytes.length) {
    const end = bytes.indexOf('\n', lines.size) + 1;
    if (end === 0) return { ...lines, rest: 'cut' };
    const line = bytes.subarray(lines.size, end);
    const value = parsed(line);
    if (value === undefined) return { ...lines, rest: end === bytes.length ? 'bad' : 'more' };
    lines.values.push(keep(value, line, lines.values.length));
    lines.last = lines.size;
    lines.size = end;
  }
  return lines;
}
