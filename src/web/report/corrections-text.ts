// The corrections in the text of report.yaml. Changes are spliced in, so every other character stays as it was typed.
import { isMap, isNode, isScalar, isSeq, type Node, parseDocument } from 'yaml';
import type { Section } from '../api/types.ts';

export interface Change {
  section?: Section;
  text?: string;
  pin?: boolean;
  drop?: boolean;
}

/** `about` is the comment beside it. */
export type Correction = Change & { match: string; about?: string };
type Fields = Record<string, string>;

/** The file has a mistake, or a form that cannot be changed safely. */
export class Unfit extends Error {}

const MOST = 2000;
const ID = /^i[\da-f]{9}(-\d+)?$/;

function parse(source: string) {
  // As the report reads it: with no-break spaces for spaces, and every value as text.
  const document = parseDocument(source.replaceAll('\u00a0', ' '), { schema: 'failsafe' });
  try {
    const { corrections, ...rest } = document.toJS() || {};
    const root = isMap(document.contents) ? document.contents : undefined;
    const pair = root?.items.find(({ key }) => isScalar(key) && key.value === 'corrections');
    const list = isSeq(pair?.value) ? pair.value : undefined;
    const entries: Fields[] = corrections || [];
    const sound = entries.every((entry) =>
      [entry.match, ...Object.values(entry)].every((value) => typeof value === 'string'),
    );
    if (sound && document.errors.length === 0 && entries.length <= MOST)
      return { root, pair, list, rest, entries, nodes: list?.items.filter(isNode) ?? [] };
  } catch {
    // An alias that leads nowhere, or corrections that are no list.
  }
  throw new Unfit();
}

const flagOf = (value: string | undefined): boolean | undefined =>
  value === undefined ? undefined : /^(true|yes|y|on|1|enabled)$/i.test(value);

export function correctionsIn(source: string): Correction[] {
  const { entries, nodes } = parse(source);
  return entries.map(({ match = '', section, text, pin, drop }, index) => ({
    match,
    text,
    section: section?.toLowerCase().replace(/[ -]+/g, '_') as Section | undefined,
    pin: flagOf(pin),
    drop: flagOf(drop),
    about: nodes[index]?.comment?.split('\n', 1)[0]?.trim(),
  }));
}

const oneLine = (text: string): string => text.replace(/[\s\p{Cc}]+/gu, ' ').trim();
const rangeOf = (node: Node | null | undefined): [number, number] => [node?.range?.[0] ?? 0, node?.range?.[1] ?? 0];
const lineStart = (source: string, at: number): number => source.slice(0, at).lastIndexOf('\n') + 1;
const indentAt = (source: string, at: number): string => ' '.repeat(at - lineStart(source, at));
/** A block's range takes in its last line feed. */
const lineEnd = (source: string, at: number): number => `${source}\n`.indexOf('\n', Math.max(0, at - 1));

const lineOf = (fields: Fields): string =>
  `{ ${Object.entries(fields)
    .map(([name, value]) => `${name}: ${/^\w[\w-]*$/.test(value) ? value : JSON.stringify(value)}`)
    .join(', ')} }`;

/** The result is read again, and must say just what was meant. */
function splice(source: string, [from, to]: [number, number], text: string, entries: Fields[]): string {
  const changed = source.slice(0, from) + text + source.slice(to);
  const after = parse(changed);
  if (JSON.stringify([after.rest, after.entries]) !== JSON.stringify([parse(source).rest, entries])) throw new Unfit();
  return changed;
}

/** `about` goes beside it as a comment, since an id tells a reader nothing. */
export function withCorrection(source: string, match: string, change: Change, about: string): string {
  const { root, pair, list, entries, nodes } = parse(source);
  const given = Object.entries(change).map(([name, value]) => [name, oneLine(String(value))]);
  const fields: Fields = { match, ...Object.fromEntries(given) };

  // The later wins, so an earlier entry can take the change only if no phrase comes after it.
  const earlier = entries.findLastIndex((entry) => entry.match === match || !ID.test(entry.match ?? ''));
  const range = rangeOf(nodes[earlier]);
  if (entries[earlier]?.match === match && /^\{.*\}$/.test(source.slice(...range))) {
    const merged = { ...entries[earlier], ...fields };
    return splice(source, range, lineOf(merged), entries.with(earlier, merged));
  }

  const insert = (at: number, text: string): string => splice(source, [at, at], text, [...entries, fields]);
  const line = lineOf(fields);
  const item = `- ${line} # ${[...oneLine(about)].slice(0, 80).join('')}`.trimEnd();
  const [start] = rangeOf(list ?? root);
  const [, end] = rangeOf(nodes.at(-1));
  const indent = indentAt(source, start);
  if (list?.flow) return nodes.length > 0 ? insert(end, `, ${line}`) : insert(start + 1, line);
  if (list) return insert(lineEnd(source, end), `\n${indent}${item}`);
  if (root?.flow) return insert(start + 1, ` corrections: [${line}],`);
  if (pair) return insert(lineEnd(source, rangeOf(pair.key)[1]), `\n${indent}  ${item}`);
  return insert(source.length, `${/[^\n]$/.test(source) ? '\n' : ''}${indent}corrections:\n${indent}  ${item}\n`);
}

/** One that is no longer there is left at that. */
export function withoutCorrection(source: string, correction: Correction): string {
  const { list, entries, nodes } = parse(source);
  const index = correctionsIn(source).findLastIndex((each) => JSON.stringify(each) === JSON.stringify(correction));
  if (index < 0) return source;
  const [start, end] = rangeOf(nodes[index]);
  const range: [number, number] = list?.flow
    ? [start, end + (/^\s*, */.exec(source.slice(end))?.[0].length ?? 0)]
    : [lineStart(source, source.lastIndexOf('-', start - 1)), lineEnd(source, end) + 1];
  return splice(source, range, '', entries.toSpliced(index, 1));
}
