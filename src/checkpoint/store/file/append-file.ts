import type { Disk } from '../disk.ts';
import { writeAll } from '../durable.ts';

/**
 * A file that grows by synced appends. After a failed sync the kernel may mark the pages clean without having stored
 * them, so a second sync would succeed and prove nothing: what failed is always cut off and written again.
 */
export class AppendFile {
  #fd: number | undefined;

  /** `size` bytes are durable. While `dirty`, others may follow them. */
  constructor(
    private readonly disk: Disk,
    private readonly path: string,
    public size: number,
    public dirty: boolean,
  ) {}

  async append(bytes: Uint8Array): Promise<void> {
    if (this.dirty) await this.trim();
    const fd = this.#open();
    try {
      writeAll(this.disk, fd, bytes);
      await this.disk.sync(fd);
    } catch (error) {
      this.dirty = true;
      try {
        this.#cut();
      } catch {
        // The next append, or `trim`, tries again.
      }
      throw error;
    }
    this.size += bytes.length;
  }

  /** Synced by itself, so that a power cut cannot mix the old tail with the next line. */
  async trim(): Promise<void> {
    const fd = this.#open();
    this.#cut();
    await this.disk.sync(fd);
    this.dirty = false;
  }

  close(): void {
    const fd = this.#fd;
    this.#fd = undefined;
    try {
      if (fd !== undefined) this.disk.close(fd);
    } catch {
      // All that counts was synced, and the descriptor is gone either way.
    }
  }

  /** Windows refuses to truncate through a descriptor that appends. */
  #cut(): void {
    const fd = this.disk.open(this.path, 'r+');
    try {
      this.disk.truncate(fd, this.size);
    } finally {
      this.disk.close(fd);
    }
  }

  #open(): number {
    this.#fd ??= this.disk.open(this.path, 'a');
    return this.#fd;
  }
}

/**
 * Makes the last line that a dead process left durable. Its sync may never have run, or may have failed, so the same
 * bytes are written over it first. Earlier lines were synced before it was begun.
 */
export async function reaffirm(disk: Disk, path: string, line: Uint8Array, position: number): Promise<void> {
  const fd = disk.open(path, 'r+');
  try {
    writeAll(disk, fd, line, position);
    await disk.sync(fd);
  } finally {
    disk.close(fd);
  }
}
