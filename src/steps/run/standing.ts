// Keeps a held task's phase and health true.
import { formatDuration, parseDuration } from '../../base/duration.ts';
import type { Health, Phase } from '../../checkpoint/records.ts';
import { isFinished } from '../../checkpoint/task-state.ts';
import { phaseOf, phaseRecord } from '../plan/phase.ts';
import { beginEnding } from './ending.ts';
import type { Save, Task } from './life.ts';

const DEFAULT_STALL_AFTER = 600_000;

/** A pause lets the steps under way go on, or go on hanging. */
const letsStepsRun = (phase: Phase): boolean => phase === 'working' || phase === 'paused';

export class Standing {
  readonly stallAfter: number;
  /** When the health next changes if nothing happens. */
  changesAt: number | null = null;
  /** A step of a done task was dropped, so its result must be recorded again. */
  resultMayDiffer = false;
  /** While steps are at work it is the daemon that measures silence, since they may keep this thread busy. */
  #progress: 'none' | 'moved' | 'stalled' = 'none';
  #moves = 0;

  constructor(private readonly task: Task) {
    this.stallAfter =
      task.state.created.stallAfter ?? parseDuration(task.agenda?.definition.stallAfter ?? DEFAULT_STALL_AFTER);
  }

  moved(): void {
    this.#progress = 'moved';
  }

  /** The daemon has found the task stalled, and has sent the notice. By then it had heard of `moves` moves. */
  stalled(moves = this.#moves): void {
    const { state } = this.task;
    if (state.health === 'stalled' || !letsStepsRun(state.phase)) return;
    this.#setHealth('stalled');
    this.task.record({ t: 'told', key: `stalled:${state.healthSince}` });
    if (this.#progress === 'none' && moves === this.#moves) this.#progress = 'stalled';
  }

  /** For the next save. */
  report(): Pick<Save, 'moved' | 'stallAfter'> {
    const moved = this.#progress === 'moved';
    if (moved) this.#progress = 'none';
    this.#moves += Number(moved);
    return { moved, stallAfter: this.#atWork() ? this.stallAfter : undefined };
  }

  /** Records the phase and the health, if they have changed. True if the scheduler or a person must see that now. */
  settle(): boolean {
    const { task, stallAfter } = this;
    const { state, agenda, host } = task;
    let phase = this.#phase();
    if (beginEnding(task, phase)) {
      phase = this.#phase();
      queueMicrotask(() => task.moveOn());
    }
    let urgent = false;
    if (phase !== state.phase || (phase === 'done' && this.resultMayDiffer)) {
      // Going from queued to working changes nothing that the scheduler reads, so under load it can wait.
      urgent = state.phase !== 'queued' || phase !== 'working';
      if (!(letsStepsRun(state.phase) && letsStepsRun(phase) && task.activity().running)) this.moved();
      task.record(phaseRecord(phase, agenda));
      this.resultMayDiffer = false;
      this.#logPhase(phase);
    }
    const { health, changesAt } = this.#atWork()
      ? ({ health: this.#progress === 'stalled' ? 'stalled' : 'ok', changesAt: null } as const)
      : host.judge(state, { now: task.now(), stallAfter, awake: task.terms.awake });
    this.changesAt = changesAt;
    if (health === state.health) return urgent;
    this.#setHealth(health);
    return true;
  }

  #atWork(): boolean {
    const { phase } = this.task.state;
    if (!letsStepsRun(phase)) return false;
    const { running, startable } = this.task.activity();
    return running || (startable && phase === 'working');
  }

  #phase(): Phase {
    const { task } = this;
    const { state } = task;
    if (task.life === 'dormant' && state.control !== 'cancelled') return state.phase;
    const phase = phaseOf(state, task.agenda, task.activity());
    // While a check is under way the task must not come to rest: if the daemon died now, nothing would pick it up.
    const early = task.evidence.checking && phase !== state.phase && state.control === 'running' && !state.halt;
    return !early ? phase : task.life === 'working' || state.phase === 'working' ? 'working' : 'queued';
  }

  #logPhase(phase: Phase): void {
    const { id, host, state } = this.task;
    const [block] = state.blocks.values();
    if (phase === 'blocked' && block)
      host.log.info(
        { task: id, phase },
        `${id} is blocked at ${block.step} (${block.reason}), waiting for ${block.who}`,
      );
    else if (phase === 'failed')
      host.log.error({ task: id, phase }, `${id} has failed. To try again: stepledger retry ${id}`);
    else host.log[isFinished(phase) || phase === 'paused' ? 'info' : 'debug']({ task: id, phase }, `${id} is ${phase}`);
  }

  #setHealth(health: Health): void {
    const { id, host, state } = this.task;
    const fields = { task: id, health };
    if (health === 'ok') host.log.info(fields, `${id} is no longer ${state.health}`);
    else if (health === 'overdue')
      host.log.warn(fields, `${id} is overdue. See what it needs: stepledger status ${id}`);
    else host.log.warn(fields, `${id} is stalled: no progress for ${formatDuration(this.stallAfter)}`);
    this.task.record({ t: 'health', health });
  }
}
