// What tasks read and deliver. Its content may come from anywhere, so it is served as a stranger to the API.
import { realpath } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import { Refusal } from '../base/errors.ts';
import { realPath } from '../base/paths.ts';
import { sha256 } from '../checkpoint/json.ts';
import { deleteFile, filePathSchema, putFile, type Target } from './files/change.ts';
import { etagOf } from './files/etag.ts';
import { findBelow, listFiles } from './files/find.ts';
import { preconditionHeaders } from './preconditions.ts';
import { pageQuery, type Route, route } from './route.ts';
import { sendFile } from './send-file.ts';
import { taskParams } from './task-routes.ts';
import type { Tasks } from './tasks.ts';
import { type Edits, editsSchema, type FileEntry, fileEntrySchema, filePageSchema } from './types.ts';

/** `sandbox` gives a document an origin of its own, and no scripts or forms. Nothing loads from elsewhere. */
const SANDBOX =
  "sandbox; default-src 'none'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; font-src data:; " +
  "base-uri 'none'; form-action 'none'; frame-ancestors 'self'";

const headersFor = (type: string): Record<string, string> => ({
  'content-security-policy': SANDBOX,
  // To a sandboxed page, even the pictures and styles beside it are another origin's.
  ...(/^(image\/|text\/css)/.test(type) && { 'cross-origin-resource-policy': 'cross-origin' }),
});

const page = pageQuery(1000, 10_000);
const listing = { description: 'A page of files, in the order of their paths', json: filePageSchema };
const lists = { method: 'GET', query: z.strictObject(page), answers: { 200: listing } } as const;
const gets = {
  method: 'GET',
  query: z.object(page),
  answers: { 200: { ...listing, description: 'The file, or the files in the folder', media: '*/*' } },
} as const;
const puts = {
  method: 'PUT',
  raw: true,
  headers: preconditionHeaders,
  answers: {
    200: { description: 'It is replaced', json: fileEntrySchema },
    201: { description: 'It is new', json: fileEntrySchema },
  },
} as const;
const anyPath = z.string().describe('It may contain slashes');

interface Wanted {
  root: string | undefined;
  path: string;
  /** The folder as messages show it, and the route that lists it. */
  shown: [folder: string, route: string];
}

async function get({ root, path, shown }: Wanted, query: Parameters<typeof listFiles>[2], reply: FastifyReply) {
  const found = root ? await findBelow(root, path) : undefined;
  const etag = found?.stats.isFile() && (await etagOf(found.real));
  if (found && etag) return sendFile(reply, found.real, etag, headersFor);
  if (root && found?.stats.isDirectory()) return listFiles(root, found.real.slice(root.length + 1), query);
  const message = `There is no file ${JSON.stringify(path.slice(0, 200))} inside ${shown[0]}`;
  throw new Refusal(404, message, `GET ${shown[1]} lists what is there.`);
}

async function put(target: Target, body: unknown, reply: FastifyReply): Promise<FileEntry> {
  const bytes = body instanceof Uint8Array ? body : new Uint8Array();
  reply.code((await putFile(target, bytes)) ? 201 : 200).header('etag', `"${sha256(bytes)}"`);
  const modified = (await findBelow(target.root, target.path))?.stats.mtime ?? new Date();
  return { path: target.path, size: bytes.length, modifiedAt: modified.toISOString() };
}

