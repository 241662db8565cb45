// The commands that a ledger offers. They get pasted into shells, so every word from a task is quoted.
import type { Json } from '../records.ts';
import type { Block } from '../task-state.ts';
import type { BlockedEntry } from './schema.ts';

function quote(word: string): string {
  if (/^[\w.,:/@%+=-]+$/.test(word)) return word;
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they must not reach a terminal as they are
  const control = /[\x00-\x1f\x7f]/g;
  if (!control.test(word)) return `'${word.replaceAll("'", `'\\''`)}'`;
  const hex = (char: string): string => `\\x${char.charCodeAt(0).toString(16).padStart(2, '0')}`;
  return `$'${word.replace(/[\\']/g, '\\$&').replace(control, hex)}'`;
}

/** `value` and `result` are JSON on the command line; other fields are text. */
export function command(action: string, id: string, fields: Record<string, Json> = {}): string {
  const flags = Object.entries(fields).map(([name, value]) => {
    const text = typeof value === 'string' && name !== 'value' && name !== 'result' ? value : JSON.stringify(value);
    return text.startsWith('-') ? `--${name}=${quote(text)}` : `--${name} ${quote(text)}`;
  });
  return ['stepledger', action, id, ...flags].join(' ');
}

/** A value of the shape that the schema asks for, for a person to edit. */
function sampleOf(schema: Json | undefined, depth = 0): Json {
  if (!schema || typeof schema !== 'object' || Array.isArray(schema) || depth > 3) return '…';
  if (schema.const !== undefined) return schema.const;
  if (Array.isArray(schema.enum)) return schema.enum[0] ?? null;
  const choices = schema.anyOf ?? schema.oneOf;
  if (Array.isArray(choices)) return sampleOf(choices[0], depth + 1);
  if (schema.type === 'boolean') return true;
  if (schema.type === 'null') return null;
  if (schema.type === 'array') return [];
  if (schema.type === 'number' || schema.type === 'integer') return Math.max(1, Number(schema.minimum ?? 1));
  if (schema.type !== 'object') return '…';
  const required = Array.isArray(schema.required) ? schema.required : [];
  const fields = Object.entries(schema.properties ?? {}).filter(([name]) => required.includes(name));
  return Object.fromEntries(fields.map(([name, field]) => [name, sampleOf(field, depth + 1)]));
}

export interface WayOut {
  action: string;
  summary: string;
  /** The fields that pick the block. */
  body: Record<string, Json>;
  /** Those that the person must decide on. */
  sample?: Record<string, Json>;
}

export function waysOut(block: BlockedEntry | Block): [WayOut, ...WayOut[]] {
  const { id, step } = block;
  const resolve = (happened: boolean, summary: string): WayOut => ({
    action: 'resolve',
    summary,
    body: { block: id, happened },
  });
  switch (block.reason) {
    case 'question':
      return [{ action: 'answer', summary: 'Answer', body: { block: id }, sample: { value: sampleOf(block.schema) } }];
    case 'event': {
      const [first = '', ...others] = block.events ?? [block.name];
      const send = (name = ''): WayOut => ({
        action: 'event',
        summary: block.events ? `Send "${name}"` : 'Send the event',
        body: { name },
        sample: { value: {} },
      });
      return [send(first), ...others.map(send)];
    }
    case 'effect-unknown':
      return [resolve(true, 'It happened: go on'), resolve(false, 'It did not happen: run it')];
    case 'effect-outdated':
      return [resolve(true, 'Keep what was sent'), resolve(false, 'Send the new one too')];
    case 'evidence':
      return [
        { action: 'complete', summary: 'Accept things as they are', body: { step } },
        { action: 'redo', summary: 'Do the step again, overwriting what it wrote', body: { step } },
      ];
    case 'code-changed':
      return [{ action: 'resume', summary: 'Go on with the code as it is now', body: {} }];
    case 'crash-loop':
    case 'no-progress':
      return [{ action: 'retry', summary: 'Try the step again', body: { step } }];
    case 'damaged':
      return [{ action: 'delete', summary: 'Set its files aside', body: {} }];
  }
}

/** The first way out, with any other in a shell comment, so that pasting the line does just one thing. */
export function howToEnd(id: string, block: Block): string {
  const [first, other] = waysOut(block);
  const line = ({ action, body, sample }: WayOut): string => command(action, id, { ...body, ...sample });
  return other ? `${line(first)}  # or: ${line(other)}` : line(first);
}
