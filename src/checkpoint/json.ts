// Values on their way to and from the journal.
import { createHash } from 'node:crypto';
import { Fatal } from '../base/errors.ts';
import type { Json } from './records.ts';

const RESULT_LIMIT = 64 * 1024 * 1024;
const DEPTH_LIMIT = 500;
const LOSSY =
  /^\[object (Map|Set|WeakMap|WeakSet|RegExp|Error|Promise|\w*ArrayBuffer|\w+Array|DataView|\w*Generator|Blob|Response|Headers)]$/;

/** Plain assignment would turn a key named `__proto__` into a prototype. */
function put(target: Record<string, Json>, key: string, value: Json): void {
  if (key === '__proto__')
    Object.defineProperty(target, key, { value, enumerable: true, writable: true, configurable: true });
  else target[key] = value;
}

/** A copy as the journal will give it back. What JSON would lose is Fatal, naming its path from `root`. */
export function toJson(value: unknown, root: string): Json {
  if (value === undefined || value === null) return null;
  const path: (string | number)[] = [];
  const above: unknown[] = [];
  let bytes = 0;
  const refuse = (what: string): never => {
    const where = path.slice(0, 20).map((key) => (typeof key === 'number' ? `[${key}]` : `.${key}`));
    throw new Fatal(
      `${root}${where.join('')} is ${what}, which JSON cannot hold. Turn it into text, a number, a list or a plain object.`,
    );
  };
  const weigh = (more: number): void => {
    bytes += more;
    if (bytes > RESULT_LIMIT) {
      throw new Fatal(`${root} is over the limit of 64 MiB. Write it to a file with writeFile, and return the path.`);
    }
  };
  const walk = (given: unknown): Json => {
    if (typeof given === 'string') {
      weigh(Buffer.byteLength(given) + 2);
      return given;
    }
    weigh(2);
    if (given === undefined || given === null) return null;
    if (typeof given === 'boolean') return given;
    // Adding zero turns -0 into the 0 that JSON gives back.
    if (typeof given === 'number') return Number.isFinite(given) ? given + 0 : refuse(String(given));
    if (typeof given !== 'object') return refuse(typeof given === 'bigint' ? 'a BigInt' : `a ${typeof given}`);
    if (given instanceof Date) return Number.isNaN(given.getTime()) ? refuse('an invalid Date') : given.toISOString();
    const lossy = LOSSY.exec(Object.prototype.toString.call(given));
    if (lossy) return refuse(`a ${given.constructor?.name ?? lossy[1]}`);
    if (above.includes(given)) return refuse('a cycle');
    if (above.push(given) > DEPTH_LIMIT) return refuse(`nested more than ${DEPTH_LIMIT} deep`);
    const copy = walkObject(given);
    above.pop();
    return copy;
  };
  const below = (key: string | number, child: unknown): Json => {
    path.push(key);
    const copy = walk(child);
    path.pop();
    return copy;
  };
  const walkObject = (given: object): Json => {
    if ('toJSON' in given && typeof given.toJSON === 'function') return walk(given.toJSON());
    if (Array.isArray(given)) return Array.from(given, (child, index) => below(index, child));
    const copy: Record<string, Json> = {};
    for (const [key, child] of Object.entries(given)) {
      weigh(key.length + 2);
      if (child !== undefined) put(copy, key, below(key, child));
    }
    return copy;
  };
  return walk(value);
}

/** Steps get copies, so that one which changes what it was given changes nothing for the others. */
export function copyOf<T>(value: T): T {
  if (value === null || typeof value !== 'object') return value;
  if (Array.isArray(value)) return value.map(copyOf) as T;
  const copy: Record<string, Json> = {};
  for (const [key, child] of Object.entries(value)) put(copy, key, copyOf(child));
  return copy as T;
}

export const sha256 = (data: string | Uint8Array): string => createHash('sha256').update(data).digest('hex');

function sortKeys(_key: string, value: unknown): unknown {
  if (!value || typeof value !== 'object' || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** Equal for equal values, whatever the order of their keys. It is stored, and effect keys are made with it: never change it. */
export function fingerprint(value: unknown): string {
  return sha256(JSON.stringify(value, sortKeys) ?? 'null').slice(0, 32);
}

/** The `fingerprint` of a list of values, and the length of its JSON. Only one of them is in memory at a time. */
export function measureList<Item>(
  items: readonly Item[],
  valueFor: (item: Item) => Json,
): { hash: string; length: number } {
  const hash = createHash('sha256').update('[');
  let length = 0;
  for (const [index, item] of items.entries()) {
    const text = (index > 0 ? ',' : '') + JSON.stringify(valueFor(item), sortKeys);
    length += text.length;
    hash.update(text);
  }
  return { hash: hash.update(']').digest('hex').slice(0, 32), length };
}

/** Stands for a result that a reader has left in the store. */
export class LeftOut {
  constructor(
    readonly step: string,
    readonly bytes: number,
  ) {}
}

/** Stops as soon as it knows, so that a huge result costs little to turn down. */
export function fitsIn(value: Json, bytes: number): boolean {
  const queue: Json[] = [value];
  let left = bytes;
  for (const next of queue) {
    left -= typeof next === 'string' ? next.length + 3 : 4;
    if (left < 0 || next instanceof LeftOut) return false;
    if (next === null || typeof next !== 'object') continue;
    if (Array.isArray(next)) for (const item of next.slice(0, left + 1)) queue.push(item);
    else for (const key in next) if (queue.push(key, next[key] as Json) > bytes) return false;
  }
  return true;
}