export function fileRoutes(engine: Tasks, home: string): Route[] {
  /** materials/ and out/ may be links to another disk. */
  const folder = async (name: string): Promise<string> =>
    realpath(join(home, name)).catch(async () => join(await realpath(home), name));

  /** out/<id> may not be a link: it would open up whatever it leads to. */
  async function rootOf(id: string): Promise<string | undefined> {
    const root = join(await folder('out'), id);
    if ((await findBelow(root, ''))?.real === root) return root;
    // Files outlive their task, so the task is looked up only to tell "none yet" from "no such task".
    await engine.get(id);
    return realPath(root) === root ? root : undefined;
  }

  async function keptOf(id: string): Promise<string> {
    await engine.get(id);
    return join(await folder('state'), id, 'kept');
  }

  async function editsOf(id: string, only: { step?: string; file?: string }): Promise<Edits> {
    const edits: Edits['edits'] = [];
    for (const { file, step, own } of await engine.written(id)) {
      if ((only.step ?? step) !== step || (only.file ?? file) !== file) continue;
      const hash = /^"([\da-f]{64})"$/.exec((await etagOf(resolve(home, file)).catch(() => '')) ?? '')?.[1];
      if (hash && !own.includes(hash)) edits.push({ file, step });
    }
    return { edits };
  }

  const material = async (path: string, headers: Target['headers']): Promise<Target> => ({
    root: await folder('materials'),
    path,
    shown: `materials/${path}`,
    headers,
  });

  return [
    route({
      ...lists,
      path: '/tasks/:id/files',
      name: 'listFiles',
      needs: 'read',
      summary: 'List the files in out/<id>/',
      params: taskParams,
      async handle({ params, query }) {
        const root = await rootOf(params.id);
        return root ? listFiles(root, '', query) : { files: [], cursor: null };
      },
    }),
    route({
      ...gets,
      path: '/tasks/:id/files/*',
      name: 'getFile',
      needs: 'read',
      summary: 'Get a file in out/<id>/, or list a folder there',
      params: taskParams.extend({ path: anyPath }),
      handle: async ({ params: { id, path }, query, reply }) =>
        get({ root: await rootOf(id), path, shown: [`out/${id}/`, `/tasks/${id}/files`] }, query, reply),
    }),
    route({
      ...puts,
      path: '/tasks/:id/files/*',
      name: 'putFile',
      needs: 'admin',
      summary: 'Write a file in out/<id>/',
      params: taskParams.extend({ path: filePathSchema }),
      async handle({ params: { id, path }, body, request: { headers }, reply }) {
        const root = await rootOf(id);
        if (!root)
          throw new Refusal(409, `out/${id} is a link, and nothing is written through it`, 'Make it a folder.');
        return put({ root, path, shown: `out/${id}/${path}`, headers }, body, reply);
      },
    }),
    route({
      method: 'GET',
      path: '/tasks/:id/edits',
      name: 'listEdits',
      needs: 'read',
      summary: 'List the files that steps wrote and someone has edited since',
      params: taskParams,
      query: z.strictObject({
        step: z.string().max(2000).optional().describe('Only those of this step'),
        file: z.string().max(2000).optional().describe('Only this one, such as out/w44/report.md'),
      }),
      answers: { 200: { description: 'Each with the step that wrote it', json: editsSchema } },
      handle: ({ params, query }) => editsOf(params.id, query),
    }),
    route({
      ...lists,
      path: '/tasks/:id/kept',
      name: 'listKept',
      needs: 'admin',
      summary: 'List the copies that were kept of files that the task wrote over',
      params: taskParams,
      handle: async ({ params, query }) => listFiles(await keptOf(params.id), '', query),
    }),
    route({
      ...gets,
      path: '/tasks/:id/kept/*',
      name: 'getKept',
      needs: 'admin',
      summary: 'Get a copy that was kept',
      params: taskParams.extend({ path: anyPath }),
      handle: async ({ params: { id, path }, query, reply }) =>
        get({ root: await keptOf(id), path, shown: [`state/${id}/kept/`, `/tasks/${id}/kept`] }, query, reply),
    }),
    route({
      ...lists,
      path: '/materials',
      name: 'listMaterials',
      needs: 'read',
      summary: 'List the files in materials/',
      handle: async ({ query }) => listFiles(await folder('materials'), '', query),
    }),
    route({
      ...gets,
      path: '/materials/*',
      name: 'getMaterial',
      needs: 'read',
      summary: 'Get a file in materials/, or list a folder there',
      params: z.object({ path: anyPath }),
      handle: async ({ params: { path }, query, reply }) =>
        get({ root: await folder('materials'), path, shown: ['materials/', '/materials'] }, query, reply),
    }),
    route({
      ...puts,
      path: '/materials/*',
      name: 'putMaterial',
      needs: 'admin',
      summary: 'Write a file in materials/',
      params: z.object({ path: filePathSchema }),
      handle: async ({ params, body, request, reply }) =>
        put(await material(params.path, request.headers), body, reply),
    }),
    route({
      method: 'DELETE',
      path: '/materials/*',
      name: 'deleteMaterial',
      needs: 'admin',
      summary: 'Delete a file in materials/',
      params: z.object({ path: filePathSchema }),
      headers: preconditionHeaders,
      answers: { 204: { description: 'It is deleted' } },
      async handle({ params, request, reply }) {
        await deleteFile(await material(params.path, request.headers));
        return reply.code(204).send();
      },
    }),
  ];
}
