// Looking at files, and saying what was seen.
import { createHash } from 'node:crypto';
import { isAbsolute, relative, resolve, sep } from 'node:path';
import { iso } from '../../base/clock.ts';
import { type Duration, timeLeft } from '../../base/duration.ts';
import { codeOf, Fatal } from '../../base/errors.ts';
import { sha256, toJson } from '../../checkpoint/json.ts';
import type { Evidence } from '../../checkpoint/records.ts';
import type { Disk, FileStat } from '../../checkpoint/store/disk.ts';
import { TEMPORARY } from '../../checkpoint/store/durable.ts';

export type FileEvidence = Extract<Evidence, { file: string }>;
export type FolderEvidence = Extract<Evidence, { folder: string }> & { files: string[] };

/** File times move in ticks of a few milliseconds. */
export const FILE_TIME_GRAIN = 10;
const READ_AT_ONCE = 256 * 1024;

export const stampOf = ({ size, mtimeMs, ctimeMs, ino }: FileStat): string => `${size}:${mtimeMs}:${ctimeMs}:${ino}`;

export const keyOf = (piece: Evidence): string =>
  'file' in piece
    ? `f${piece.file}`
    : 'gone' in piece
      ? `f${piece.gone}`
      : 'folder' in piece
        ? `d${piece.folder}`
        : `v${piece.fact}`;

export function factOf(
  name: string,
  value: unknown,
  validFor: Duration | undefined,
  now: number,
): Evidence & { fact: string } {
  const until = validFor === undefined ? undefined : iso(now + timeLeft(validFor));
  return { fact: String(name), value: toJson(value, `The fact "${name}"`), at: iso(now), until };
}

/** The files of one home. Paths inside it are stored relative, with forward slashes, so that it can be moved. */
export class HomeFiles {
  constructor(
    readonly home: string,
    readonly disk: Disk,
  ) {}

  stored(path: string): string {
    if (typeof path !== 'string' || path.includes('\0')) throw new Fatal(`${JSON.stringify(path)} is not a path`);
    const absolute = this.absolute(path);
    const inside = relative(this.home, absolute);
    const outside = inside === '..' || inside.startsWith(`..${sep}`) || isAbsolute(inside);
    return outside && isAbsolute(path) ? absolute : inside.split(sep).join('/') || '.';
  }

  absolute(path: string): string {
    return resolve(this.home, path);
  }

  stat(path: string): FileStat | undefined {
    return this.disk.stat(this.absolute(path));
  }

  /** Undefined if no file is there. With `known`, it is hashed only if it may have changed since. */
  async hash(path: string, known?: FileEvidence): Promise<(FileEvidence & { stat?: string }) | undefined> {
    const stat = this.stat(path);
    if (stat?.kind !== 'file') return undefined;
    if (known?.stat === stampOf(stat)) return known;
    try {
      if (stat.size <= READ_AT_ONCE) return this.#seen(path, stat, sha256(this.disk.readSync(this.absolute(path))));
      const hash = createHash('sha256');
      for await (const chunk of this.disk.chunks(this.absolute(path))) hash.update(chunk);
      return this.#seen(path, stat, hash.digest('hex'));
    } catch (error) {
      if (codeOf(error) === 'ENOENT') return undefined;
      throw error;
    }
  }

  async file(path: string): Promise<FileEvidence> {
    return (await this.hash(path)) ?? this.#missing(path, 'file');
  }

  async read(path: string): Promise<{ bytes: Buffer; evidence: FileEvidence }> {
    // The stat comes first: if the file changes during the read, the two disagree later, and it is hashed again.
    const stat = this.stat(path);
    if (stat?.kind !== 'file') this.#missing(path, 'file');
    const bytes = await this.disk.read(this.absolute(path));
    return { bytes, evidence: this.#seen(path, stat, sha256(bytes)) };
  }

  /** Links to files count; links to folders are not followed, since they may lead in circles. */
  folder(path: string): FolderEvidence {
    if (this.stat(path)?.kind !== 'folder') this.#missing(path, 'folder');
    const files: string[] = [];
    const folders = [path];
    for (const folder of folders) {
      for (const { name, kind } of this.disk.list(this.absolute(folder))) {
        const below = folder === '.' ? name : `${folder}/${name}`;
        if (name.startsWith(TEMPORARY) || below === 'state') continue;
        if (kind === 'folder') folders.push(below);
        else if (kind === 'file' || (kind === 'link' && this.stat(below)?.kind === 'file')) files.push(below);
      }
    }
    return { folder: path, count: files.length, files: files.sort() };
  }

  gone(path: string): Evidence {
    if (this.stat(path)) throw new Fatal(`${path} is still there. Remove it before recording that it is gone.`);
    return { gone: path };
  }

  /** A file changed a moment ago could change again within the same tick unnoticed, so its stat proves nothing. */
  #seen(file: string, stat: FileStat, hash: string): FileEvidence {
    const settled = Math.abs(Date.now() - stat.ctimeMs) > FILE_TIME_GRAIN;
    return { file, sha256: hash, stat: settled ? stampOf(stat) : undefined };
  }

  #missing(path: string, kind: string): never {
    const message = this.stat(path) ? `${path} is not a ${kind}` : `The ${kind} ${path} is missing`;
    throw Object.assign(new Fatal(message), { code: 'ENOENT' });
  }
}
