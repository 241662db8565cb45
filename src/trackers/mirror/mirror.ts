// Keeps one tracker in step with the tasks, one request at a time. A task never waits for it: all it gives is its id.
import { parseDuration } from '../../base/duration.ts';
import { Fatal, HoldLost, Refusal, RetryAfter, StoreUnavailable } from '../../base/errors.ts';
import type { Summary } from '../../checkpoint/ledger/schema.ts';
import { needsAttention } from '../../checkpoint/store/head-index.ts';
import { isShared } from '../../checkpoint/store/service.ts';
import { isFinished } from '../../checkpoint/task-state.ts';
import type { MirrorConfig } from '../config.ts';
import type { Vendor } from '../vendor.ts';
import { isCommand } from './commands.ts';
import type { MirrorContext } from './context.ts';
import { lead, leave } from './lead.ts';
import { type Lag, Pace } from './pace.ts';
import { Kept, type Mirrored, type MirrorState } from './stored.ts';
import { newMark, standingOf, TaskIssue } from './task-issue.ts';

/** Word of another daemon's change can be lost, so on a shared store the leader also looks: at what needs a person, and at all. */
const SWEEP = { attention: 30_000, all: 600_000 };
const LEAD_EVERY = 2000;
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
      for (const id of await this.#poll(term)) await this.#visit(term, id);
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
      if (!(await this.#update(term, id, lag))) return;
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

  /** False if the task stays in the queue. */
  async #update(term: Term, id: string, lag: Lag): Promise<boolean> {
    const { context, space, vendor, config } = this;
    const task = (await context.store.list({ id, limit: 1 })).heads[0]?.summary;
    let issue = term.issues.get(id);
    if (issue && issue.kept.value.createdAt !== task?.createdAt) {
      if (!(await issue.close())) return false;
      term.issues.delete(id);
      issue = undefined;
    }
    const owed = task && this.#owed(term, task);
    if (!owed) return true;
    if (owed === 'progress' && !this.#pace.allows(lag, this.#now)) return false;
    if (!issue) {
      const value = { createdAt: task.createdAt, mark: newMark(), told: [], commands: [], seen: 0 };
      issue = new TaskIssue(context, vendor, config.from ?? [], new Kept(context.store.entries, space, id, value));
      term.issues.set(id, issue);
    }
    const updated = await issue.update(task);
    this.#failures = 0;
    return updated;
  }

  /** One listing serves all issues. Commands are stored before `since` moves on. Returns the tasks that got one. */
  async #poll({ issues, state }: Term): Promise<Set<string>> {
    const byIssue = new Map<string, TaskIssue['kept']>();
    let since = state.value.since;
    for (const each of issues.values()) {
      // People may be writing on an issue that was made just before a crash.
      if (!each.kept.value.issue) await each.settle();
      const { issue } = each.kept.value;
      if (issue) byIssue.set(issue.id, each.kept);
      if (issue && !state.value.since && !(since && Date.parse(since) < Date.parse(issue.createdAt)))
        since = issue.createdAt;
    }
    const commanded = new Set<string>();
    if (!since || byIssue.size === 0) return commanded;
    const found = await this.vendor.comments(since, this.#patience);
    this.#failures = 0;
    for (const { issue, ...comment } of found.comments) {
      const kept = byIssue.get(issue);
      if (!kept || comment.id <= kept.value.seen || !isCommand(comment.body)) continue;
      const allowed = this.config.from?.some((login) => login.toLowerCase() === comment.login.toLowerCase());
      // A stranger's is marked as seen too, or adding them to `from` would carry out what they wrote before.
      await kept.save({ seen: comment.id, commands: [...kept.value.commands, ...(allowed ? [comment] : [])] });
      if (allowed) this.taskChanged(kept.key);
      if (allowed) commanded.add(kept.key);
      else
        this.context.log.info({ task: kept.key }, `A command by ${comment.login}, who is not in "from", was ignored`);
    }
    if (found.since !== state.value.since) await state.save({ since: found.since });
    return commanded;
  }
}
