// The files of materials/, or of one task's out/<id>/, by way of a daemon that may be on another machine.
import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { messageOf } from '../../base/errors.ts';
import { type FileEntry, UPLOAD_LIMIT } from '../../http/types.ts';
import { type Client, taskPath } from '../client.ts';
import { table } from '../columns.ts';
import { withDaemon } from '../connect.ts';
import { EXIT, misuse } from '../failure.ts';
import type { PlaceFlags } from '../flags.ts';
import { placeOf } from '../place.ts';
import { withTask } from '../tasks.ts';
import { count, harmless, type Line, Terminal } from '../terminal.ts';

type FileFlags = PlaceFlags & { task?: string; ifMatch?: string };

function inFolder<Reply>(flags: FileFlags, use: (client: Client, route: string) => Promise<Reply>): Promise<Reply> {
  const place = placeOf(flags);
  if (flags.task === undefined) return withDaemon(place, ({ client }) => use(client, '/materials'));
  return withTask(place, flags.task, ({ client }, id) => use(client, taskPath(id, '/files')));
}

/** The slashes are escaped too, so that no `..` can lead to another route. */
const at = (route: string, path: string): string => `${route}/${encodeURIComponent(path)}`;

function print({ json }: PlaceFlags, reply: object, lines: Line[]): number {
  if (json) new Terminal().json(reply);
  else for (const line of lines) new Terminal().print(line);
  return EXIT.ok;
}

async function bytesOf(source: string | undefined): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of source === undefined || source === '-' ? process.stdin : createReadStream(source)) {
      size += chunk.length;
      if (size > UPLOAD_LIMIT) throw new Error('it is over the limit of 50 MiB');
      chunks.push(chunk);
    }
  } catch (error) {
    throw misuse(`Cannot send ${source ?? 'the input'}: ${messageOf(error)}.`, 'Name a file, or pipe one in.');
  }
  return Buffer.concat(chunks);
}

export async function list(flags: FileFlags): Promise<number> {
  const files = await inFolder(flags, (client, route) => client.all<FileEntry>(route, 'files'));
  const rows = files.map(({ path, size, modifiedAt }) => [modifiedAt, String(size), path]);
  return print(flags, { files }, files.length > 0 ? table(rows) : ['No files.']);
}

export async function get(path: string, flags: FileFlags): Promise<number> {
  // A pipe gets the very bytes. A terminal must not be driven by them.
  async function* forTerminal(bytes: AsyncIterable<Buffer>): AsyncGenerator<string> {
    const decoder = new TextDecoder();
    for await (const chunk of bytes)
      yield decoder.decode(chunk, { stream: true }).split(/\r?\n/).map(harmless).join('\n');
  }
  await inFolder(flags, (client, route) => {
    const bytes = client.bytes(at(route, path));
    return pipeline(process.stdout.isTTY ? forTerminal(bytes) : bytes, process.stdout, { end: false });
  });
  return EXIT.ok;
}

export async function put(path: string, source: string | undefined, flags: FileFlags): Promise<number> {
  const asking = { body: await bytesOf(source), ifMatch: flags.ifMatch };
  const entry = await inFolder(flags, (client, route) => client.call<FileEntry>('PUT', at(route, path), asking));
  return print(flags, entry, [`Wrote ${count(entry.size, 'byte')} to ${entry.path}.`]);
}

export async function remove(path: string, flags: FileFlags): Promise<number> {
  await inFolder(flags, (client, route) => client.call('DELETE', at(route, path), { ifMatch: flags.ifMatch }));
  return print(flags, { deleted: path }, [`Deleted materials/${path}.`]);
}
