// What a task delivered. Its content may come from anywhere, so it is served as a stranger to the API.
import { readdir, realpath, stat } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { z } from 'zod';
import { Refusal } from '../base/errors.ts';
import { within } from '../base/paths.ts';
import { pageQuery, type Route, route } from './route.ts';
import { sendFile } from './send-file.ts';
import { taskParams } from './task-routes.ts';
import type { Tasks } from './tasks.ts';
import { type FileEntry, type FilePage, filePageSchema } from './types.ts';

/** `sandbox` gives a document an origin of its own, and no scripts or forms. Nothing loads from elsewhere. */
const SANDBOX =
  "sandbox; default-src 'none'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; font-src data:; " +
  "base-uri 'none'; form-action 'none'; frame-ancestors 'self'";

const headersFor = (type: string): Record<string, string> => ({
  'content-security-policy': SANDBOX,
  // To a sandboxed page, even the pictures and styles beside it are another origin's.
  ...(/^(image\/|text\/css)/.test(type) && { 'cross-origin-resource-policy': 'cross-origin' }),
});

/** The real path and facts of `path`, if it exists and leads to `root` or below. */
async function findBelow(root: string, path: string) {
  const stats = await stat(join(root, path)).catch(() => undefined);
  const real = stats && within(root, join(root, path));
  return stats && real ? { real, stats } : undefined;
}

/** In the order of their paths, from after `cursor`. Links to folders are not followed, since they can form a ring. */
async function* filesBelow(root: string, folder: string, cursor: string): AsyncGenerator<FileEntry> {
  const entries = await readdir(join(root, folder), { withFileTypes: true }).catch(() => []);
  const paths = entries.map((entry) => posix.join(folder, entry.name) + (entry.isDirectory() ? '/' : '')).sort();
  for (const path of paths) {
    if (path.endsWith('/')) {
      if (path > cursor || cursor.startsWith(path)) yield* filesBelow(root, path, cursor);
    } else if (path > cursor) {
      const stats = (await findBelow(root, path))?.stats;
      if (stats?.isFile()) yield { path, size: stats.size, modifiedAt: stats.mtime.toISOString() };
    }
  }
}

async function listFiles(root: string, folder: string, page: { limit: number; cursor?: string }): Promise<FilePage> {
  const files: FileEntry[] = [];
  for await (const file of filesBelow(root, folder, page.cursor ?? '')) {
    if (files.length === page.limit) return { files, cursor: files.at(-1)?.path ?? null };
    files.push(file);
  }
  return { files, cursor: null };
}

export function fileRoutes(engine: Tasks, home: string): Route[] {
  /** out/ may be a link to another disk. out/<id> may not: it would open up whatever it leads to. */
  async function rootOf(id: string): Promise<string | undefined> {
    const out = join(home, 'out');
    const root = join(await realpath(out).catch(() => out), id);
    if ((await findBelow(root, ''))?.real === root) return root;
    // Files outlive their task, so the task is looked up only to tell "none yet" from "no such task".
    await engine.get(id);
    return undefined;
  }

  const page = pageQuery(1000, 10_000);
  const listing = { description: 'A page of files, in the order of their paths', json: filePageSchema };
  return [
    route({
      method: 'GET',
      path: '/tasks/:id/files',
      name: 'listFiles',
      summary: 'List the files in out/<id>/',
      params: taskParams,
      query: z.strictObject(page),
      answers: { 200: listing },
      async handle({ params, query }) {
        const root = await rootOf(params.id);
        return root ? listFiles(root, '', query) : { files: [], cursor: null };
      },
    }),
    route({
      method: 'GET',
      path: '/tasks/:id/files/*',
      name: 'getFile',
      summary: 'Get a file in out/<id>/, or list a folder there',
      params: taskParams.extend({ path: z.string().describe('Below out/<id>/; it may contain slashes') }),
      query: z.object(page),
      answers: { 200: { ...listing, description: 'The file, or the files in the folder', media: '*/*' } },
      async handle({ params: { id, path }, query, reply }) {
        const root = await rootOf(id);
        const found = root ? await findBelow(root, path) : undefined;
        if (found?.stats.isFile()) return sendFile(reply, found.real, headersFor);
        if (root && found?.stats.isDirectory()) return listFiles(root, found.real.slice(root.length + 1), query);
        throw new Refusal(
          404,
          `There is no file ${JSON.stringify(path.slice(0, 200))} inside out/${id}/`,
          `GET /tasks/${id}/files lists what is there.`,
        );
      },
    }),
  ];
}
