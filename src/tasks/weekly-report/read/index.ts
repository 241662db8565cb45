import { messageOf } from '../../../base/errors.ts';
import type { Block, Document } from '../sort/document.ts';
import { decode } from './decode.ts';
import { type Format, formatOf, refusalOf } from './formats.ts';
import { type Problem, Unreadable } from './unreadable.ts';

export interface Reading extends Document {
  /** Set if a part of the file was left out. */
  partly?: Problem;
}

export interface ReadOptions {
  /** Decides on which day a mail or a chat message was sent. By default UTC. */
  timezone?: string;
  /** The users.json of a Slack export. */
  users?: Buffer;
}

type Source = { file: string; bytes: Buffer; timezone: string; users: Buffer | undefined };
type Reader = (source: Source) => Promise<Block[] | Reading>;

const prose = async (text: string, markdown: boolean): Promise<Block[]> =>
  (await import('../sort/index.ts')).parseText(text, { markdown });

async function plainText({ bytes }: Source): Promise<Block[]> {
  const text = decode(bytes);
  const csv = text.includes('\t') ? await import('./csv.ts') : undefined;
  return csv?.isTabbedTable(text) ? csv.readCsv(text) : prose(text, false);
}

/** Each loads its library when the first file of its kind is met. */
const READERS: Readonly<Record<Format, Reader>> = {
  markdown: async ({ bytes }) => prose(decode(bytes), true),
  text: plainText,
  csv: async ({ bytes }) => (await import('./csv.ts')).readCsv(decode(bytes)),
  html: async ({ bytes }) => (await import('./html.ts')).readHtml(decode(bytes)),
  eml: async ({ bytes, timezone }) => (await import('./eml.ts')).readEml(bytes, timezone),
  xlsx: async ({ bytes }) => (await import('./xlsx.ts')).readXlsx(bytes),
  docx: async ({ bytes }) => (await import('./docx.ts')).readDocx(bytes),
  pdf: async ({ bytes }) => (await import('./pdf.ts')).readPdf(bytes),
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
