// A mirror as it is stored: one entry for itself, and one for each task. Add optional fields, and change none.
import { HoldLost } from '../../base/errors.ts';
import { sha256 } from '../../checkpoint/json.ts';
import type { Json } from '../../checkpoint/records.ts';
import type { Entries, Entry } from '../../checkpoint/store/store.ts';
import type { ActionName } from '../../steps/views/action-table.ts';
import type { TrackerConfig } from '../config.ts';
import type { Comment, Issue } from '../vendor.ts';

export const MIRRORS = 'mirrors';

/** Names the space of a mirror's tasks, and its entry in `MIRRORS`. The url is left out, since a server may move. */
export const spaceOf = (name: string, { repo }: TrackerConfig): string =>
  `issues-${sha256(`${name} ${repo.toLowerCase()}`).slice(0, 16)}`;

export interface MirrorState {
  /** Which tasks it takes, and since when. Those that had ended by then get no issue. */
  takes: string;
  began: string;
  /** The daemon that does the work, when several share a store. */
  leader?: string;
  /** Comments before this have been read. */
  since?: string;
}

/** A reason for which a person is needed. */
export interface Need {
  /** A block's id, `failed` or `stalled`. */
  key: string;
  /** The block's, or else the key. */
  reason: string;
  /** With another of these it is a new need: a question's digest, or the time of a failure. */
  version?: string;
}

export interface Decision {
  action: ActionName;
  body: Record<string, Json | undefined>;
}

export interface Command extends Omit<Comment, 'issue'> {
  /** Stored before it is carried out, since the same comment could mean something else afterwards. */
  decision?: Decision;
  /** Set once it has been carried out or refused. */
  reply?: string;
}

export interface Mirrored {
  /** The task's, which tells it from a later one with the same id. */
  createdAt: string;
  /** In the issue's body. */
  mark: string;
  issue?: Issue;
  /** How the task stood when the issue was last brought up to date. */
  synced?: { updatedAt: string; standing: string; closed: boolean };
  /** Stored before a request that makes something. If it is still here afterwards, that thing is looked for. */
  sending?: { at: number; mark: string; what: 'issue' | 'reply' | Need };
  /** The comments that have asked for a person, oldest first. */
  told: (Need & { comment: number })[];
  /** Those that still need a reply, oldest first. */
  commands: Command[];
  /** The id of the latest comment that held a command. */
  seen: number;
}

/** An entry that only the leading daemon writes. If another has written it, the lead has changed hands. */
export class Kept<Value> {
  constructor(
    private readonly entries: Entries,
    private readonly space: string,
    readonly key: string,
    public value: Value,
    public version = 0,
  ) {}

  static of<Value>(entries: Entries, space: string, { key, value, version }: Entry): Kept<Value> {
    return new Kept(entries, space, key, value as Value, version);
  }

  async save(change: Partial<Value>): Promise<void> {
    const value = JSON.parse(JSON.stringify({ ...this.value, ...change }));
    await this.#put(value);
    this.value = value;
  }

  remove(): Promise<void> {
    return this.#put(undefined);
  }

  async #put(value: Json | undefined): Promise<void> {
    if (!(await this.entries.put(this.space, this.key, value, this.version)))
      throw new HoldLost('Another daemon has taken the tracker over');
    this.version++;
  }
}
