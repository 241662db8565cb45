import { messageOf } from '../../../../base/errors.ts';
import { readGitLog } from '../adapters/git.ts';
import { readPrintedList } from '../adapters/github.ts';
import type { Block, Reading } from '../document.ts';
import { parseText } from '../text/text.ts';
import { decode } from './decode.ts';
import { type Format, formatOf, refusalOf } from './formats.ts';
import { Unreadable } from './unreadable.ts';

export interface ReadOptions {
  /** Decides on which day a mail or a chat message was sent. By default UTC. */
  timezone?: string;
  /** The users.json of a Slack export. */
  users?: Buffer;
}

type Source = { file: string; bytes: Buffer; timezone: string; users: Buffer | undefined };
type Reader = (source: Source) => Promise<Block[] | Reading>;

async function textual(text: string, markdown: boolean): Promise<Block[] | Reading> {
  const commits = readGitLog(text);
  const tickets = readPrintedList(text);
  if (commits || tickets) return { blocks: [], commits, tickets };
  const csv = !markdown && text.includes('\t') ? await import('./csv.ts') : undefined;
  return csv?.isTabbedTable(text) ? csv.readCsv(text) : parseText(text, { markdown });
}

/** Each loads its library when the first file of its kind is met. */
const READERS: Readonly<Record<Format, Reader>> = {
  markdown: async ({ bytes }) => textual(decode(bytes), true),
  text: async ({ bytes }) => textual(decode(bytes), false),
  csv: async ({ bytes }) => {
    const text = decode(bytes);
    const tickets = readPrintedList(text);
    return tickets ? { blocks: [], tickets } : (await import('./csv.ts')).readCsv(text);
  },
  html: async ({ bytes }) => (await import('./html.ts')).readHtml(decode(bytes)),
  eml: async ({ bytes, timezone }) => (await import('./eml.ts')).readEml(bytes, timezone),
  xlsx: async ({ bytes }) => (await import('./xlsx.ts')).readXlsx(bytes),
  docx: async ({ bytes }) => (await import('./docx.ts')).readDocx(bytes),
  pdf: async ({ bytes }) => (await import('./pdf.ts')).readPdf(bytes),
  log: async ({ bytes }) => {
    const commits = readGitLog(decode(bytes));
    if (!commits) throw new Unreadable('unsupported', '.log');
    return { blocks: [], commits };
  },
  json: async ({ file, bytes, timezone, users }) =>
    (await import('./json.ts')).readJson(file, decode(bytes), timezone, users?.toString()),
};

/** Reads a file in this process, with no limit on time or memory. Throws Unreadable if the file is at fault. */
export async function readDocument(file: string, bytes: Buffer, options: ReadOptions = {}): Promise<Reading> {
  const refusal = refusalOf(file, bytes.length);
  if (refusal) throw new Unreadable(refusal.reason, refusal.detail);
  const read = READERS[formatOf(file) as Format];
  try {
    const found = await read({ file, bytes, timezone: options.timezone ?? 'UTC', users: options.users });
    return Array.isArray(found) ? { blocks: found } : found;
  } catch (error) {
    // A broken installation is not the file's fault.
    if (error instanceof Unreadable || /MODULE_NOT_FOUND/.test(String((error as { code?: string })?.code))) throw error;
    throw new Unreadable('corrupt', messageOf(error).split(/\n|\s?:\s/, 1)[0]);
  }
}
