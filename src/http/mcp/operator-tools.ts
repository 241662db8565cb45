// MCP's tools for many tasks at once, for schedules and for files.
import { z } from 'zod';
import { idSchema } from '../../checkpoint/records.ts';
import { scheduleNameSchema } from '../../schedules/schema.ts';
import { bulkSchema } from '../bulk.ts';
import { filePathSchema } from '../files/change.ts';
import { type BulkReply, bulkActionSchema } from '../types.ts';
import type { ApiReply, DeclareTool } from './call.ts';

const PIECE = 64 * 1024;
const REFUSALS_SHOWN = 20;

const folder = z.strictObject({
  id: idSchema.optional().describe("A task's id, for its folder out/<id>/. Without one, the folder is materials/"),
});
const file = folder.extend({ path: filePathSchema });
const cursor = z.string().optional().describe('From the page before');

const routeOf = (id: string | undefined, path?: string): string =>
  (id ? `/tasks/${id}/files` : '/materials') + (path ? `/${path.split('/').map(encodeURIComponent).join('/')}` : '');

function pieceOf(text: string, { status, headers }: ApiReply): string {
  if (text.includes('\0'))
    throw new Error('That file is not text. Fetch it over HTTP, or with `stepledger files get`.');
  const [, last, size] = /-(\d+)\/(\d+)$/.exec(String(headers['content-range'])) ?? [];
  const next = Number(last) + 1 < Number(size) ? Number(last) + 1 : null;
  return JSON.stringify({ text: status === 416 ? '' : text, etag: headers.etag, next });
}

export function declareOperatorTools(tool: DeclareTool, shortenTask: (text: string) => string): void {
  tool(
    'bulk',
    'Cancel, retry, pause, resume or delete every task that matches a filter. Try it with dryRun first',
    bulkSchema.extend({ action: bulkActionSchema }),
    ({ action, ...body }) => ({ method: 'POST', path: `/bulk/${action}`, body }),
    (text) => {
      const { refused, ...counts }: BulkReply = JSON.parse(text);
      return JSON.stringify({ ...counts, refused: refused.slice(0, REFUSALS_SHOWN) });
    },
  );
  tool(
    'list_schedules',
    'List the schedules, with their next slots and latest runs',
    z.strictObject({ cursor }),
    (query) => ({
      method: 'GET',
      path: '/schedules',
      query: { ...query, limit: 20 },
    }),
  );
  tool(
    'run_schedule',
    "Start a run of a schedule's task now",
    z.strictObject({ name: scheduleNameSchema }),
    ({ name }) => ({ method: 'POST', path: `/schedules/${name}/run` }),
    shortenTask,
  );
  tool(
    'list_files',
    'List the files that a task delivered, or the materials',
    folder.extend({ cursor }),
    ({ id, ...query }) => ({
      method: 'GET',
      path: routeOf(id),
      query: { ...query, limit: 200 },
    }),
  );
  tool(
    'read_file',
    'Read up to 64 KiB of a text file that a task delivered, or of the materials. `next` is the offset of the rest',
    file.extend({ offset: z.int().min(0).default(0).describe('In bytes') }),
    ({ id, path, offset }) => ({
      method: 'GET',
      path: routeOf(id, path),
      headers: { range: `bytes=${offset}-${offset + PIECE - 1}` },
      // The range begins past the end, as any does in an empty file.
      alsoFine: 416,
    }),
    pieceOf,
  );
  tool(
    'write_file',
    "Write a whole text file in a task's folder, or in the materials",
    file.extend({
      text: z.string(),
      ifMatch: z.string().max(200).optional().describe('The etag from read_file, so that nobody else’s change is lost'),
    }),
    ({ id, path, text, ifMatch }) => ({
      method: 'PUT',
      path: routeOf(id, path),
      text,
      headers: ifMatch === undefined ? undefined : { 'if-match': ifMatch },
    }),
    (text, { headers }) => JSON.stringify({ ...JSON.parse(text), etag: headers.etag }),
  );
}
