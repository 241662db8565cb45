// A step's reads and writes, and the evidence that they leave.

import { basename } from 'node:path';
import { Fatal } from '../../base/errors.ts';
import { copyOf, fingerprint, sha256 } from '../../checkpoint/json.ts';
import { writeDurably } from '../../checkpoint/store/durable.ts';
import type { EvidenceCalls } from '../define/context.ts';
import { FILE_TIME_GRAIN, type FileEvidence, factOf, stampOf } from '../evidence/home-files.ts';
import { openBlock } from '../plan/blocks.ts';
import type { Attempt } from './attempt.ts';

const lastSeen = ({ seen }: Attempt, path: string): FileEvidence | undefined =>
  seen.findLast((piece): piece is FileEvidence => 'file' in piece && piece.file === path);

/** Reading back what the step itself wrote leaves it a written file. */
function saw(attempt: Attempt, piece: FileEvidence): void {
  const written = attempt.task.state.files.has(piece.file) ? lastSeen(attempt, piece.file) : undefined;
  attempt.seen.push(written?.origin ? { ...written, ...piece } : piece);
}

export function evidenceCalls(attempt: Attempt): EvidenceCalls {
  const { task, step } = attempt;
  const { files } = task;
  return {
    file: (path) =>
      attempt.call(true, async () => {
        const piece = await files.file(files.stored(path));
        attempt.mustBeAlive();
        const { file, sha256: hash } = piece;
        // A file that changed while the step ran is taken to be its work, which makes no earlier step stale.
        // Where file times leave a doubt, a written file gets no benefit of it: the change may be a person's edit.
        const grain = task.state.files.get(file)?.own && !attempt.ranProgram ? -1 : FILE_TIME_GRAIN;
        const changed = (files.stat(file)?.ctimeMs ?? 0) >= attempt.beganAt - grain;
        const news = ![...(task.state.files.get(file)?.left.values() ?? [])].includes(hash);
        if (changed && news) task.record({ t: 'touched', step: step.id, file, sha256: hash });
        if (!changed) attempt.reads.add(file, hash, 'seen');
        saw(attempt, piece);
        return { file, sha256: hash };
      }),
    folder: (path) =>
      attempt.call(true, async () => {
        const piece = files.folder(files.stored(path));
        const others = piece.files.filter((file) => !task.state.files.has(file));
        attempt.reads.add(`${piece.folder}/`, fingerprint(others), 'seen');
        attempt.seen.push(piece);
        return [...piece.files];
      }),
    gone: (path) =>
      attempt.call(true, async () => {
        const file = files.stored(path);
        attempt.seen.push(files.gone(file));
        task.record({ t: 'touched', step: step.id, file });
        await task.journal.commit();
      }),
    fact(name, value, options) {
      const piece = factOf(name, value, options?.validFor, task.now());
      attempt.seen.push(piece);
      return ('value' in piece ? copyOf(piece.value) : null) as never;
    },
  };
}

export function readFile(attempt: Attempt, path: string): Promise<Buffer> {
  return attempt.call(true, async () => {
    const { files } = attempt.task;
    const { bytes, evidence } = await files.read(files.stored(path));
    saw(attempt, evidence);
    attempt.reads.add(evidence.file, evidence.sha256, 'given');
    return bytes;
  });
}

/** The copy is durable, and the history names it, before the file is replaced. */
async function keepCopy(attempt: Attempt, file: string, hash: string, mode: number | undefined): Promise<void> {
  const { task, step } = attempt;
  const { disk, home } = task.files;
  const copy = `state/${task.id}/kept/${hash.slice(0, 12)}-${basename(file).slice(-60)}`;
  await writeDurably(disk, task.files.absolute(copy), await disk.read(task.files.absolute(file)), { root: home, mode });
  attempt.mustBeAlive();
  task.record({ t: 'remark', step: step.id, text: `What ${file} held before it was written over is kept in ${copy}` });
}

export function writeFile(attempt: Attempt, path: string, data: string | Uint8Array, editable: boolean): Promise<void> {
  return attempt.call(true, async () => {
    const { task, step } = attempt;
    const { files, state } = task;
    const file = files.stored(path);
    if (typeof data !== 'string' && !(data instanceof Uint8Array))
      throw new Fatal(`writeFile(${file}) takes text or bytes`);
    if (file.startsWith('state/'))
      throw new Fatal(`${file} is in state/, which is the daemon's. Write to out/ instead.`);
    if (files.stat(file)?.kind === 'folder') throw new Fatal(`${file} is a folder, so it cannot be written as a file`);
    const bytes = Buffer.from(data);
    const hash = sha256(bytes);
    const read = lastSeen(attempt, file);
    const written = (sha: string): void => {
      const stat = files.stat(file);
      const amends = (read && (!read.origin || read.amends)) || undefined;
      attempt.seen.push({
        file,
        sha256: sha,
        stat: stat && stampOf(stat),
        origin: editable ? 'editable' : 'written',
        amends,
      });
    };

    const before = files.stat(file);
    const over = (await files.hash(file))?.sha256;
    attempt.mustBeAlive();
    const own = state.files.get(file)?.own;
    if (over !== undefined && over !== hash && own && !own.includes(over)) {
      if (step.keptEdits?.get(file) === over) return written(over);
      // A step that has read the edit and writes on from it loses nothing of it.
      if (attempt.reads.given.get(file) !== over) {
        const what = `${file} was edited after the task wrote it, and "${step.id}" is about to write it again.`;
        const id = openBlock(task, { step: step.id, reason: 'evidence', name: file, what, found: over });
        return attempt.park(`write ${file}`, () => state.blocks.has(id));
      }
    }

    if (over !== undefined && over !== hash && !state.files.get(file)?.written?.includes(over)) {
      await keepCopy(attempt, file, over, before?.mode);
    }

    // The hash is committed before the rename, so that after a crash the new file is known to be the task's own.
    task.record({ t: 'writing', step: step.id, file, sha256: hash, over });
    const committed = task.journal.commit();
    await writeDurably(files.disk, files.absolute(file), bytes, {
      root: files.home,
      tag: sha256(JSON.stringify([state.created.seed, step.id, file])).slice(0, 16),
      mode: before?.mode,
      async beforeRename() {
        await committed;
        attempt.mustBeAlive();
        // Someone may have saved it since it was looked at.
        const now = files.stat(file);
        const found = now && (!before || stampOf(now) !== stampOf(before)) ? (await files.hash(file))?.sha256 : over;
        if (found && found !== over && found !== hash) await keepCopy(attempt, file, found, now?.mode);
      },
    });
    written(hash);
  });
}
