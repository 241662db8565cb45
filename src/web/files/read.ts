// Getting a file from the daemon, and making text of it.
import { type Client, Failure } from '../api/client.ts';

/** `folder` is the route that lists it, such as `/materials`. */
export const routeOf = (folder: string, path: string): string =>
  `${folder}/${path.split('/').map(encodeURIComponent).join('/')}`;

export const baseName = (path: string): string => path.slice(path.lastIndexOf('/') + 1);

export const statusOf = (error: unknown): number | undefined =>
  error instanceof Failure ? error.problem?.status : undefined;

export interface Read {
  blob: Blob;
  etag: string;
}

/** With `most`, only that many bytes of its start. */
export async function readFile(client: Client, route: string, signal?: AbortSignal, most?: number): Promise<Read> {
  const headers = most === undefined ? undefined : { range: `bytes=0-${most - 1}` };
  const response = await client.send('GET', route, { signal, headers });
  const blob = await response.blob().catch(() => Promise.reject(new Failure()));
  return { blob, etag: response.headers.get('etag') ?? '' };
}

/** With no `etag`, only if there is no such file yet. Returns the new one. */
export async function writeFile(client: Client, route: string, body: Blob, etag: string | undefined): Promise<string> {
  const headers: Record<string, string> = etag ? { 'if-match': etag } : { 'if-none-match': '*' };
  return (await client.send('PUT', route, { body, headers })).headers.get('etag') ?? '';
}

/** What the weekly report reads, besides Unicode. */
const OLDER = ['gb18030', 'big5', 'shift_jis', 'euc-kr'];

export interface Decoded {
  /** With plain line feeds, and no byte order mark. */
  text: string;
  /** Other text as this file would have it. It is always UTF-8, so an older encoding has none. */
  encode?: (text: string) => Blob;
}

/** Undefined if it is not text. A `passage` that is known to be in it settles an older encoding. */
export async function decode(blob: Blob, passage?: string): Promise<Decoded | undefined> {
  const bytes = new Uint8Array(await blob.arrayBuffer());
  function as(encoding: string): string | undefined {
    try {
      // As a stream, since the start of a file may end in the middle of a character.
      return new TextDecoder(encoding, { fatal: true, ignoreBOM: true }).decode(bytes, { stream: true });
    } catch {
      return undefined;
    }
  }
  const wide = { '255,254': 'utf-16le', '254,255': 'utf-16be' }[bytes.slice(0, 2).join()];
  const unicode = as(wide ?? 'utf-8');
  const older = unicode === undefined ? [...OLDER, 'windows-1252'].map(as) : [];
  const raw = unicode ?? older.find((text) => passage && text?.includes(passage)) ?? older[0] ?? older.at(-1) ?? '';
  if (raw.includes('\0') || raw.startsWith('%PDF-')) return undefined;
  const mark = raw.startsWith('\ufeff') ? '\ufeff' : '';
  const ending = raw.includes('\r\n') ? '\r\n' : '\n';
  return {
    text: raw.slice(mark.length).replace(/\r+\n|\r/g, '\n'),
    encode: unicode === undefined ? undefined : (text) => new Blob([mark, text.replaceAll('\n', ending)]),
  };
}
