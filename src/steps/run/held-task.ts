// A task while a runner holds it. It stays in memory only for as long as something is happening to it.

import { messageOf } from '../../base/errors.ts';
import { hideLinkKeys, type Secrets } from '../../base/secrets.ts';
import { type Pending, pendingSince, SHOWN } from '../../checkpoint/ledger/ledger-of.ts';
import type { JournalRecord } from '../../checkpoint/records.ts';
import type { EffectState, TaskState } from '../../checkpoint/task-state.ts';
import { guardFor } from '../calls/guard.ts';
import type { DoubtfulAnswer } from '../calls/host.ts';
import type { TaskDefinition } from '../define/definition.ts';
import { HomeFiles } from '../evidence/home-files.ts';
import { Agenda } from '../plan/agenda.ts';
import { blockUnfinishedEffects } from '../plan/blocks.ts';
import { pendingOf } from '../plan/pending.ts';
import type { Activity } from '../plan/phase.ts';
import type { Guard } from '../plan/recorder.ts';
import type { TaskView } from '../views/schema.ts';
import { viewOf } from '../views/task-view.ts';
import { keepTime } from './deadline.ts';
import { beginEnding } from './ending.ts';
import { EvidenceCheck } from './evidence-check.ts';
import { FollowUps } from './follow-ups.ts';
import { JournalWriter } from './journal-writer.ts';
import type { Holder, Life, RunHost, Task, Terms } from './life.ts';
import { LimitWaits } from './limit-waits.ts';
import { RunningSteps } from './running-steps.ts';
import { Snapshots } from './snapshots.ts';
import { Standing } from './standing.ts';

const PROGRESS: ReadonlySet<JournalRecord['t']> = new Set(['started', 'done', 'checkpoint', 'effect', 'progress']);

/** What explains a failure or asks for a person is shown in every view, and sent in notices. */
function masked(record: JournalRecord, { mask }: Secrets): JournalRecord {
  if (record.t === 'failed') return { ...record, message: mask(record.message) };
  // A search of the summaries could spell out a secret that replies hide.
  if (record.t === 'done' && record.summary) return { ...record, summary: hideLinkKeys(record.summary) };
  if (record.t === 'remark') return { ...record, text: mask(record.text) };
  return record.t === 'blocked' && record.reason !== 'code-changed' ? { ...record, what: mask(record.what) } : record;
}

export class HeldTask implements Task {
  readonly id: string;
  readonly guard: Guard;
  readonly files: HomeFiles;
  readonly agenda: Agenda | undefined;
  readonly journal: JournalWriter;
  readonly steps: RunningSteps = new RunningSteps(this);
  readonly evidence: EvidenceCheck = new EvidenceCheck(this);
  readonly followUps: FollowUps = new FollowUps(this);
  readonly limits: LimitWaits;
  readonly standing: Standing;
  readonly snapshots: Snapshots;
  life: Life;
  doubtful?: DoubtfulAnswer[];
  /** Its `wakeWhen`s are being asked. */
  polling = false;
  stopping: Promise<unknown> | undefined;
  /** Steps that had stalled when their runner was ended, until the task moves on: the `retry` that ended it is for them. */
  readonly hung = new Set<string>();
  readonly #staysFor = new Set<EffectState>();
  #asking: Promise<void> | undefined;
  #users = 0;
  #revision: number;

  constructor(
    readonly state: TaskState,
    readonly terms: Terms,
    readonly host: RunHost,
    private readonly holder: Holder,
    type: { definition: TaskDefinition; code: string } | undefined,
  ) {
    this.id = state.created.id;
    this.life = state.phase === 'done' || state.phase === 'cancelled' ? 'dormant' : terms.slot ? 'working' : 'idle';
    this.#revision = state.revision;
    this.guard = guardFor(host, this.id);
    this.files = new HomeFiles(host.surroundings.home, host.disk);
    this.agenda = type && new Agenda(type.definition, this, host.longestResult);
    this.limits = new LimitWaits(this, holder);
    this.standing = new Standing(this);
    this.snapshots = new Snapshots(this, this.standing, this.followUps, type?.code ?? '');
    let report: ReturnType<Standing['report']> = { moved: false };
    this.journal = new JournalWriter(state, host, {
      seal: (records) => {
        const snapshot = this.snapshots.seal(records);
        if (snapshot || records.length > 0) report = this.standing.report();
        return snapshot;
      },
      save: (commit, snapshot) => holder.save({ commit, snapshot, ...report }),
      patient: () => this.steps.hasWorked,
      drained: () => this.#rest(),
      broke: (error) => this.#close(error),
    });
  }

  now = (): number => this.host.clock.now();

  record = (record: JournalRecord): void => {
    if (record.t === 'reopened' || record.t === 'dropped') this.steps.abort(record.step, record.why);
    else if (PROGRESS.has(record.t)) this.standing.moved();
    if ((record.t === 'woke' || record.t === 'ended') && !this.steps.running.has(record.step)) this.evidence.doubt();
    this.journal.record(masked(record, this.host.secrets));
    if (record.t === 'dropped' && this.state.phase === 'done') this.standing.resultMayDiffer = true;
    const reopened = record.t === 'reopened' && this.state.steps.get(record.step);
    if (reopened) blockUnfinishedEffects(this, reopened, 'its step was reopened');
  };

  async use<T>(run: () => Promise<T> | T): Promise<T> {
    this.#users++;
    try {
      return await run();
    } finally {
      this.#users--;
      this.moveOn();
    }
  }

