// Logs as files in state/<id>/logs/, so that they go when the task's folder does.
import { join } from 'node:path';
import { type Logs, PART_BYTES, type TailSlice } from '../../logs.ts';
import { type Disk, readIfThere } from '../disk.ts';

const NAME = /^(\d+)(?:\.(\w+)\.(\d+))?\.jsonl$/;

const nameOf = (part: number, tail?: TailSlice): string =>
  `${String(part).padStart(6, '0')}${tail ? `.${tail.key}.${tail.slice}` : ''}.jsonl`;

/** `folderOf` gives the task's folder, if there is such a task. */
export function openFileLogs(disk: Disk, folderOf: (id: string) => string | undefined): Logs {
  function partsOf(id: string) {
    const own = folderOf(id);
    const folder = own && join(own, 'logs');
    if (!folder || !disk.stat(folder)) return [];
    return disk
      .list(folder)
      .flatMap(({ name }) => {
        const [, part, key, slice] = NAME.exec(name) ?? [];
        return part ? { path: join(folder, name), part: Number(part), key, slice: Number(slice) } : [];
      })
      .sort((a, b) => a.part - b.part);
  }

  return {
    async append(id, text, tail) {
      const own = folderOf(id);
      if (!own) return;
      const folder = join(own, 'logs');
      if (!disk.stat(folder)) disk.mkdir(folder);
      const last = partsOf(id).at(-1)?.part ?? 0;
      const fits = (disk.stat(join(folder, nameOf(last, tail)))?.size ?? PART_BYTES) < PART_BYTES;
      const fd = disk.open(join(folder, nameOf(fits ? last : last + 1, tail)), 'a');
      try {
        // The line feed comes first, and so ends a line that a crash has torn.
        const bytes = Buffer.from(fits ? `\n${text}` : text);
        for (let sent = 0; sent < bytes.length; ) sent += disk.write(fd, bytes.subarray(sent));
      } finally {
        disk.close(fd);
      }
    },
    async cut(id, before, note) {
      const [first, ...rest] = partsOf(id).filter(({ key, slice }) => key === before.key && slice < before.slice);
      for (const { path } of rest) disk.remove(path);
      if (first) disk.replace(first.path, note);
    },
    async *parts(id, from) {
      const all = partsOf(id);
      for (const { part, path } of from === 'last' ? all.reverse() : all.filter(({ part }) => part >= from)) {
        yield { part, text: readIfThere(disk, path)?.toString() ?? '' };
      }
    },
  };
}
