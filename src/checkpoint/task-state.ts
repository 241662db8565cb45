// A task as its records leave it. Only fold.ts changes it.
import type { Evidence, Health, Json, Phase, PlanItem, RecordOf } from './records.ts';
import type { StepTable } from './step-table.ts';

export interface Outcome {
  result: Json;
  evidence: Evidence[];
  at: string;
  summary?: string;
  how?: RecordOf<'done'>['how'];
}

/** What a step had read at some point: the first `count` of a list that later points share. */
export interface Reads {
  list: [path: string, hash: string][];
  count: number;
}

export interface EffectState {
  step: string;
  name: string;
  /** Empty if the result was taken from another task's `once`. */
  key: string;
  /** Goes up when a person asks for the effect under a new key. */
  generation: number;
  status: 'intent' | 'done' | 'unsent';
  ask: boolean;
  payload?: string;
  /** When it was last begun. */
  at?: string;
  /** What it sends, for a person. It is dropped once the outcome is known. */
  shown?: string;
  reads?: Reads;
  /** The hash of the item that it is for. */
  item?: string;
  once?: string;
  result: Json;
  evidence?: Evidence[];
  /** Its step's needs or item have changed since. */
  doubted: boolean;
  /** Why the receiver turned it down. It is not sent again until its step is retried by a person, or reopened. */
  rejected?: string;
  /** It happened in the task that this one was forked from. */
  copied?: boolean;
}

export type Block = RecordOf<'blocked'> & {
  since: string;
  votes?: { by: string; at: string }[];
  /** How often its files were found to have changed. */
  revisions?: number;
};

export type Wait = RecordOf<'wait'> & {
  since: string;
  reads?: Reads;
  /** The step has parked on it, so whatever had to be set up for it has been. */
  parked?: boolean;
  ended?: {
    result: Json;
    failed: boolean;
    cancelled?: boolean;
    acted?: boolean;
    details?: Record<string, Json>;
    event?: boolean;
    shown?: string;
    order: number;
  };
};

export type StepStatus = 'open' | 'running' | 'parked' | 'retrying' | 'failed' | 'done' | 'dropped';

export interface StepState {
  id: string;
  /** When it first appeared. A redo leaves this as it is, so it says which of two steps is the later. */
  order: number;
  status: StepStatus;
  /** The last outcome. It stands only while the status is `done`; otherwise it is kept to compare a redo with. */
  outcome?: Outcome;
  /** Its place in `finished`. */
  place: number;
  /** Evidence that a person accepted in place of the outcome's, and the complaints that they overruled. */
  accepted?: { evidence: Evidence[]; why: string };
  /** A hash of its item. */
  item?: string;
  /** It undoes another step, or was declared by `finally`. */
  cleanup: boolean;
  /** Its body has run to its end at some time. */
  ran: boolean;
  /** The task's `count` when it last started or was finished by hand, and when its body or an effect last finished. */
  began: number;
  acted: number;
  attempts: number;
  failures: number;
  /** Interruptions by a dying daemon or runner, in a row, with nothing committed between. */
  crashes: number;
  lastCrash?: string;
  /** Failures that used up no retry, since it last got anywhere. */
  putOff?: { since: number; times: number };
  /** How often, in a row, a change to its needs threw away waits that had ended or failures that had been counted. */
  rounds: number;
  /** Its next start goes on with the same attempt. */
  woken: boolean;
  /** Reopened for a change of its needs, and not started since. */
  blank: boolean;
  /** A person asked for a retry, and it has not parked or ended since. */
  retried: boolean;
  /** Open blocks that keep it from running, or from counting as finished. */
  blockers: number;
  startedAt?: string;
  retryAt?: number;
  error?: string;
  redone?: string;
  blocks?: Set<Block>;
  checkpoints?: Map<string, RecordOf<'checkpoint'>>;
  effects?: Map<string, EffectState>;
  waits?: Map<string, Wait>;
  /** The ids of children whose results it has not had, by the name of their call. */
  children?: Map<string, string>;
  hadChild?: boolean;
  reads?: Reads['list'];
  /** Goes up for a call when its child must be a new task: the old was cancelled, or a person wants its effects again. */
  childGenerations?: Map<string, number>;
  /** A person's edits that its writes leave in place: path to hash. */
  keptEdits?: Map<string, string>;
}

/** A child that was asked for on behalf of an item. */
export interface ItemChild {
  id: string;
  item: string;
  name: string;
  /** The step and generation that its id derives from, and those that have it now. */
  madeBy: [step: string, generation: number];
  heldBy: [step: string, generation: number];
  ended?: { result: Json };
}

export interface Group {
  /** Those at hand. */
  members: StepState[];
  done: number;
  tolerated?: number;
  /** A member that had acted was reopened or dropped, so items may have changed places. */
  shifted?: boolean;
  /** Effects that happened for an item, and whose step has gone on to another. */
  displaced?: EffectState[];
  children?: Map<string, ItemChild>;
}

export interface FileHistory {
  /** What `writeFile` last put there, and before that what it had put there, in case the rename never came. */
  written?: string[];
  /** Contents that the task may overwrite. Undefined until it first writes the file. */
  own?: string[];
  /** What each step last left there; null if it removed the file. */
  left: Map<string, string | null>;
}