  moveOn(): void {
    if (this.life === 'closed') return;
    if (this.hung.size > 0) this.hung.clear();
    keepTime(this);
    this.advance();
    const { evidence, steps, limits } = this;
    if (limits.inUse) limits.tidy(false);
    const endsUnchecked = this.agenda?.complete && evidence.state !== 'trusted' && this.state.phase !== 'done';
    if (endsUnchecked && this.#moving() && !evidence.checking) evidence.begin();
    else if (this.mayStart() && steps.startable) {
      // The commit waits for the answer, or the task would be recorded as queued for that moment.
      if (this.life !== 'working') return void this.askForSlot();
      if (!evidence.checking && !steps.pacing && evidence.clearsStart()) steps.start();
    }
    if (limits.inUse) limits.tidy(!steps.startable);
    this.journal.commit().catch(() => {});
  }

  /** Resolves once the task has a slot, needs none, or has been refused one. */
  async askForSlot(): Promise<void> {
    if (this.life === 'idle' && this.mayStart() && this.steps.startable) {
      this.life = 'asking';
      const answered = (granted: boolean): void => {
        if (this.life !== 'asking') return;
        this.life = granted ? 'working' : 'idle';
        if (granted) this.moveOn();
        else this.journal.commit().catch(() => {});
      };
      this.#asking = this.holder.askForSlot().then(answered, (error) => this.journal.abandon(error));
    }
    await this.#asking;
  }

  advance(): void {
    const { agenda, state } = this;
    if (state.control === 'cancelled' && beginEnding(this, 'cancelled')) return;
    if (!agenda || this.life === 'dormant' || state.halt || state.control === 'cancelled') return;
    agenda.advance();
    if (this.#revision === state.revision) return;
    this.#revision = state.revision;
    for (const { unit } of [...this.steps.running.values()]) {
      if (!agenda.supports(unit)) this.steps.abort(unit.id, 'a step that it needs is being redone');
    }
  }

  progressed(): void {
    this.standing.moved();
    this.holder.progressed();
    if (this.state.health === 'stalled') this.moveOn();
    else this.snapshots.later();
  }

  stayFor(effect: EffectState, ended: Promise<unknown>): void {
    this.#staysFor.add(effect);
    void ended.then(() => this.#staysFor.delete(effect) && !this.steps.running.has(effect.step) && this.moveOn());
  }

  outlast(gone: Promise<unknown>): void {
    this.stopping = Promise.all([this.stopping, gone]);
    void this.use(() => gone);
  }

  /** For a daemon that stops: the runner is about to end, and what it had under way with it. */
  leaveEffects(): void {
    this.#staysFor.clear();
  }

  mayStart(): boolean {
    return this.#moving() && !this.host.retired;
  }

  activity(): Activity {
    const running = this.steps.atWork || this.limits.has('asking');
    const limited = this.limits.has('queued') || this.limits.has('later');
    return {
      running,
      startable: !running && this.#moving() && this.steps.startable,
      hasSlot: this.life === 'working',
      limited,
    };
  }

  pending(limit: number): Pending {
    const { withoutCode } = this.terms;
    return withoutCode ? pendingSince(this.state, withoutCode.ledger) : pendingOf(this.state, this.agenda, limit);
  }

  view(): TaskView {
    return viewOf(this.state, this.pending(SHOWN), this.agenda?.outside !== undefined);
  }

  /** Whether it is doing anything but waiting on the clock. */
  get busy(): boolean {
    return this.#inUse() || !this.journal.idle || this.steps.atWork;
  }

  /** Deletes the task from the store. */
  async remove(): Promise<void> {
    this.life = 'closed';
    this.limits.close();
    this.snapshots.stop();
    await this.holder.remove().finally(() => this.holder.rest());
  }

  #moving(): boolean {
    const { control, halt, startAt, expired, ending } = this.state;
    if (startAt !== undefined || (expired && !ending)) return false;
    return this.life !== 'closed' && this.life !== 'dormant' && control === 'running' && !halt;
  }

  #inUse(): boolean {
    if (this.limits.has('asking')) return true;
    return this.#users > 0 || this.life === 'asking' || this.evidence.checking || this.followUps.running;
  }

  /** Called when all that was recorded is durable. */
  #rest(): void {
    const { journal, snapshots, followUps, state } = this;
    if (this.life === 'closed' || !journal.idle) return;
    if (followUps.owed.length > 0 && !followUps.running) {
      void followUps.run().then((allDone) => {
        if (allDone || journal.dirty) snapshots.want();
        if (snapshots.state === 'wanted') this.moveOn();
        else this.#rest();
      });
    }
    if (this.#inUse() || this.steps.running.size > 0) return;
    if (this.life === 'working' && this.mayStart() && this.steps.startable) return;
    if (snapshots.state !== 'current' || journal.dirty) {
      snapshots.want();
      return void journal.commit().catch(() => {});
    }
    const over = state.phase === 'done' || state.phase === 'cancelled';
    const stays = this.limits.has('queued') || [...this.#staysFor].some(({ status }) => status === 'intent');
    if (over || !stays) return void this.#close();
    if (this.life !== 'working') return;
    this.life = 'idle';
    this.holder.giveUpSlot();
  }

  #close(error?: unknown): void {
    if (this.life === 'closed') return;
    this.life = 'closed';
    this.steps.abandon(messageOf(error));
    this.limits.close();
    this.snapshots.stop();
    this.holder.rest(error);
  }
}
