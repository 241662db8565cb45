// What a daemon and a runner say to each other. All of it is JSON, and an argument is never undefined.

import type { EventBase } from '../base/link-keys.ts';
import type { Log } from '../base/log.ts';
import type { Pending } from '../checkpoint/ledger/ledger-of.ts';
import type { LogEntry } from '../checkpoint/logs.ts';
import type { NewTask } from '../checkpoint/new-task.ts';
import type { Commit } from '../checkpoint/records.ts';
import type { Anchor } from '../checkpoint/store/state-snapshot.ts';
import type { Deadline, OtherTasks, Request } from '../steps/calls/host.ts';
import type { PermitReply } from '../steps/calls/limit.ts';
import type { TypeSchedule } from '../steps/define/definition.ts';
import type { ForkPlan, ForkRequest } from '../steps/run/fork.ts';
import type { Save, Terms } from '../steps/run/life.ts';
import type { Draft, Origin } from '../steps/run/new-task.ts';
import type { TaskView, TypeView } from '../steps/views/schema.ts';
import type { Pin } from './pin.ts';
import type { WorldConfig } from './surroundings.ts';

export interface Settings {
  home: string;
  config: WorldConfig;
  /** Milliseconds to wait between a task's steps. */
  pace: number;
  /** When the daemon started. */
  startedAt: number;
  /** Tasks are in PostgreSQL. */
  shared: boolean;
  notifies: boolean;
  /** What the home's .env adds to the environment. */
  env?: Record<string, string>;
  /** The values to mask. */
  secrets?: string[];
  /** Those of the config's users. */
  tokens?: string[];
  eventBase?: EventBase;
  /** The task whose log a person is reading on the daemon's own output. */
  followed?: string;
  /** The code to load. With none, the runner reads the task files and pins them. */
  pin?: Pin;
}

export interface TypeInfo {
  view: TypeView;
  /** Changes whenever waiting tasks of the type need another look. */
  code: string;
  /** The task file that exports it. */
  file?: string;
  schedule?: TypeSchedule;
  /** Where in that file each key of the schedule is, if that is known. */
  scheduleLines?: Record<string, number>;
  isolate: boolean;
  /** It has a `concurrency` of its own. */
  limited: boolean;
}

export interface Loaded {
  types: TypeInfo[];
  pin?: Pin;
  /** Of files in tasks/ that were passed over, or that may hold a slip. */
  warnings?: string[];
  /** Of stepledger. */
  version: string;
}

/** Something to do with a task that the runner holds. A request is dropped after `until`, on the `systemTime` scale. */
export type Job =
  | { kind: 'request'; request: Request; until?: number }
  | { kind: 'look'; check?: boolean }
  | { kind: 'view' }
  | { kind: 'pending' };

/** Undefined if the job was not done: the runner has let go of the task, or the request came too late. */
export type Done = { view?: TaskView | null; pending?: Pending } | undefined;

/** Milliseconds on a clock that all processes of a machine share, and that nobody sets. */
export const systemTime = (): number => Number(process.hrtime.bigint() / 1_000_000n);

/** A `ticket` stands for one stay of one task in one runner. Once the daemon has withdrawn it, it writes nothing. */
export interface RunnerCalls {
  load(settings: Settings): Promise<Loaded>;
  draft(request: NewTask & { id: string }, origin: Origin): Promise<Draft>;
  /** Begins a reading with the snapshot in the task's folder. Undefined if there is no sound one. */
  restore(ticket: number, folder: string): Promise<Anchor | undefined>;
  /** Part of a long journal, ahead of the call that has the rest. */
  feed(ticket: number, commits: Commit[]): Promise<void>;
  /** Picks the task up. The job is done before any step starts. */
  open(ticket: number, commits: Commit[], terms: Terms, job: Job | null): Promise<Done>;
  visit(ticket: number, job: Job): Promise<Done>;
  /** These three hold nothing and change no task. */
  fork(ticket: number, commits: Commit[], request: ForkRequest): Promise<ForkPlan>;
  audit(ticket: number, commits: Commit[]): Promise<{ step: string; reason: string }[]>;
  pending(ticket: number, commits: Commit[]): Promise<Pending | undefined>;
  /** Whether all that it holds is waiting on the clock. */
  idle(): Promise<boolean>;
  stalled(ticket: number, moves: number): void;
  drop(ticket: number, why: string): void;
  /** Steps under way finish, no more start, and each task is given back. */
  retire(): void;
  abortSteps(which: 'all' | 'backing off'): void;
  /** The daemon's public address has changed, or an admin has rotated the salt. */
  eventBase(base: EventBase): void;
  end(): void;
}

export interface DaemonCalls extends OtherTasks {
  save(ticket: number, save: Save): Promise<void>;
  remove(ticket: number): Promise<void>;
  askForSlot(ticket: number): Promise<boolean>;
  giveUpSlot(ticket: number): void;
  askForPermit(ticket: number, key: number, limit: string): Promise<PermitReply>;
  awaitPermit(ticket: number, key: number): Promise<boolean>;
  returnPermit(ticket: number, key: number, used: boolean): void;
  progressed(ticket: number): void;
  rest(ticket: number, error: { lost: boolean; message: string } | null): void;
  /** Sets one, changes what it is `on`, or with null clears it. */
  deadline(key: number, deadline: Deadline | null): void;
  /** `load` is the share of the time that the event loop was at work. */
  beat(load: number): void;
  outOfFiles(): void;
  attempted(type: string, outcome: string, seconds: number): void;
  /** The files that a load is about to run. It may fail for a slip in any of them. */
  pinned(paths: string[]): void;
  log(level: keyof Log, fields: object, message: string): void;
  /** Adds to a task's log. It takes no ticket, since a command that is being stopped may print after its task has left. */
  output(id: string, entry: LogEntry): void;
}

/** Calls that have no reply. One that is `urgent` is written before it returns, as user code may keep the thread next. */
export const NO_REPLY: { [Name in keyof RunnerCalls | keyof DaemonCalls]?: 'urgent' | 'batched' } = {
  stalled: 'batched',
  drop: 'batched',
  retire: 'batched',
  eventBase: 'batched',
  abortSteps: 'batched',
  end: 'batched',
  giveUpSlot: 'batched',
  returnPermit: 'batched',
  rest: 'batched',
  outOfFiles: 'batched',
  attempted: 'batched',
  progressed: 'urgent',
  deadline: 'urgent',
  beat: 'urgent',
  log: 'urgent',
  output: 'urgent',
  pinned: 'urgent',
};

/** A runner as the daemon has it. */
export interface Link {
  pid: number;
  calls: RunnerCalls;
  /** Resolves, with how, once it can run nothing more. */
  exited: Promise<string>;
  kill(): void;
  /** Tells it that the daemon is not frozen, and to end itself if it hears no more for this many milliseconds. */
  pulse?(patience: number): void;
}

export interface Launcher {
  /** Runners are in this process, so one serves all tasks, and none can be killed. */
  inline: boolean;
  /** `heard` is called at each message from the runner. */
  launch(daemon: DaemonCalls, heard: () => void): Link;
}