/** Something that must be done outside this task's journal, and is tried until a `told` record says that it was. */
export type FollowUp = { kind: 'parent' } | { kind: 'cancel'; child: string } | { kind: 'once'; effect: EffectState };

export interface Ending {
  outcome: RecordOf<'ending'>['outcome'];
  undo: boolean;
  /** The task's `count` when it began. */
  since: number;
}

/** A question that is settled. With no `by`, nobody signed the answer; with `why`, nobody gave it. */
type Answered = Pick<RecordOf<'ended'>, 'step' | 'name' | 'result' | 'why'> &
  Pick<RecordOf<'action'>, 'by' | 'note'> & { what: string; at: string; block?: string; votes?: string[] };

export interface TaskState {
  created: RecordOf<'created'>;
  createdAt: string;
  updatedAt: string;
  /** The last commit's number. */
  seq: number;
  /** How many records have been applied. */
  count: number;
  phase: Phase;
  health: Health;
  /** The value of `count` when the phase, and the health, last changed. */
  phaseSince: number;
  healthSince: number;
  control: 'running' | 'paused' | 'cancelled';
  /** Set until that time has come. */
  startAt?: number;
  /** Set until it has passed, or no longer applies. */
  deadline?: number;
  /** It failed by its deadline. No step starts until a person says so. */
  expired?: { step: string; message: string };
  format: number;
  /** Its code, when last seen, had an `undo` or a `finally`. */
  hasCleanup: boolean;
  /** It was cancelled with `undo: false`. */
  leftAsIs: boolean;
  /** Set while it cleans up, and for good once it cannot go back to its other steps. */
  ending?: Ending;
  /** The undoing of some step has begun. */
  undone: boolean;
  version: string | undefined;
  result: Json;
  restarts: number;
  /** When a step was last started, or the finished ones checked. */
  ranAt?: string;

  steps: StepTable<StepState>;
  /** Steps in the order they finished. An entry counts only while its step is done and has that `place`. */
  finished: StepState[];
  doneCount: number;
  /** Steps that are running, parked, retrying or failed. */
  underWay: Set<StepState>;
  /** The items or turns of each `each` and `loop`. */
  groups: Map<string, Group>;
  closed: Map<string, string>;
  /** Goes up whenever something that counted as finished may no longer. */
  revision: number;
  /** Goes up whenever a step that could not start may now. */
  revivals: number;

  blocks: Map<string, Block>;
  blockCount: number;
  /** The open `code-changed` block, which stops every step. */
  halt?: Block;
  events: Map<string, Json[]>;
  /** The name of each queued event, oldest first. */
  arrivals: string[];
  /** Items that have failed and count as finished. */
  tolerated: Set<StepState>;
  /** Goes up whenever a failure may have become one to tolerate. */
  setbacks: number;
  /** Steps that could start but for a shared limit. */
  limited: Map<string, RecordOf<'limited'> & { since: string }>;
  files: Map<string, FileHistory>;
  stale: Map<string, string>;
  added: RecordOf<'added'>[];
  followUps: Map<string, FollowUp>;
  /** Children that belong to the task that this one was forked from. They report to that one alone. */
  copiedChildren?: Set<string>;
  told: Set<string>;
  /** The latest actions, newest last. */
  actions: (RecordOf<'action'> & { at: string })[];
  /** The latest, newest last. */
  answered?: Answered[];
  plan?: PlanItem[];
  details: Map<string, Json>;
  progress?: { step: string; note: string };
}

export const isFinished = (phase: Phase): boolean => phase === 'done' || phase === 'failed' || phase === 'cancelled';

export const UNDO = 'undo:';

export function wasUndone(state: TaskState, id: string): boolean {
  const undo = state.undone ? state.steps.get(UNDO + id) : undefined;
  return undo?.cleanup === true && undo.outcome?.how !== 'skipped';
}

export const unknownEffects = (step: StepState): EffectState[] =>
  [...(step.effects?.values() ?? [])].filter(({ status }) => status === 'intent');

/** A question or an event is waited for by a step that runs; any other block keeps its step from running. */
export const stopsStep = (block: Block): boolean => block.reason !== 'question' && block.reason !== 'event';

export const evidenceOf = (step: StepState): Evidence[] => step.accepted?.evidence ?? step.outcome?.evidence ?? [];

/** The `each` or `loop` that a step's name says it belongs to. */
export function groupOf(id: string): string | undefined {
  const mark = id.search(/[[#]/);
  return mark > 0 ? id.slice(0, mark) : undefined;
}

export function openWaits(step: StepState): Wait[] {
  return step.waits ? [...step.waits.values()].filter((wait) => !wait.ended) : [];
}

export function blockOn(step: StepState, name: string | undefined): Block | undefined {
  for (const block of step.blocks ?? []) if (block.name === name) return block;
  return undefined;
}

/** The latest finished steps, oldest first. */
export function latestDone(state: TaskState, limit: number): (StepState & { outcome: Outcome })[] {
  const latest: (StepState & { outcome: Outcome })[] = [];
  for (let place = state.finished.length - 1; place >= 0 && latest.length < limit; place--) {
    if (!(place in state.finished)) state.steps.all();
    const step = state.finished[place];
    if (step?.status === 'done' && step.place === place) latest.push(step as StepState & { outcome: Outcome });
  }
  return latest.reverse();
}
