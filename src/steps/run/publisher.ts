// Keeps a held task's phase, health and ledger true, and decides which commits carry a new ledger.
import { formatDuration, parseDuration } from '../../base/duration.ts';
import { ledgerOf, SHOWN } from '../../checkpoint/ledger/ledger-of.ts';
import type { Cue, Ledger } from '../../checkpoint/ledger/schema.ts';
import type { Health, JournalRecord, Phase } from '../../checkpoint/records.ts';
import type { Snapshot } from '../../checkpoint/store/store.ts';
import { isFinished, type TaskState } from '../../checkpoint/task-state.ts';
import type { TaskDefinition } from '../define/definition.ts';
import { pendingOf } from '../plan/pending.ts';
import { phaseOf, phaseRecord } from '../plan/phase.ts';
import { type Errand, errandsOf } from './follow-ups.ts';
import type { HeldTask } from './held-task.ts';
import { MERGE_MS } from './ledger-rate.ts';
import { nextTimer } from './timers.ts';

const DEFAULT_STALL_AFTER = 600_000;
/** How soon a followUp is tried again if this try fails or the daemon dies. */
const DUTY_RETRY = 1000;
/** Records that a running step makes and the ledger hardly shows. */
const INNER: ReadonlySet<JournalRecord['t']> = new Set([
  'checkpoint',
  'intent',
  'effect',
  'writing',
  'touched',
  'remark',
  'shown',
]);

export function laneOf(state: TaskState, definition: TaskDefinition | undefined): Cue['lane'] {
  const limit = definition?.concurrency ?? (definition?.concurrencyKey && 1);
  const { type, concurrencyKey } = state.created;
  return limit ? { name: JSON.stringify([type, concurrencyKey ?? null]), limit } : undefined;
}

export class Publisher {
  /** When the task next needs a look. */
  wakeAt: number | null = null;
  /** From the latest snapshot; the task takes them once it is durable. */
  errands: Errand[] = [];
  /** The next commit must carry a snapshot. */
  wanted = false;
  /** The published ledger is behind the state. */
  behind = false;
  #movedAt: number;
  #changesAt: number | null = null;
  #timer: NodeJS.Timeout | undefined;
  readonly #stallAfter: number;

  constructor(private readonly task: HeldTask) {
    this.#movedAt = task.host.awake.read();
    this.#stallAfter =
      task.state.created.stallAfter ?? parseDuration(task.agenda?.definition.stallAfter ?? DEFAULT_STALL_AFTER);
  }

  moved(): void {
    this.#movedAt = this.task.host.awake.read();
  }

  /** Has the ledger rewritten soon, with whatever else changes until then. */
  later(): void {
    this.behind = true;
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      this.wanted = true;
      this.task.journal.commit().catch(() => {});
    }, MERGE_MS);
  }

  stop(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  /** Records the phase and the health, if they have changed. */
  settle(): void {
    const { task } = this;
    const { state, agenda, host } = task;
    const phase = this.#phase();
    if (phase !== state.phase || (phase === 'done' && task.resultMayDiffer)) {
      // Going from queued to working changes nothing that the scheduler reads, so under load it can wait.
      this.wanted ||= state.phase !== 'queued' || phase !== 'working';
      task.record(phaseRecord(phase, agenda));
      task.resultMayDiffer = false;
      this.moved();
      this.#logPhase(phase);
    }
    const now = task.now();
    const { health, changesAt } = host.judge(state, { now, quiet: this.#quiet(now), stallAfter: this.#stallAfter });
    this.#changesAt = changesAt;
    if (health === state.health) return;
    this.#logHealth(health);
    task.record({ t: 'health', health });
    this.wanted = true;
  }

  #phase(): Phase {
    const { task } = this;
    const { state } = task;
    if (task.dormant && state.control !== 'cancelled') return state.phase;
    const phase = phaseOf(state, task.agenda, task.activity());
    // While a check is under way the task must not come to rest: if the daemon died now, nothing would pick it up.
    const early = task.checking && phase !== state.phase && state.control === 'running' && !state.halt;
    return !early ? phase : task.hasSlot || state.phase === 'working' ? 'working' : 'queued';
  }

  seal(records: readonly JournalRecord[]): Snapshot | undefined {
    const { task } = this;
    this.settle();
    if (records.length === 0 && !this.wanted) return undefined;
    const quick = !records.every(({ t }) => INNER.has(t)) && task.host.ledgerRate.spend();
    // The scheduler finds a task by its snapshot, so the last commit before it comes to rest must carry one.
    const lasting = !task.activity().running || task.state.followUps.size > 0;
    if (this.wanted || quick || lasting) return this.#snapshot();
    this.later();
    return undefined;
  }

  ledger(): Ledger {
    const { state, agenda } = this.task;
    return ledgerOf(state, pendingOf(state, agenda, SHOWN));
  }

  #snapshot(): Snapshot {
    const { task } = this;
    const { state, agenda, host } = task;
    this.stop();
    this.wanted = this.behind = false;
    const now = task.now();
    const ledger = this.ledger();
    const moving = state.control === 'running' && !state.halt && !isFinished(state.phase);
    const { running, startable } = task.activity();
    this.errands = errandsOf(host, state, ledger);
    const times = [
      this.#changesAt,
      moving ? nextTimer(state, agenda, now) : null,
      this.errands.length > 0 ? now + DUTY_RETRY : null,
      // A daemon that has the type must look; and if this one dies, what is running must be found to be interrupted.
      (moving && !agenda) || (running && !moving) ? now + DUTY_RETRY : null,
    ].filter((time) => time !== null);
    this.wakeAt = times.length > 0 ? Math.min(...times) : null;
    const lane = laneOf(state, agenda?.definition);
    return {
      ledger,
      cue: { runnable: moving && (running || startable || task.checking), wakeAt: this.wakeAt, lane, code: task.code },
    };
  }

  /** A task that awaits an outside worker is not kept in memory, so its silence is measured on the wall clock. */
  #quiet(now: number): number {
    const { host, state } = this.task;
    if (state.phase !== 'working') return 0;
    const { running, startable } = this.task.activity();
    if (running || startable) return host.awake.read() - this.#movedAt;
    const stillStalled = state.health === 'stalled' && now - Date.parse(state.updatedAt) >= this.#stallAfter;
    return now - Math.max(Date.parse(state.updatedAt), stillStalled ? 0 : host.awake.since());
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

  #logHealth(health: Health): void {
    const { id, host, state } = this.task;
    const fields = { task: id, health };
    if (health === 'ok') host.log.info(fields, `${id} is no longer ${state.health}`);
    else if (health === 'overdue')
      host.log.warn(fields, `${id} is overdue. See what it needs: stepledger status ${id}`);
    else host.log.warn(fields, `${id} is stalled: no progress for ${formatDuration(this.#stallAfter)}`);
  }
}
