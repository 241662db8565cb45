// Answer links and event URLs. None is stored: each is worked out from its task's seed and the store's salt.
import { randomBytes, timingSafeEqual } from 'node:crypto';
import { Damaged, messageOf } from '../base/errors.ts';
import { type EventBase, eventKey, linkKey } from '../base/link-keys.ts';
import type { Log } from '../base/log.ts';
import { Secrets } from '../base/secrets.ts';
import { clip } from '../base/text.ts';
import type { Notice } from '../checkpoint/ledger/notice.ts';
import { summaryOf } from '../checkpoint/ledger/schema.ts';
import { type Commit, idSchema } from '../checkpoint/records.ts';
import type { Store } from '../checkpoint/store/store.ts';
import type { LinkKeys, LinkKind } from '../http/links/keys.ts';
import type { Tasks } from '../http/tasks.ts';
import type { Pool } from './runners/pool.ts';

/** The space of entries that has the salts. A kind that has never been rotated has none. */
const LINKS = 'links';
const SEEDS_KEPT = 10_000;

interface Parts {
  store: Store;
  pool: Pool;
  log: Log;
  /** The daemon's own address. */
  url: string;
  /** In the settings of every runner that is yet to start. */
  eventBase: EventBase;
  engine(): Tasks;
  notify(notice: Notice): Promise<void>;
}

const isSame = (a: string, b: string): boolean =>
  Buffer.byteLength(a) === Buffer.byteLength(b) && timingSafeEqual(Buffer.from(a), Buffer.from(b));

export class Links implements LinkKeys {
  #publicUrl: string | undefined;
  readonly #seeds = new Map<string, string>();
  #reading: Promise<unknown> = Promise.resolve();

  constructor(private readonly parts: Parts) {}

  /** Call before any step runs. Returns a function that stops it. */
  async start(publicUrl: string | undefined): Promise<() => void> {
    const { store, log } = this.parts;
    this.use(publicUrl);
    await this.#reread();
    return store.watch((event) => {
      if (event.kind !== 'poll' && !(event.kind === 'entry' && event.space === LINKS)) return;
      this.#reread().catch((error) => log.debug(`The salt of event URLs could not be read: ${messageOf(error)}`));
    });
  }

  use(publicUrl: string | undefined): void {
    this.#publicUrl = publicUrl;
    this.#tellRunners({ url: publicUrl ?? this.parts.url });
  }

  async linkFor({ task: { id }, block }: Notice): Promise<string | undefined> {
    const base = this.#publicUrl;
    const key = base && block?.digest && (await this.#answerKey(id, block.id, block.digest));
    return key ? `${base}/answer/${id}/${block.id}/${block.digest}/${key}` : undefined;
  }

  async opensQuestion({ id, block, digest, key }: Parameters<LinkKeys['opensQuestion']>[0]): Promise<boolean> {
    const right = await this.#answerKey(id, block, digest);
    return right !== undefined && isSame(key, right);
  }

  async opensEvent({ id, name, key }: Parameters<LinkKeys['opensEvent']>[0]): Promise<boolean> {
    const seed = await this.#seedOf(id);
    return seed !== undefined && isSame(key, eventKey(seed, await this.#saltOf('events'), name));
  }

  async goalOf(id: string): Promise<string> {
    const { store, pool } = this.parts;
    const [head] = (await store.list({ id, limit: 1 })).heads;
    return clip(new Secrets(pool.code.settings.secrets).mask(head?.summary.goal ?? ''), 200);
  }

  async rotate(kind: LinkKind): Promise<void> {
    const { entries } = this.parts.store;
    for (let stored = false; !stored; ) {
      const version = (await entries.get(LINKS, kind))?.version ?? 0;
      stored = await entries.put(LINKS, kind, randomBytes(32).toString('hex'), version);
    }
    await this.#reread();
  }

  async resend(): Promise<number> {
    const engine = this.parts.engine();
    const round = randomBytes(8).toString('hex');
    let sent = 0;
    for (let cursor: string | null | undefined; this.#publicUrl && cursor !== null; ) {
      const page = await engine.list({ attention: true, limit: 1000, cursor });
      for (const row of page.tasks.filter(({ blocked }) => blocked.some(({ reason }) => reason === 'question'))) {
        const task = await engine.get(row.id);
        for (const block of task.blocked.filter(({ digest }) => digest)) {
          const key = `${task.id}:${block.id}:resent:${round}`;
          await this.parts.notify({ key, kind: 'blocked', task: summaryOf(task), block, how: block.how });
          sent++;
        }
      }
      cursor = page.cursor;
    }
    return sent;
  }

  /** One at a time, so that an older salt cannot land after a newer. */
  #reread(): Promise<void> {
    const reading = this.#reading.then(async () => this.#tellRunners({ salt: await this.#saltOf('events') }));
    this.#reading = reading.catch(() => {});
    return reading;
  }

  #tellRunners(change: Partial<EventBase>): void {
    const { pool, eventBase } = this.parts;
    const next = { ...eventBase, ...change };
    if (next.url === eventBase.url && next.salt === eventBase.salt) return;
    Object.assign(eventBase, next);
    for (const runner of pool.runners.keys()) runner.calls.eventBase(next);
  }

  async #answerKey(id: string, block: string, digest: string): Promise<string | undefined> {
    const seed = await this.#seedOf(id);
    return seed && linkKey(seed, await this.#saltOf('answers'), ['answer', block, digest]);
  }

  async #saltOf(kind: LinkKind): Promise<string> {
    return String((await this.parts.store.entries.get(LINKS, kind))?.value ?? '');
  }

  /** Anyone can ask for this with a guess, so a journal is read for it only once. */
  async #seedOf(id: string): Promise<string | undefined> {
    const { store } = this.parts;
    const [head] = idSchema.safeParse(id).success ? (await store.list({ id, limit: 1 })).heads : [];
    if (!head) return undefined;
    const task = `${id} ${head.summary.createdAt}`;
    let seed = this.#seeds.get(task);
    if (seed) return seed;
    const take = ({ records: [first] }: Commit): void => {
      if (first?.t === 'created') seed = first.seed;
    };
    await store.scan(id, take).catch((error) => error instanceof Damaged || Promise.reject(error));
    if (this.#seeds.size >= SEEDS_KEPT) this.#seeds.clear();
    if (seed) this.#seeds.set(task, seed);
    return seed;
  }
}
