// From a file's text to what it says, with the line of everything in it.
import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseAllDocuments, visit } from 'yaml';
import type { z } from 'zod';
import { Mistake, type Path, type TaskFile, taskFileSchema } from './schema.ts';

const QUOTE =
  'Put text that has ": " or " #" in it, or that starts with a mark such as * or ", in single quotes or after a |';

/** What comes along when text is copied from a page, and is hard to see or to think of. */
const PASTED: [RegExp, string][] = [
  [/[\u00a0\u3000]/, 'This line has a no-break or full-width space. Type it again as a plain one'],
  [/^```/, "This line is Markdown's fence. Take it out"],
];

interface Read {
  /** Throws Mistake. */
  parse(): TaskFile;
  lineOf(path: Path): number;
}

export const faultAt = (line: number, message: string): Error => Object.assign(new Error(message), { line });

function offsetOf(document: Document, path: Path): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const key of path) {
    const pair = isMap(node)
      ? node.items.find((each) => isScalar(each.key) && String(each.key.value) === key)
      : undefined;
    node = isSeq(node) ? node.items[Number(key)] : pair?.value;
    const mark = pair?.key ?? node;
    if (!isNode(mark)) break;
    offset = mark.range?.[0] ?? offset;
  }
  return offset;
}

/** Of a union's options, the one that took the value's kind has the most to say. */
function mistakeOf(issue: z.core.$ZodIssue, within: Path = []): Mistake {
  const path = [...within, ...issue.path];
  if (issue.code === 'unrecognized_keys') return new Mistake([...path, issue.keys[0] ?? ''], issue.message);
  if (issue.code === 'invalid_key') return new Mistake(path, (issue.issues[0] ?? issue).message);
  const inner = issue.code === 'invalid_union' ? issue.errors.map(firstOf) : [];
  const telling = inner.find(({ path, code }) => path.length > 0 || code === 'unrecognized_keys');
  if (telling) return mistakeOf(telling, path);
  if (issue.input === undefined) return new Mistake(path, 'It is missing');
  return new Mistake(path, issue.input === null ? `It is empty. ${issue.message}` : issue.message);
}

/** A misspelt key is also why the right one is missing. */
const firstOf = (issues: z.core.$ZodIssue[]): z.core.$ZodIssue =>
  issues.find(({ code }) => code === 'unrecognized_keys') ?? (issues[0] as z.core.$ZodIssue);

/** Undefined if the file has no `steps`, and so may be some other program's. */
export function readTaskFile(source: string): Read | undefined {
  const lineCounter = new LineCounter();
  const lineAt = (offset: number): number => lineCounter.linePos(offset).line;
  const documents = parseAllDocuments(source, { lineCounter, merge: true, prettyErrors: false, logLevel: 'error' });
  const [error] = documents.flatMap(({ errors, warnings }) => [...errors, ...warnings]);
  const [document, second] = documents.filter(({ contents }) => !(isScalar(contents) && contents.value === null));
  if (!documents.some((each) => each.has('steps')) && !(error && /^\W*steps\W*:/m.test(source))) return undefined;
  if (error) {
    const line = lineAt(error.pos[0]);
    const text = source.split('\n')[line - 1] ?? '';
    const advice = /TAB|DUPLICATE/.test(error.code) ? '' : `. Check its indentation. ${QUOTE}`;
    throw faultAt(line, PASTED.find(([mark]) => mark.test(text))?.[1] ?? error.message + advice);
  }
  if (second || !document) throw faultAt(lineAt(second?.range[0] ?? 0), 'A file holds one task. Take out the ---');

  visit(document, {
    // 007, 1.10 and an id of 20 digits stay as they were typed.
    Scalar(_key, node) {
      if (typeof node.value === 'number' && String(node.value) !== node.source) node.value = node.source;
      // YAML takes a leading ! for its own, and " #" for a comment even between a script's quotes.
      const cut =
        node.comment && /["']/.test(String(node.value).replace(/"[^"]*"|'[^']*'/g, '')) && /["']/.test(node.comment);
      if (node.type === 'PLAIN' && (node.tag === '!' || cut))
        throw faultAt(lineAt(node.range?.[0] ?? 0), `YAML would drop part of this line. ${QUOTE}`);
    },
    Alias(_key, node) {
      if (!node.resolve(document))
        throw faultAt(lineAt(node.range?.[0] ?? 0), `*${node.source} names no anchor. ${QUOTE}`);
    },
  });
  return {
    lineOf: (path) => lineAt(offsetOf(document, path)),
    parse() {
      const { data, error } = taskFileSchema.safeParse(document.toJS(), { reportInput: true });
      if (error) throw mistakeOf(firstOf(error.issues));
      return data;
    },
  };
}
