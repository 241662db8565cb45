import fs from 'node:fs';
import writeFileAtomic from 'write-file-atomic';
import { codeOf } from '../../base/errors.ts';
import { despiteScanners } from '../../base/windows.ts';
import { fileSync } from './file-sync.ts';

export interface FileStat {
  kind: 'file' | 'folder' | 'other';
  size: number;
  mtimeMs: number;
  ctimeMs: number;
  ino: number;
  /** The permission bits. */
  mode?: number;
}

interface FolderEntry {
  name: string;
  kind: 'file' | 'folder' | 'link' | 'other';
}

/**
 * Every file operation that the promises rest on, so that tests can pass a disk that fails. Calls that only touch
 * the page cache are synchronous, which is several times quicker; those that wait for the device are not.
 */
export interface Disk {
  /** Follows links. Undefined if nothing is there. */
  stat(path: string): FileStat | undefined;
  list(path: string): FolderEntry[];
  /** From that position to its end. */
  readSync(path: string, from?: number): Buffer;
  read(path: string): Promise<Buffer>;
  /** For files of any size. */
  chunks(path: string): AsyncIterable<Buffer>;
  /** One level. Throws EEXIST. */
  mkdir(path: string): void;
  /**
   * `a` appends, and makes the file if need be; `wx` makes a new one; `r+` is for `writeAt` and `truncate`.
   * `mode` is taken as it is, whatever the umask.
   */
  open(path: string, flags: 'a' | 'wx' | 'r+', mode?: number): number;
  /** Returns how many bytes it took, which may be fewer than it was given. */
  write(fd: number, bytes: Uint8Array): number;
  writeAt(fd: number, bytes: Uint8Array, position: number): number;
  truncate(fd: number, size: number): void;
  sync(fd: number): Promise<void>;
  close(fd: number): void;
  /** Makes the folder's new, renamed and removed names last. */
  syncFolder(path: string): Promise<void>;
  rename(from: string, to: string): void;
  /** A file, or a folder with all in it. Nothing there is no error. */
  remove(path: string): void;
  /** Atomic for readers and for kill -9, but not synced. */
  replace(path: string, text: string | Uint8Array): void;
}

const kindOf = (entry: fs.Stats | fs.Dirent): FileStat['kind'] =>
  entry.isFile() ? 'file' : entry.isDirectory() ? 'folder' : 'other';

/** Undefined if nothing is there. */
export function readIfThere(disk: Disk, path: string, from?: number): Buffer | undefined {
  try {
    return disk.readSync(path, from);
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}

/**
 * Node ignores SIGXFSZ, so that a write past the file size limit just fails. The exit hooks of write-file-atomic and
 * proper-lockfile make that signal fatal again, unless someone else listens for it.
 */
function surviveSizeLimit(): void {}

export const realDisk: Disk = {
  stat(path) {
    try {
      const found = fs.statSync(path, { throwIfNoEntry: false });
      if (!found) return undefined;
      return {
        kind: kindOf(found),
        size: found.size,
        mtimeMs: found.mtimeMs,
        ctimeMs: found.ctimeMs,
        ino: found.ino,
        mode: found.mode & 0o777,
      };
    } catch (error) {
      if (codeOf(error) === 'ENOTDIR' || codeOf(error) === 'ELOOP') return undefined;
      throw error;
    }
  },
  list: (path) =>
    fs
      .readdirSync(path, { withFileTypes: true })
      .map((entry) => ({ name: entry.name, kind: entry.isSymbolicLink() ? 'link' : kindOf(entry) })),
  readSync(path, from) {
    if (!from) return fs.readFileSync(path);
    const fd = fs.openSync(path, 'r');
    try {
      const bytes = Buffer.allocUnsafe(Math.max(0, fs.fstatSync(fd).size - from));
      return bytes.subarray(0, fs.readSync(fd, bytes, 0, bytes.length, from));
    } finally {
      fs.closeSync(fd);
    }
  },
  read: (path) => fs.promises.readFile(path),
  chunks: (path) => fs.createReadStream(path, { highWaterMark: 1 << 20 }),
  mkdir: (path) => fs.mkdirSync(path),
  open(path, flags, mode) {
    const fd = fs.openSync(path, flags, mode);
    if (mode !== undefined && (fs.fstatSync(fd).mode & 0o777) !== mode) fs.fchmodSync(fd, mode);
    return fd;
  },
  write: (fd, bytes) => fs.writeSync(fd, bytes),
  writeAt: (fd, bytes, position) => fs.writeSync(fd, bytes, 0, bytes.length, position),
  truncate: (fd, size) => fs.ftruncateSync(fd, size),
  sync: fileSync(),
  close: (fd) => fs.closeSync(fd),
  async syncFolder(path) {
    // Windows cannot open a folder, and journals its names itself.
    if (process.platform === 'win32') return;
    const fd = fs.openSync(path, 'r');
    try {
      await new Promise<void>((resolve, reject) => fs.fsync(fd, (error) => (error ? reject(error) : resolve())));
    } finally {
      fs.closeSync(fd);
    }
  },
  rename: (from, to) => despiteScanners(() => fs.renameSync(from, to)),
  remove: (path) => fs.rmSync(path, { recursive: true, force: true }),
  replace(path, text) {
    if (!process.listeners('SIGXFSZ').includes(surviveSizeLimit)) process.on('SIGXFSZ', surviveSizeLimit);
    // write-file-atomic ignores a short write, and would rename a cut-off file into place on a full disk.
    // So it gets nothing to write, and the hook writes the text with a call that fails instead.
    // It appends, since on ext4 a truncation makes the close wait for the disk.
    const tmpfileCreated = (temporary: string): void => fs.appendFileSync(temporary, text);
    despiteScanners(() => writeFileAtomic.sync(path, '', { fsync: false, tmpfileCreated }));
  },
};
