// Brings one task's issue up to date, and carries out the commands that were written there. It can be cut off anywhere.
import { randomBytes } from 'node:crypto';
import { Fatal, Refusal, RetryAfter, unlessRefused } from '../../base/errors.ts';
import { actorOfLogin } from '../../base/roles.ts';
import { fingerprint } from '../../checkpoint/json.ts';
import type { Summary } from '../../checkpoint/ledger/schema.ts';
import { readState } from '../../checkpoint/store/read-state.ts';
import type { TaskView } from '../../steps/views/schema.ts';
import { type Issue, OWN_MARK, type Page, type Vendor } from '../vendor.ts';
import { decide } from './commands.ts';
import type { MirrorContext } from './context.ts';
import type { Command, Kept, Mirrored, Need } from './stored.ts';
import { deletedPage, doneReply, needComment, pageOf, refusedReply } from './wording.ts';

/** A request whose sender has died may still be under way for this long. GitHub ends any after ten seconds. */
const IN_FLIGHT = 10_000;
/** How long a task is given to redo what a changed file has made stale. */
const REDOING = 3000;
/** How many needs that have ended are remembered, so that a late answer is told what became of its question. */
const ENDED_KEPT = 20;

type Sending = NonNullable<Mirrored['sending']>;

/** Random, so that nobody can write it before we do. */
export const newMark = (): string => `${OWN_MARK} ${randomBytes(12).toString('hex')} -->`;

/** What people should see at once. Any other change is only progress. */
export const standingOf = ({ phase, health, blocked }: Summary): string =>
  fingerprint([
    ['queued', 'working', 'waiting'].includes(phase) || phase,
    health,
    blocked.map(({ id, votes }) => [id, votes?.length]),
  ]).slice(0, 12);

const looksOf = ({ title, body, state }: Page): string => fingerprint([title, body, state === 'open']);

export class TaskIssue {
  /** How the issue looks. It is not stored, since an edit that was cut off may have been made. */
  #looks: string | undefined;

  constructor(
    private readonly context: MirrorContext,
    private readonly vendor: Vendor,
    private readonly from: string[],
    readonly kept: Kept<Mirrored>,
  ) {}

  /** Whether it has work to do, even if the task has not changed. */
  get behind(): boolean {
    const { synced, sending, commands } = this.kept.value;
    return !synced || sending !== undefined || commands.length > 0;
  }

  /** Finds out what became of a request that was cut off. False while it is too early to say that it was lost. */
  async settle(): Promise<boolean> {
    const { sending, issue } = this.kept.value;
    if (!sending) return true;
    // Before the look, or the request could arrive between the two.
    const over = Math.abs(this.context.clock.now() - sending.at) >= IN_FLIGHT;
    const { mark, at } = sending;
    const found = await (issue ? this.vendor.findComment(issue, mark) : this.vendor.findIssue(mark, at));
    if (found !== undefined) await this.#arrived(sending, found);
    else if (over) await this.kept.save({ sending: undefined });
    return found !== undefined || over;
  }

  /** False if it must be called again later. */
  async update(summary: Summary): Promise<boolean> {
    try {
      if (!(await this.#stillThere())) await this.#lose(summary);
      if (!(await this.settle())) return false;
      const { issue, commands } = this.kept.value;
      for (const command of issue ? commands : []) await this.#answer(command, issue as Issue);
      await this.#show(summary);
      return true;
    } catch (error) {
      this.#looks = undefined;
      throw error;
    }
  }

  /** The task has been deleted. An issue that is open gets closed. False if it must be called again later. */
  async close(): Promise<boolean> {
    if (!this.kept.value.issue && !(await this.settle())) return false;
    const { issue, synced } = this.kept.value;
    const page = issue && !synced?.closed && (await this.vendor.read(issue));
    if (page && page.state === 'open') await this.vendor.edit(issue, deletedPage(page));
    await this.kept.remove();
    return true;
  }

  async #stillThere(): Promise<boolean> {
    const { issue } = this.kept.value;
    if (!issue || this.#looks) return true;
    const page = await this.vendor.read(issue);
    this.#looks = page && looksOf(page);
    return page !== undefined;
  }

  async #lose({ id }: Summary): Promise<void> {
    this.context.log.warn({ task: id }, `The issue ${this.kept.value.issue?.url} is gone, so the task gets another`);
    const nothing = { issue: undefined, synced: undefined, sending: undefined, told: [], commands: [], seen: 0 };
    await this.kept.save({ ...nothing, mark: newMark() });
  }

  async #answer(given: Command, issue: Issue): Promise<void> {
    const { tasks, users, secrets } = this.context;
    const { key: id } = this.kept;
    const actor = actorOfLogin(users(), given.login);
    let command = given;
    const note = (more: Partial<Command>): Promise<void> => {
      command = { ...command, ...more };
      return this.kept.save({ commands: this.kept.value.commands.with(0, command) });
    };
    if (command.reply === undefined) {
      try {
        const decision = command.decision ?? decide(command, this.kept.value.told, await tasks.get(id));
        await note({ decision });
        const task = await tasks.act(id, decision.action, decision.body, actor, `${issue.url} ${command.id}`);
        await note({ reply: doneReply(command, task) });
      } catch (error) {
        if (!(error instanceof Refusal) || error.status >= 500) throw error;
        if (error.details.changed) {
          // The question is about to be put again, and its text may have been made from the old files.
          await tasks.act(id, 'refresh', {}, actor).catch(unlessRefused);
          await tasks.wait(id, REDOING);
        }
        await note({ reply: refusedReply(command, secrets().mask(error.message), error.remedy) });
      }
    }
    await this.#comment('reply', issue, command.reply ?? '');
  }

