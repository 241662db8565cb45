// Keeps one tracker in step with the tasks, one request at a time. A task never waits for it: all it gives is its id.
import { parseDuration } from '../../base/duration.ts';
import { Fatal, HoldLost, Refusal, RetryAfter, StoreUnavailable } from '../../base/errors.ts';
import type { Summary } from '../../checkpoint/ledger/schema.ts';
import { needsAttention } from '../../checkpoint/store/head-index.ts';
import { isShared } from '../../checkpoint/store/service.ts';
import { isFinished } from '../../checkpoint/task-state.ts';
import type { MirrorConfig } from '../config.ts';
import type { Vendor } from '../vendor.ts';
import type { MirrorContext } from './context.ts';
import { lead, leave } from './lead.ts';
import { type Lag, Pace } from './pace.ts';
import { poll } from './poll.ts';
import { Kept, type Mirrored, type MirrorState } from './stored.ts';
import { newMark, standingOf, TaskIssue } from './task-issue.ts';

/** Word of another daemon's change can be lost, so on a shared store the leader also looks: at what needs a person, and at all. */
const SWEEP = { attention: 30_000, all: 600_000 };
const LEAD_EVERY = 2000;
/** For a request that was cut off, and may still arrive. */
const LOOK_EVERY = 3000;
/** How long one task is left alone after the tracker has refused it, so that it holds up no other. */
const REFUSED = 60_000;

/** What a daemon knows while it leads. */
interface Term {
  state: Kept<MirrorState>;
  issues: Map<string, TaskIssue>;
  /** The tasks whose issues may be behind, oldest first. */
  queue: Map<string, Lag & { notBefore?: number }>;
  /** When each chore is next due. */
  due: { lead: number; poll: number; attention: number; all: number };
}

export class Mirror {
  readonly #every: number;
  /** Between 5 s and a minute: the longest wait after a failure, and how late a comment may turn up in a list. */
  readonly #patience: number;
  readonly #pace = new Pace();
  #term: Term | undefined;
  #failures = 0;
  #notBefore = 0;
  #stopped = false;

  constructor(
    private readonly context: MirrorContext,
    private readonly name: string,
    private readonly space: string,
    private readonly config: MirrorConfig,
    private readonly vendor: Vendor,
  ) {
    // A little short, or the tick on which it falls due would come just too early.
    this.#every = Math.max(parseDuration(config.every ?? '30s'), 1000) - 200;
    this.#patience = Math.min(Math.max(this.#every, 5000), 60_000);
  }

  taskChanged(id: string): void {
    const now = this.#now;
    this.#term?.queue.set(id, { first: now, ...this.#term.queue.get(id), last: now });
  }

