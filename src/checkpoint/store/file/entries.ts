// Entries on files: for each space, a log of changes that is rewritten once most of it is out of date.
import { join } from 'node:path';
import { Damaged } from '../../../base/errors.ts';
import { readLines, sealedLine } from '../checksum.ts';
import { type Disk, readIfThere } from '../disk.ts';
import { diskFault } from '../disk-fault.ts';
import { writeDurably } from '../durable.ts';
import { compareText } from '../sorted-list.ts';
import type { Entries, Entry } from '../store.ts';
import { AppendFile, reaffirm } from './append-file.ts';

export const ENTRIES_FILE = /^\.entries-(.*)\.jsonl$/;
const COMPACT_ABOVE = 64 * 1024;

/** Disks differ in which names they tell apart, so all but small letters, digits and dashes is spelt in hex. */
const fileOf = (space: string): string =>
  `.entries-${space.replace(/[^a-z0-9-]/g, (unit) => `_${unit.charCodeAt(0).toString(16)}_`)}.jsonl`;

const spaceOf = (file: string): string | undefined =>
  ENTRIES_FILE.exec(file)?.[1]?.replace(/_([0-9a-f]+)_/g, (_all, hex) => String.fromCharCode(Number.parseInt(hex, 16)));

interface Space {
  /** Each live entry's line. Text, so that no caller can change what is stored. */
  lines: Map<string, string>;
  /** About how many bytes those take. */
  live: number;
  file: AppendFile;
}

function entryOf(line: string): Entry {
  const { key, value, version } = JSON.parse(line);
  return { key, value, version };
}

/** Throws Damaged. A power cut leaves a short line or zeros, so any other bad line is damage, even the last. */
export function readEntriesFile(disk: Disk, path: string) {
  const bytes = readIfThere(disk, path) ?? Buffer.alloc(0);
  const { values, last, size, rest } = readLines(bytes);
  if (rest === 'more' || (rest === 'bad' && !bytes.includes(0, size))) {
    throw new Damaged(
      `Line ${values.length + 1} of ${path} fails its checksum. Restore the file from a backup, or delete that line ` +
        'to forget the one change that it held.',
    );
  }
  return { changes: values as Entry[], lastLine: bytes.subarray(last, size), size, torn: rest !== 'nothing' };
}

/** Version 0 deletes. */
function apply(space: Space, { key, version }: Pick<Entry, 'key' | 'version'>, line: string): void {
  space.live += (version ? line.length : 0) - (space.lines.get(key)?.length ?? 0);
  if (version) space.lines.set(key, line);
  else space.lines.delete(key);
}

async function loadSpace(disk: Disk, path: string): Promise<Space> {
  const { changes, lastLine, size, torn } = readEntriesFile(disk, path);
  if (size > 0) await reaffirm(disk, path, lastLine, size - lastLine.length);
  const space = { lines: new Map(), live: 0, file: new AppendFile(disk, path, size, torn) };
  for (const { key, value, version } of changes) apply(space, { key, version }, sealedLine({ key, value, version }));
  return space;
}

export function openFileEntries(
  disk: Disk,
  state: string,
  changed: (space: string) => void,
): Entries & { spaces(): Promise<string[]>; close(): Promise<void> } {
  const spaces = new Map<string, Space>();
  const turns = new Map<string, Promise<unknown>>();
  /** Spaces whose file must be written whole before it is added to: its name may not be durable. */
  const unnamed = new Set<string>();

  function inTurn<T>(name: string, work: (space: Space, path: string) => T | Promise<T>): Promise<T> {
    const path = join(state, fileOf(name));
    const turn = (turns.get(name) ?? Promise.resolve()).then(async () => {
      try {
        const space = spaces.get(name) ?? (await loadSpace(disk, path));
        spaces.set(name, space);
        return await work(space, path);
      } catch (error) {
        throw diskFault(error, `use ${path}`);
      }
    });
    turns.set(
      name,
      turn.catch(() => {}),
    );
    return turn;
  }

  async function compact(name: string, space: Space, path: string): Promise<void> {
    const bytes = Buffer.from([...space.lines.values()].join(''));
    space.file.close();
    unnamed.add(name);
    await writeDurably(disk, path, bytes, { root: state });
    space.file = new AppendFile(disk, path, bytes.length, false);
    unnamed.delete(name);
  }

  return {
    get: (name, key) =>
      inTurn(name, ({ lines }) => {
        const line = lines.get(key);
        return line === undefined ? undefined : entryOf(line);
      }),
    list: (name) =>
      inTurn(name, ({ lines }) => [...lines.values()].map(entryOf).sort((a, b) => compareText(a.key, b.key))),
    put: (name, key, value, expected) =>
      inTurn(name, async (space, path) => {
        const before = space.lines.get(key);
        if ((before === undefined ? 0 : entryOf(before).version) !== expected) return false;
        if (value === undefined && before === undefined) return true;
        const { size } = space.file;
        // `live` counts characters, which take up to three bytes each.
        if (size === 0 || size > COMPACT_ABOVE + 4 * space.live || unnamed.has(name)) await compact(name, space, path);
        const version = value === undefined ? 0 : expected + 1;
        const line = sealedLine({ key, value, version });
        await space.file.append(Buffer.from(line));
        apply(space, { key, version }, line);
        changed(name);
        return true;
      }),
    async spaces() {
      try {
        return disk.list(state).flatMap(({ name }) => spaceOf(name) ?? []);
      } catch (error) {
        throw diskFault(error, `list ${state}`);
      }
    },
    async close() {
      await Promise.all(turns.values());
      for (const { file } of spaces.values()) file.close();
    },
  };
}