  async #show(summary: Summary): Promise<void> {
    const { kept, vendor, context } = this;
    const task = await context.tasks.get(summary.id);
    const masked: TaskView = context.secrets().maskAll({ ...task, input: null, result: null });
    const page = pageOf(masked, kept.value.mark);
    if (!kept.value.issue) {
      await this.#send('issue', kept.value.mark, () => vendor.create(page));
      this.#looks = looksOf({ ...page, state: 'open' });
    }
    const issue = kept.value.issue as Issue;
    if (this.#looks !== looksOf(page)) await vendor.edit(issue, page);
    this.#looks = looksOf(page);

    const needs = await this.#needsOf(task);
    for (const need of needs) {
      const told = kept.value.told.findLast(({ key }) => key === need.key);
      if (!told || told.version !== need.version)
        await this.#comment(need, issue, needComment(need, masked, this.from));
    }
    const ended = kept.value.told.filter(({ key }) => !needs.some((need) => need.key === key));
    const forgotten = ended.filter(({ key }, index) => key === 'stalled' || index < ended.length - ENDED_KEPT);
    await kept.save({
      told: kept.value.told.filter((told) => !forgotten.includes(told)),
      synced: { updatedAt: task.updatedAt, standing: standingOf(task), closed: page.state !== 'open' },
    });
  }

  async #needsOf({ id, blocked, phase, health }: TaskView): Promise<Need[]> {
    const needs: Need[] = blocked.map(({ id: key, reason, digest }) => ({ key, reason, version: digest }));
    if (health === 'stalled') needs.push({ key: 'stalled', reason: 'stalled' });
    const state = phase === 'failed' ? await readState(this.context.store, id) : undefined;
    if (state?.phase === 'failed') needs.push({ key: 'failed', reason: 'failed', version: String(state.phaseSince) });
    return needs;
  }

  #comment(what: Sending['what'], issue: Issue, text: string): Promise<void> {
    const mark = newMark();
    return this.#send(what, mark, () => this.vendor.comment(issue, `${text}\n\n${mark}`));
  }

  /** Neither tracker takes an idempotency key. So the intent is stored first, and `settle` looks before it is repeated. */
  async #send(what: Sending['what'], mark: string, request: () => Promise<Issue | number>): Promise<void> {
    const { clock } = this.context;
    const sending = { what, mark, at: clock.now() };
    await this.kept.save({ sending, synced: undefined });
    let made: Issue | number;
    try {
      // A daemon that was frozen in between may have lost the lead, and the next leader has not waited for ever.
      if (clock.now() - sending.at > IN_FLIGHT / 2) throw new RetryAfter(0, 'The store was too slow');
      made = await request();
    } catch (error) {
      const certain = error instanceof RetryAfter || error instanceof Fatal;
      await this.kept.save({ sending: certain ? undefined : { ...sending, at: clock.now() } });
      throw error;
    }
    await this.#arrived(sending, made);
  }

  #arrived({ what }: Sending, made: Issue | number): Promise<void> {
    const { told, commands } = this.kept.value;
    if (typeof made !== 'number') return this.kept.save({ sending: undefined, issue: made });
    if (typeof what === 'string') return this.kept.save({ sending: undefined, commands: commands.slice(1) });
    return this.kept.save({ sending: undefined, told: [...told, { ...what, comment: made }] });
  }
}
