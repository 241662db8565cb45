// report.yaml: what a team has taught the report.
import { isNode, isPair, LineCounter, parseDocument, visit } from 'yaml';
import { z } from 'zod';
import { Fatal } from '../../../base/errors.ts';
import { SECTIONS } from '../entries/entry.ts';

/** YAML makes numbers of `1042` and `2.10`, so every value is read as the text that was typed. */
const text = z.string('must be a text').trim().min(1, 'is empty; a text that begins with # needs quotes').max(600);
const texts = z.preprocess((value) => (typeof value === 'string' ? [value] : value), z.array(text, 'must be a list'));
const yes = z.stringbool('must be true or false');

const plain = (word: string): string =>
  word
    .trim()
    .toLowerCase()
    .replace(/[ _-]+/g, ' ');

/** One of these words, in any letter case, with a space, a hyphen or an underscore. */
const oneOf = <const Word extends string>(...words: Word[]) =>
  z.preprocess(
    (value) => words.find((word) => typeof value === 'string' && plain(word) === plain(value)) ?? value,
    z.enum(words, `must be one of ${words.join(', ')}`),
  );

/** A key with nothing after it, as when its lines are commented out, is as good as none. */
const optional = <Schema extends z.ZodType>(schema: Schema) =>
  z.preprocess((value) => (value === '' ? undefined : value), schema.optional()).optional();
const table = <Value extends z.ZodType>(value: Value) =>
  optional(z.record(z.string(), value, 'must be lines of name: value'));

const correctionSchema = z
  .strictObject(
    {
      match: text,
      section: oneOf(...SECTIONS).optional(),
      text: text.optional(),
      pin: yes.optional(),
      drop: yes.optional(),
    },
    'must be like { match: vendor contract, section: risks }',
  )
  .refine((fields) => Object.keys(fields).length > 1, 'changes nothing; add section, text, pin or drop');

const settingsSchema = z.strictObject(
  {
    title: optional(text),
    dates: optional(oneOf('day-first', 'month-first')),
    people: table(texts),
    projects: table(texts),
    headings: table(oneOf(...SECTIONS, 'noise')),
    statuses: table(oneOf(...SECTIONS, 'noise')),
    ignore: optional(texts),
    template: optional(text),
    corrections: optional(z.array(correctionSchema, 'must be a list').max(2000)),
  },
  'must be lines of name: value',
);

export type Settings = z.output<typeof settingsSchema>;
export type Correction = z.output<typeof correctionSchema>;
/** The part that decides how a file is read. */
export type Taught = Pick<Settings, 'dates' | 'headings' | 'statuses'>;

/** Throws Fatal, naming the line of each mistake. */
export function parseSettings(typed: string, path: string): Settings {
  // Text that is pasted from a page has no-break spaces, which YAML does not take for spaces.
  const source = typed.replaceAll('\u00a0', ' ');
  const lines = new LineCounter();
  const document = parseDocument(source, {
    schema: 'failsafe',
    lineCounter: lines,
    prettyErrors: false,
    logLevel: 'error',
  });
  const refusal = (faults: [offset: number, message: string][]): Fatal => {
    const named = faults
      .slice(0, 10)
      .map(([offset, message]) => `${path}, line ${lines.linePos(offset).line}: ${message}.`);
    return new Fatal(`${named.join('\n')} Correct it, and retry the task.`);
  };
  const [broken] = document.errors;
  if (broken) throw refusal([[broken.pos[0], broken.message]]);
  visit(document, {
    Alias(_key, alias) {
      if (!alias.resolve(document)) throw refusal([[alias.range?.[0] ?? 0, 'a text that begins with * needs quotes']]);
    },
    Scalar(_key, { value, range }) {
      // They would be taken for a part of the text, which would then match nothing.
      if (/^[“‘].*[”’]$/.test(source.slice(range?.[0], range?.[1])))
        throw refusal([[range?.[0] ?? 0, `${value} has curly quotes; type straight ones`]]);
    },
  });

  const offsetOf = (steps: readonly PropertyKey[]): number => {
    const parent = document.getIn(steps.slice(0, -1), true) as { items?: unknown[] } | undefined;
    const pair = parent?.items?.find((item) => isPair(item) && String(item.key) === steps.at(-1));
    const node = isPair(pair) ? pair.key : document.getIn(steps, true);
    return isNode(node) ? (node.range?.[0] ?? 0) : steps.length > 0 ? offsetOf(steps.slice(0, -1)) : 0;
  };
  const { data, error } = settingsSchema.safeParse(document.toJS() || {});
  if (data) return data;
  throw refusal(
    error.issues.flatMap((issue): [number, string][] => {
      const name = issue.path.findLast((step) => typeof step === 'string') ?? 'the file';
      if (issue.code !== 'unrecognized_keys') return [[offsetOf(issue.path), `${name} ${issue.message}`]];
      const known = Object.keys((issue.path.length > 0 ? correctionSchema : settingsSchema).shape).join(', ');
      return issue.keys.map((key) => [
        offsetOf([...issue.path, key]),
        `${JSON.stringify(key)} is not known; the keys are ${known}`,
      ]);
    }),
  );
}
