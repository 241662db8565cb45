import { Unzip, UnzipInflate } from 'fflate';
import { LIMITS, Unreadable } from './unreadable.ts';

/** The most that deflate can make of one byte. */
const DEFLATE_RATIO = 1032;
const PIECE = 16 * 1024;

/** Refuses a docx or xlsx file that no library should be given. */
export function checkOfficeFile(bytes: Buffer): void {
  // Office wraps a password-protected file in the container of its old formats.
  if (bytes.subarray(0, 4).toString('hex') === 'd0cf11e0') {
    // Searching for a UTF-16 string, rather than its bytes, never returns on a buffer at an odd address.
    throw new Unreadable(bytes.includes(Buffer.from('Encrypt', 'utf16le')) ? 'encrypted' : 'old-office');
  }
  if (bytes.toString('latin1', 0, 2) !== 'PK') throw new Unreadable('corrupt', 'not an Office file');
  if (bytes.length * DEFLATE_RATIO <= LIMITS.unpackedBytes) return;
  // An archive can understate its sizes, so the bytes are counted as they come. Damage is for the format's library to report.
  let size = 0;
  const archive = new Unzip((entry) => {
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
}
