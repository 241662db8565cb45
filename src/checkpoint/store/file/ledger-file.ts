// state.json: a task's ledger for people, and then what lets a daemon start without reading the journal.
import { join, sep } from 'node:path';
import type { Log } from '../../../base/log.ts';
import type { Cue, Ledger, Summary } from '../../ledger/schema.ts';
import { FORMAT } from '../../records.ts';
import { checksumOf, pageSeal } from '../checksum.ts';
import { type Disk, readIfThere } from '../disk.ts';
import { TEMPORARY } from '../durable.ts';
import type { Head, Snapshot } from '../store.ts';
import { JOURNAL, type Mark } from './journal.ts';

export const LEDGER = 'state.json';
const LEFTOVER = /^state\.json\.\d+$/;

/** Where the journal ended when the ledger was written, and when it was last changed. */
export type Stamp = Mark & { mtime: number };

export type LedgerFile =
  | { state: 'missing' }
  /** Unreadable, or edited by hand. */
  | { state: 'invalid'; checksum: string }
  | { state: 'newer'; format: number }
  | { state: 'valid'; head: Head; journal: Stamp | undefined; snapshot(): Snapshot };

type Page = Ledger & { cue: Cue; journal?: Stamp; checksum: string };

export function ledgerText({ ledger, cue }: Snapshot, journal?: Stamp): string {
  const body = JSON.stringify(ledger, null, 2).slice(0, -'\n}'.length);
  const stamp = journal ? `,\n  "journal": ${JSON.stringify(journal)}` : '';
  return pageSeal.close(`${body},\n  "cue": ${JSON.stringify(cue)}${stamp}`);
}

/** Atomic, and not synced. `folder` must exist. A store that keeps no journal file gives no stamp. */
export function writeLedgerFile(disk: Disk, folder: string, snapshot: Snapshot, journal?: Stamp): void {
  disk.replace(join(folder, LEDGER), ledgerText(snapshot, journal));
}

export function stampAt(disk: Disk, folder: string, mark: Mark): Stamp {
  return { ...mark, mtime: disk.stat(join(folder, JOURNAL))?.mtimeMs ?? 0 };
}

/** Most of a ledger is its done steps, which a head does without. Strings hold no raw newline, so the cut is safe. */
function withoutDone(bytes: Buffer): string {
  const opening = '\n  "done": [\n';
  const from = bytes.indexOf(opening);
  if (from < 0) return bytes.toString();
  return bytes.toString('utf8', 0, from + opening.length) + bytes.toString('utf8', bytes.indexOf('\n  ]', from));
}

function parsePage(text: string): Page | undefined {
  try {
    return JSON.parse(text) ?? undefined;
  } catch {
    return undefined;
  }
}

function split({ cue, journal: _journal, checksum: _checksum, ...ledger }: Page): Snapshot {
  return { ledger, cue };
}

function summaryIn({
  cue: _cue,
  journal: _journal,
  checksum: _checksum,
  done: _done,
  pending: _pending,
  ...summary
}: Page): Summary {
  return summary;
}

export function readLedgerFile(disk: Disk, folder: string): LedgerFile {
  const bytes = readIfThere(disk, folder + sep + LEDGER);
  return bytes ? ledgerIn(bytes) : { state: 'missing' };
}

function ledgerIn(bytes: Buffer): LedgerFile {
  const sealed = pageSeal.holds(bytes);
  const page = parsePage(sealed ? withoutDone(bytes) : bytes.toString());
  if (page && page.format > FORMAT) return { state: 'newer', format: page.format };
  if (!sealed || !page) return { state: 'invalid', checksum: checksumOf(bytes) };
  return {
    state: 'valid',
    head: { summary: summaryIn(page), cue: page.cue },
    journal: page.journal,
    snapshot: () => split(JSON.parse(bytes.toString())),
  };
}

/** Call before writing over a state.json that someone may have touched: an edited or unreadable one is kept, with a warning. */
export function keepEditedLedger(disk: Disk, log: Log, folder: string, id: string): void {
  const path = join(folder, LEDGER);
  const bytes = readIfThere(disk, path);
  const file = bytes && !pageSeal.holds(bytes) ? ledgerIn(bytes) : undefined;
  if (file?.state !== 'invalid') return;
  const kept = `${path}.kept-${file.checksum}`;
  disk.rename(path, kept);
  log.warn(
    { task: id, kept },
    `${path} was edited by hand or is unreadable. It is kept as ${kept}, and written again from the journal. ` +
      `Editing it changes nothing: to change the task, use stepledger complete, skip, redo, answer, resolve, retry, ` +
      `pause or cancel (see stepledger status ${id}).`,
  );
}

/** Removes the temporary files that kill -9 left in a task's folder. Only the task's owner may call it. */
export function sweepLeftovers(disk: Disk, folder: string): void {
  for (const { name } of disk.list(folder)) {
    if (LEFTOVER.test(name) || name.startsWith(TEMPORARY)) disk.remove(join(folder, name));
  }
}
