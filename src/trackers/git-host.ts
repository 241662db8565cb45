// Issues on GitHub, and on Gitea and Forgejo, whose API follows it.
import { z } from 'zod';
import { iso, pause, systemClock } from '../base/clock.ts';
import { Fatal } from '../base/errors.ts';
import { Api, type Item, Refused, timeOf } from './api.ts';
import type { TrackerConfig } from './config.ts';
import type { Comment, Issue, Vendor } from './vendor.ts';

/** How far the tracker's clock may be behind ours. */
const SKEW = 86_400_000;
/** github.com asks for a second between writes. Servers of one's own have no such limit unless it is turned on. */
const PUBLIC = { host: 'api.github.com', gap: 1000 };

const text = z
  .string()
  .nullish()
  .transform((given) => given ?? '');
const issueSchema = z.object({
  number: z.number(),
  html_url: z.url({ protocol: /^https?$/ }),
  created_at: z.string(),
  title: z.string(),
  body: text,
  state: z.string(),
});
const commentSchema = z.object({
  id: z.number(),
  issue_url: text,
  user: z.object({ login: z.string() }).nullish(),
  body: text,
  created_at: z.string(),
  updated_at: z.string(),
});

const REASONS = { open: undefined, done: 'completed', dropped: 'not_planned' };

/** The form that GitHub documents has no fraction. */
const stamp = (ms: number): string => iso(ms).replace(/\.\d+/, '');
const isGone = (error: unknown): boolean => error instanceof Refused && [404, 410].includes(error.status);

export function gitHost(name: string, config: TrackerConfig, signal: AbortSignal): Vendor {
  const api = new Api(name, config, signal);
  const gap = new URL(api.url).hostname === PUBLIC.host ? PUBLIC.gap : 0;
  let polled: { since: string; etag?: string } | undefined;

  function parse<Schema extends z.ZodType>(schema: Schema, data: unknown): z.output<Schema> {
    const { success, data: parsed } = schema.safeParse(data);
    if (success) return parsed;
    throw new Error(`The tracker "${name}" gave a reply that is not its API's. Check its url and repo.`);
  }

  function issueOf(data: unknown): Issue {
    const { number, html_url: url, created_at: createdAt } = parse(issueSchema, data);
    return { id: String(number), url, createdAt };
  }

  async function write(method: 'POST' | 'PATCH', path: string, data: object): Promise<unknown> {
    const reply = await api.send(method, path, data);
    if (gap > 0) await pause(systemClock, gap, signal);
    return reply.data;
  }

  async function find(path: string, filter: Record<string, string>, mark: string): Promise<Item | undefined> {
    for await (const { items } of api.pages(path, filter)) {
      const found = items.find(({ body }) => String(body).includes(mark));
      if (found) return found;
    }
    return undefined;
  }

  async function canRead(): Promise<void> {
    for await (const _first of api.pages('/issues', {})) return;
  }

  return {
    async check(writing) {
      await canRead();
      if (!writing) return;
      // A Gitea token that may only write issues may not read the repository's settings.
      const settings = await api.send('GET', '').catch(() => undefined);
      const { archived, has_issues: hasIssues } = Object(settings?.data);
      if (archived || hasIssues === false)
        throw new Fatal(
          `The tracker "${name}" takes no issues: ${config.repo} ${archived ? 'is archived' : 'has them turned off'}.`,
        );
      // No issue has this number, and a token that may not write is refused before that is found out.
      await api.send('PATCH', '/issues/0', {}).catch((error) => isGone(error) || Promise.reject(error));
    },

    create: async ({ title, body }) => issueOf(await write('POST', '/issues', { title, body })),

    async read({ id, createdAt }) {
      // A token that has lost the whole repository gets 404 too.
      const reply = await api
        .send('GET', `/issues/${id}`)
        .catch((error) => (isGone(error) ? canRead() : Promise.reject(error)));
      const found = reply && parse(issueSchema, reply.data);
      if (!found || Date.parse(found.created_at) !== Date.parse(createdAt)) return undefined;
      return { title: found.title, body: found.body, state: found.state === 'open' ? 'open' : 'done' };
    },

    async edit({ id }, { title, body, state }) {
      const reason = config.kind === 'github' ? REASONS[state] : undefined;
      const change = { title, body, state: state === 'open' ? state : 'closed', state_reason: reason };
      issueOf(await write('PATCH', `/issues/${id}`, change));
    },

    comment: async ({ id }, body) => parse(commentSchema, await write('POST', `/issues/${id}/comments`, { body })).id,

    async findIssue(mark, at) {
      const found = await find('/issues', { state: 'all', since: stamp(at - SKEW) }, mark);
      return found && issueOf(found);
    },

    async findComment({ id }, mark) {
      const found = await find(`/issues/${id}/comments`, {}, mark);
      return found && parse(commentSchema, found).id;
    },

    async comments(since, overlap) {
      const filter = { since: stamp(Date.parse(since)), sort: 'created', direction: 'asc' };
      const comments: Comment[] = [];
      let [newest, began, etag] = [0, 0, polled?.since === since ? polled.etag : undefined];
      for await (const { items, headers, status } of api.pages('/issues/comments', filter, etag)) {
        began ||= timeOf(headers);
        if (status !== 304) etag = headers.etag;
        for (const item of items) {
          const {
            id,
            issue_url: url,
            user,
            body,
            created_at: created,
            updated_at: updated,
          } = parse(commentSchema, item);
          newest = Math.max(newest, Date.parse(updated));
          const issue = url.slice(url.lastIndexOf('/') + 1);
          comments.push({ id, issue, login: user?.login ?? '', body, edited: created !== updated });
        }
      }
      // A full first page stays the same while others grow behind it.
      polled = { since, etag: comments.length < api.pageSize ? etag : undefined };
      // In a quiet repository `since` comes to rest, so that the request is the same one and GitHub answers 304.
      const next = Math.min(newest + 1000, began - overlap);
      return { comments: comments.sort((a, b) => a.id - b.id), since: next > Date.parse(since) ? stamp(next) : since };
    },
  };
}
