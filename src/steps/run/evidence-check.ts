// Whether a held task's finished steps have been checked. No step starts until they have.
import { revalidate } from '../evidence/revalidate.ts';
import { pendingOf } from '../plan/pending.ts';
import type { Task } from './life.ts';

export class EvidenceCheck {
  /** `restarted`: unchecked, and last run before this daemon started, or by a process that went away mid-task. */
  state: 'restarted' | 'unchecked' | 'trusted' = 'unchecked';
  #last: Promise<void> = Promise.resolve();
  #asked = 0;

  constructor(private readonly task: Task) {}

  get checking(): boolean {
    return this.#asked > 0;
  }

  /** Whatever ends a wait picks the task up again, and its evidence may have aged meanwhile. */
  doubt(): void {
    if (this.state === 'trusted') this.state = 'unchecked';
  }

  /** True if steps may start now. Otherwise the check has begun, and the task moves on after it. */
  clearsStart(): boolean {
    if (this.state === 'unchecked' && this.task.state.doneCount === 0) this.state = 'trusted';
    if (this.state !== 'trusted') this.begin();
    return this.state === 'trusted';
  }

  begin(): void {
    this.task.use(() => this.check()).catch((error) => this.task.journal.abandon(error));
  }

  check(): Promise<void> {
    this.#asked++;
    const check = this.#last.then(() => this.#revalidate()).finally(() => this.#asked--);
    this.#last = check.catch(() => {});
    return check;
  }

  async #revalidate(): Promise<void> {
    const { task } = this;
    const { agenda, state, id } = task;
    const restarted = this.state === 'restarted';
    // Undoing removes evidence, and nothing is redone any more.
    if (state.ending) this.state = 'trusted';
    if (!agenda || state.halt || state.ending || task.life === 'closed') return;
    const { line, redone } = await revalidate(task, agenda, task.files, restarted);
    this.state = 'trusted';
    task.advance();
    const [next] = pendingOf({ ...state, phase: 'working' }, agenda, 1).first;
    const message = `Resuming ${id}: ${line}; ${next === undefined ? 'nothing is left to do' : `going on at ${next}`}`;
    task.host.log[restarted || redone > 0 ? 'info' : 'debug']({ task: id }, message);
  }
}
