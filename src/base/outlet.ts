// Output that must never hold up the work, whoever reads it or fails to.
import type { Writable } from 'node:stream';

const BUFFERED = 4 * 2 ** 20;

export interface Outlet {
  write(text: string | Buffer): void;
}

/** What is not read is buffered, then dropped until the reader has caught up. `dropped` is then told how many lines. */
export function outletTo(stream: Writable, dropped: (lines: number) => void): Outlet {
  let lost: number | undefined;
  return {
    write(text) {
      if (lost === undefined && stream.writableLength < BUFFERED) return void stream.write(text);
      if (lost === undefined) {
        stream.once('drain', () => {
          const lines = lost ?? 0;
          lost = undefined;
          dropped(Math.max(1, lines));
        });
      }
      lost = (lost ?? 0) + String(text).split('\n').length - 1;
    },
  };
}

export const droppedNote = (lines: number): string =>
  `${lines} ${lines === 1 ? 'line' : 'lines'} of output dropped, since nothing was reading it`;