  tick(): void {
    const [term, now] = [this.#term, this.#now];
    const idle = term?.queue.size === 0 && now < Math.min(term.due.poll, term.due.attention);
    if (!idle && now >= this.#notBefore) this.context.jobs.run(this.#job, () => this.#round());
  }

  /** The config no longer has it, or not as it was. */
  stop(): void {
    this.#stopped = true;
    this.context.jobs.run(this.#job, () => leave(this.context, this.space));
  }

  get #now(): number {
    return this.context.clock.elapsed();
  }

  get #job(): string {
    return `Mirroring to "${this.name}"`;
  }

  async #round(): Promise<void> {
    if (this.#now < this.#notBefore) return;
    try {
      const term = await this.#chores();
      for (const id of [...(term?.queue.keys() ?? [])]) {
        if ((await this.#chores()) !== term) return;
        await this.#visit(term as Term, id);
      }
    } catch (error) {
      // A write that failed may have been stored, so nothing in memory can be trusted.
      if (error instanceof HoldLost || error instanceof StoreUnavailable) this.#term = undefined;
      if (error instanceof HoldLost) return;
      const backoff = Math.min(1000 * 2 ** this.#failures++, this.#patience);
      this.#notBefore = this.#now + (error instanceof RetryAfter ? Math.max(error.ms, backoff) : backoff);
      throw error;
    }
  }

  /** Undefined unless this daemon leads. */
  async #chores(): Promise<Term | undefined> {
    if (this.#stopped || this.context.jobs.closed) return undefined;
    const term = await this.#lead();
    if (!term) return undefined;
    const { due } = term;
    if (this.#now >= due.attention) {
      const all = this.#now >= due.all;
      await this.#sweep(term, all);
      const later = (ms: number): number => (isShared(this.context.store) ? this.#now + ms : Number.POSITIVE_INFINITY);
      Object.assign(due, { attention: later(SWEEP.attention) }, all && { all: later(SWEEP.all) });
    }
    if (this.#now >= due.poll) {
      // First, so that a tracker which refuses this one request still gets the others.
      due.poll = this.#now + this.#every;
      await this.#poll(term);
    }
    return term;
  }

  async #lead(): Promise<Term | undefined> {
    const { context, space, vendor, config } = this;
    const { entries } = context.store;
    if (this.#term && this.#now < this.#term.due.lead) return this.#term;
    const state = await lead(context, space);
    if (!state) {
      this.#term = undefined;
      this.#notBefore = this.#now + LEAD_EVERY;
      return undefined;
    }
    if (this.#term?.state.version !== state.version) {
      const all = (await entries.list(space)).map((entry) => Kept.of<Mirrored>(entries, space, entry));
      const issues = new Map(all.map((kept) => [kept.key, new TaskIssue(context, vendor, config.from ?? [], kept)]));
      this.#term = { state, issues, queue: new Map(), due: { lead: 0, poll: 0, attention: 0, all: 0 } };
    }
    this.#term.due.lead = this.#now + LEAD_EVERY;
    return this.#term;
  }

  /** The journal is the truth: whatever was missed, comparing each task with its entry finds it. */
  async #sweep(term: Term, all: boolean): Promise<void> {
    const unlisted = new Set(all ? term.issues.keys() : []);
    let cursor: string | undefined;
    do {
      const page = await this.context.store.list({ attention: !all || undefined, limit: 1000, cursor });
      for (const { summary } of page.heads) {
        unlisted.delete(summary.id);
        if (this.#owed(term, summary)) this.taskChanged(summary.id);
      }
      cursor = page.cursor ?? undefined;
    } while (cursor);
    for (const id of unlisted) this.taskChanged(id);
  }

  #owed({ issues, state }: Term, task: Summary): 'now' | 'progress' | false {
    const issue = issues.get(task.id);
    if (!issue) {
      const { types, when } = this.config;
      const past = isFinished(task.phase) && task.updatedAt < state.value.began;
      return !past && (types?.includes(task.type) ?? true) && (when !== 'attention' || needsAttention(task)) && 'now';
    }
    const { synced } = issue.kept.value;
    if (issue.behind || synced?.standing !== standingOf(task)) return 'now';
    return (
      synced.updatedAt !== task.updatedAt && (isFinished(task.phase) || task.phase === 'blocked' ? 'now' : 'progress')
    );
  }

  async #visit(term: Term, id: string): Promise<void> {
    const lag = term.queue.get(id);
    if (!lag || this.#now < (lag.notBefore ?? 0)) return;
    try {
      const outcome = await this.#update(term, id, lag);
      if (outcome === 'unsettled') term.queue.set(id, { ...lag, notBefore: this.#now + LOOK_EVERY });
      if (outcome !== 'done') return;
      const changedMeanwhile = term.queue.get(id) !== lag;
      term.queue.delete(id);
      if (changedMeanwhile) this.taskChanged(id);
    } catch (error) {
      // To the back, in case it is this task that the tracker fails on.
      term.queue.delete(id);
      const itsOwn = error instanceof Fatal || (error instanceof Refusal && error.status >= 500);
      term.queue.set(id, { ...lag, notBefore: itsOwn ? this.#now + Math.min(REFUSED, 2 * this.#patience) : 0 });
      throw error;
    }
  }

  async #update(term: Term, id: string, lag: Lag): Promise<'done' | 'held back' | 'unsettled'> {
    const { context, space, vendor, config } = this;
    const task = (await context.store.list({ id, limit: 1 })).heads[0]?.summary;
    let issue = term.issues.get(id);
    // Of a damaged task, even the time of its making may be unknown.
    if (issue && issue.kept.value.createdAt !== task?.createdAt && task?.blocked[0]?.reason !== 'damaged') {
      if (!(await issue.close())) return 'unsettled';
      term.issues.delete(id);
      issue = undefined;
    }
    const owed = task && this.#owed(term, task);
    if (!owed) return 'done';
    if (owed === 'progress' && !this.#pace.allows(lag, this.#now)) return 'held back';
    if (!issue) {
      const value = { createdAt: task.createdAt, mark: newMark(), told: [], commands: [], seen: 0 };
      issue = new TaskIssue(context, vendor, config.from ?? [], new Kept(context.store.entries, space, id, value));
      term.issues.set(id, issue);
    }
    const updated = await issue.update(task);
    this.#failures = 0;
    return updated ? 'done' : 'unsettled';
  }

  /** Commands go ahead of whatever else is queued. */
  async #poll(term: Term): Promise<void> {
    const { vendor, config, context } = this;
    const parts = { vendor, from: config.from ?? [], overlap: this.#patience, log: context.log };
    const commanded = new Set<string>();
    for await (const id of poll(parts, term.state, term.issues.values())) {
      this.taskChanged(id);
      commanded.add(id);
    }
    if (term.queue.size === 0) this.#failures = 0;
    for (const id of commanded) await this.#visit(term, id);
  }
}
