// The steps of a held task that are running, and the starting and stopping of them.
import { blockPoison, blockUnfinishedEffects } from '../plan/blocks.ts';
import type { Node, Unit } from '../plan/nodes.ts';
import type { Task } from './life.ts';
import type { LimitWaits } from './limit-waits.ts';
import { StepRun } from './step-run.ts';

export class RunningSteps {
  readonly running = new Map<string, StepRun>();
  /** A step's body has run, so memory may know something that the journal does not. */
  hasWorked = false;
  readonly #counts = new Map<Node, number>();
  #cancelPace: (() => void) | undefined;

  constructor(private readonly task: Task & { limits: LimitWaits }) {}

  /** A body is running, as against waiting out a backoff. */
  get atWork(): boolean {
    for (const run of this.running.values()) if (!run.backingOff) return true;
    return false;
  }

  get startable(): boolean {
    for (const unit of this.#units()) if (!this.running.has(unit.id)) return true;
    return false;
  }

  get pacing(): boolean {
    return this.#cancelPace !== undefined;
  }

  start(): void {
    const { task } = this;
    for (const unit of this.#units()) {
      const step = task.state.steps.get(unit.id);
      if (!task.agenda || this.running.has(unit.id) || (step && blockPoison(task, step))) continue;
      const { limit } = unit.node.definition;
      const permit = limit === undefined ? undefined : task.limits.take(limit, unit.id);
      if (limit !== undefined && !permit) continue;
      const run = new StepRun(task, task.agenda, unit, permit, {
        began: () => {
          this.hasWorked = true;
        },
        finished: () => this.#pace(),
        left: () => {
          this.running.delete(unit.id);
          this.#count(unit, -1);
        },
      });
      this.running.set(unit.id, run);
      this.#count(unit, 1);
      void run.run();
    }
  }

  /** Ends the step's attempt, if one is running. With `effects`, those that it leaves under way block. */
  abort(id: string, why: string, effects = true): void {
    const { task } = this;
    this.running.get(id)?.abort(why);
    const step = task.state.steps.get(id);
    if (step?.status !== 'running') return;
    task.journal.record({ t: 'interrupted', step: id, why });
    if (effects) blockUnfinishedEffects(task, step, `its step was stopped (${why})`);
  }

  /** Ends every attempt, and records nothing. */
  abandon(why: string): void {
    for (const run of [...this.running.values()]) run.abort(why);
    this.#cancelPace?.();
  }

  #units(): Iterable<Unit> {
    const { agenda, limits } = this.task;
    const busy = (node: Node): number => {
      const { limit } = node.definition;
      return limit !== undefined && limits.holdsBack(limit) ? Number.POSITIVE_INFINITY : (this.#counts.get(node) ?? 0);
    };
    return agenda?.startable(busy) ?? [];
  }

  #count({ node }: Unit, change: number): void {
    this.#counts.set(node, (this.#counts.get(node) ?? 0) + change);
  }

  #pace(): void {
    const { host } = this.task;
    if (host.pace <= 0) return;
    this.#cancelPace ??= host.clock.after(host.pace, () => {
      this.#cancelPace = undefined;
      this.task.moveOn();
    });
  }
}
