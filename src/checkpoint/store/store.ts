import type { Cue, Ledger, Summary } from '../ledger/schema.ts';
import type { Logs } from '../logs.ts';
import type { Commit, Health, Json, Phase } from '../records.ts';

/** A task at one commit, as people and the scheduler see it. */
export interface Snapshot {
  ledger: Ledger;
  cue: Cue;
}

/** A task as the store's index has it: its latest snapshot, less the lists of steps. */
export interface Head {
  summary: Summary;
  cue: Cue;
  /** The id of the live daemon that holds it. */
  holder?: string;
}

export interface TaskQuery {
  id?: string;
  /** Ids that start with this. */
  prefix?: string;
  phase?: Phase[];
  health?: Health[];
  type?: string;
  schedule?: string;
  parent?: string;
  /** It has all of these. */
  tag?: string[];
  /** Words, each of them part of the id or the goal, in any order and letter case. */
  search?: string;
  /** Blocked, failed, stalled or overdue, or with an open block. Sorted by `updatedAt`, oldest first. */
  attention?: boolean;
  updatedBefore?: string;
  /** Unfinished tasks whose `cue.code` is not this map's for their type (`''` for a type that it lacks). */
  codeOtherThan?: Record<string, string>;
  limit: number;
  cursor?: string;
}

/** Which tasks a daemon wants. A sole owner gets all, whatever their type and code. */
interface Wanted {
  types: string[];
  /** Tasks that are left to other daemons, as their type and `cue.code` with a space between. */
  codesLeft?: string[];
  except: string[];
  limit: number;
}

/** The sole right to write one task. One call is in flight at a time. */
export interface Hold {
  readonly id: string;
  /**
   * Appends the commit durably, then publishes the snapshot (index, state.json, watchers). Either may be
   * absent. After a StoreUnavailable, calling it again with the same commit stores that commit exactly once.
   * Failing to write state.json is no failure: it is written again later. Throws HoldLost if another holds the task.
   */
  save(commit: Commit | undefined, snapshot: Snapshot | undefined): Promise<void>;
  /** Deletes the task and ends the hold. A damaged task's files are set aside instead. */
  remove(): Promise<void>;
  /** Never throws. What a failed save left behind is not part of the journal afterwards, if the store can help it. */
  release(): Promise<void>;
}

/** A value that belongs to no task: a schedule, a `once` record, a notification. */
export interface Entry {
  key: string;
  value: Json;
  /** Counts from 1. */
  version: number;
}

export interface Entries {
  get(space: string, key: string): Promise<Entry | undefined>;
  /** The names of the spaces that hold an entry. */
  spaces(): Promise<string[]>;
  /** Sorted by key. */
  list(space: string): Promise<Entry[]>;
  /** Durably sets it (undefined deletes it) if its version is still `expected` (0: absent). False if it is not. */
  put(space: string, key: string, value: Json | undefined, expected: number): Promise<boolean>;
}

export interface DaemonInfo {
  id: string;
  host: string;
  pid: number;
  url?: string;
  types: string[];
  /** The `cue.code` of each type. */
  codes?: Record<string, string>;
  startedAt: string;
  beatAt: string;
}

/** What daemons that share a store say to each other. A store with one owner has none. */
export interface Relay {
  /** Those that live. */
  daemons(): Promise<DaemonInfo[]>;
  /** Gives a request to the task's holder, or failing that to `to`, and returns its reply; undefined if neither lives. */
  send(id: string, request: Json, to?: string): Promise<{ reply: Json } | undefined>;
  /** Sets how this daemon answers. The handler returns undefined if the task is not for it. */
  serve(handler: (id: string, request: Json) => Promise<{ reply: Json } | undefined>): void;
}

export type StoreEvent =
  /** A snapshot was published or a task removed, by any daemon. */
  | { kind: 'task'; id: string }
  /** An entry changed. */
  | { kind: 'entry'; space: string }
  /** Another daemon may have left work, or events may have been missed: look again. */
  | { kind: 'poll' }
  /** A task that this daemon held is no longer its own. */
  | { kind: 'lost'; id: string };

/** Keeps journals and finds tasks. It knows nothing of what records mean. */
export interface Store {
  /**
   * Durably makes a task from its first commit, held by nobody. False if the id is taken. An import gives its `later`
   * commits too, all or nothing: part of a journal would resume, and send its effects again.
   */
  create(commit: Commit, snapshot: Snapshot, later?: Commit[]): Promise<boolean>;
  /**
   * Every durable commit, with results in place; undefined if there is no such task. Needs no hold.
   * Throws Damaged, and from then on lists the task as blocked with reason `damaged`, neither due nor runnable,
   * until a read succeeds, which makes it due.
   */
  read(id: string): Promise<Commit[] | undefined>;
  /**
   * Like `read`, with few commits in memory at a time. `take` also gets each one's size. False if there is no task.
   * It begins with commit `from`, and may then leave the earlier ones unchecked.
   */
  scan(id: string, take: (commit: Commit, bytes: number) => unknown, from?: number): Promise<boolean>;
  /** The folder in this home that has the task's state.json. It goes with the task, and may not exist. */
  folderOf(id: string): string | undefined;
  /** The latest snapshot, if a sound one is stored. It may be behind the journal. */
  snapshot(id: string): Promise<Snapshot | undefined>;
  /** Newest first. A cursor that it did not issue is a RangeError. */
  list(query: TaskQuery): Promise<{ heads: Head[]; cursor: string | null }>;
  /** Holds one task, taking no place in its lane. */
  hold(id: string): Promise<Hold | 'held' | 'missing'>;
  /**
   * Holds up to `limit` runnable tasks that nobody holds, highest priority first, then oldest, within their lanes'
   * limits.
   */
  claim(want: Wanted): Promise<Hold[]>;
  /**
   * Up to `limit` tasks that nobody holds whose `wakeAt` has come, earliest first, and the earliest `wakeAt` after
   * `now`. A task whose snapshot is behind its journal is due at once.
   */
  due(want: Wanted & { now: number }): Promise<{
    ids: string[];
    next: number | null;
  }>;
  readonly entries: Entries;
  readonly logs: Logs;
  readonly relay?: Relay;
  /** Records that this daemon lives, and returns all that do. Its `id` is the one the store was opened with. */
  beat(self: DaemonInfo): Promise<DaemonInfo[]>;
  /** Returns a function that stops the watching. */
  watch(listener: (event: StoreEvent) => void): () => void;
  /** Gives up every hold, and the store. */
  close(): Promise<void>;
}

/** A store's `read`, from its `scan`. */
export const readBy =
  (scan: Store['scan']): Store['read'] =>
  async (id) => {
    const commits: Commit[] = [];
    return (await scan(id, (commit) => commits.push(commit))) ? commits : undefined;
  };

/** The space of entries in which daemons that share a store describe their code. It is made anew as they start. */
export const CODES = 'codes';
/** The space of entries that say what is in use of each shared limit. */
export const LIMITS = 'limits';
