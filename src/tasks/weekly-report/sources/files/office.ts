import { Unzip, UnzipInflate } from 'fflate';
import { LIMITS, Unreadable } from './unreadable.ts';

/** Deflate packs at most about 1,000 to 1, so a piece of this size unpacks to 16 MiB. */
const PIECE = 16 * 1024;

/** Refuses a docx or xlsx file that no library should be given. */
export function checkOfficeFile(bytes: Buffer): void {
  // Office wraps a password-protected file in the container of its old formats.
  if (bytes.subarray(0, 4).toString('hex') === 'd0cf11e0') {
    // Searching for a UTF-16 string, rather than its bytes, never returns on a buffer at an odd address.
    throw new Unreadable(bytes.includes(Buffer.from('Encrypt', 'utf16le')) ? 'encrypted' : 'old-office');
  }
  // An archive can understate its sizes, so the bytes are counted as they come. Damage is for the format's library to report.
  let entries = 0;
  let size = 0;
  const archive = new Unzip((entry) => {
    entries++;
    entry.ondata = (_damage, data) => {
      size += data?.length ?? 0;
    };
    entry.start();
  });
  archive.register(UnzipInflate);
  for (let at = 0; at < bytes.length; at += PIECE) {
    archive.push(bytes.subarray(at, at + PIECE));
    if (size > LIMITS.unpackedBytes) throw new Unreadable('unpacks-too-large');
  }
  if (entries === 0) throw new Unreadable('corrupt', 'not an Office file');
}
