// The state of a task with a long loop as of one commit, so that a wake reads only the commits since. It is a cache in
// state/<id>/snapshot/, with either store: the file `state`, and a file for each batch of old turns.
import { randomBytes } from 'node:crypto';
import { basename, join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { gunzipSync, gzipSync } from 'node:zlib';
import { HoldLost, messageOf } from '../../base/errors.ts';
import { fingerprint } from '../json.ts';
import { BATCH, nextBatch, putBack, without } from '../old-turns.ts';
import type { Commit } from '../records.ts';
import { type SetAside, StepTable } from '../step-table.ts';
import type { StepState, TaskState } from '../task-state.ts';
import type { Disk } from './disk.ts';
import type { Head, Store } from './store.ts';

/** Another build may fold a journal into another shape. In the bundle, this name has a hash of the code in it. */
const BUILD = basename(import.meta.url);

/** The last commit that a snapshot takes in. */
export interface Anchor {
  seq: number;
  hash: string;
}

interface Contents extends Pick<SetAside<StepState>, 'count' | 'upTo'> {
  build: string;
  anchor: Anchor;
  /** In the names of its batches, so that those of an earlier snapshot cannot be taken for them. */
  series: string;
  state: TaskState;
}

export class StateSnapshot {
  /** Called when old turns are asked for and cannot be read. The state is of no more use then. */
  onLost: ((error: HoldLost) => void) | undefined;
  #series = '';
  readonly #folder: string;

  constructor(
    private readonly disk: Disk,
    readonly taskFolder: string,
  ) {
    this.#folder = join(taskFolder, 'snapshot');
  }

  exists(): boolean {
    return this.disk.stat(this.#folder) !== undefined;
  }

  /** Undefined if there is none, or no sound one. It must not be used until its anchor is found in the journal. */
  read(): { state: TaskState; anchor: Anchor } | undefined {
    try {
      const contents = this.#read<Contents>('state');
      return contents.build === BUILD ? { state: this.#attach(contents), anchor: contents.anchor } : undefined;
    } catch {
      return undefined;
    }
  }

  /** For a state that has just been folded, up to `last`. Returns the state to go on with: the same, or a smaller one. */
  update(state: TaskState, last: Commit): TaskState {
    const { aside } = state.steps;
    const upTo = new Map(aside?.upTo);
    const series = aside ? this.#series : randomBytes(6).toString('hex');
    const batches = new Map<string, StepState[]>();
    for (const loop of state.groups.keys()) {
      for (
        let at = upTo.get(loop) ?? 0, batch = nextBatch(state, loop, at);
        batch;
        batch = nextBatch(state, loop, at)
      ) {
        batches.set(batchName(series, loop, at), batch);
        at += BATCH;
        upTo.set(loop, at);
      }
    }
    if (batches.size === 0) return state;
    const turns = new Set([...batches.values()].flat());
    const anchor = { seq: last.seq, hash: fingerprint(last) };
    const count = (aside?.count ?? 0) + turns.size;
    const contents: Contents = { build: BUILD, anchor, series, count, upTo, state: without(state, turns) };
    try {
      if (!aside) {
        this.remove();
        this.disk.mkdir(this.#folder);
      }
      for (const [name, batch] of batches) this.#write(name, batch);
      this.#write('state', contents);
    } catch {
      // The next wake reads more of the journal, and tries again.
      return state;
    }
    return this.#attach(contents);
  }

  remove(): void {
    this.disk.remove(this.#folder);
  }

  #attach({ state, series, count, upTo }: Contents): TaskState {
    const batchAt = (loop: string, at: number): StepState[] => {
      try {
        return this.#read(batchName(series, loop, at));
      } catch (cause) {
        const error = new HoldLost(`Its snapshot cannot be read, and will be made again: ${messageOf(cause)}`);
        this.remove();
        this.onLost?.(error);
        throw error;
      }
    };
    let latest: { name: string; turns: Map<string, StepState> } | undefined;
    function peek(id: string): StepState | undefined {
      const [, loop = '', turn] = /^(.*)#([1-9]\d*)$/.exec(id) ?? [];
      if (!(Number(turn) <= (upTo.get(loop) ?? 0))) return undefined;
      const at = Math.floor((Number(turn) - 1) / BATCH) * BATCH;
      const name = `${loop}#${at}`;
      if (latest?.name !== name) latest = { name, turns: new Map(batchAt(loop, at).map((step) => [step.id, step])) };
      return latest.turns.get(id);
    }
    const turnsOf = (loop: string, last: number): StepState[] =>
      Array.from({ length: last / BATCH }, (_, index) => batchAt(loop, index * BATCH)).flat();
    const recall = (): void => putBack(state, new Map([...upTo].map(([loop, last]) => [loop, turnsOf(loop, last)])));
    this.#series = series;
    state.steps = Object.assign(new StepTable(state.steps.atHand), { aside: { count, upTo, peek, recall } });
    return state;
  }

  /** gzip's checksum is what tells a bad file. */
  #read<Value>(name: string): Value {
    return deserialize(gunzipSync(this.disk.readSync(join(this.#folder, name))));
  }

  #write(name: string, value: unknown): void {
    this.disk.replace(join(this.#folder, name), gzipSync(serialize(value), { level: 1 }));
  }
}

/** Undefined for a task with too few steps to have one. */
export function snapshotOf(store: Store, disk: Disk, head: Head | undefined): StateSnapshot | undefined {
  const folder = head && head.summary.counts.done >= 2 * BATCH ? store.folderOf(head.summary.id) : undefined;
  return folder === undefined ? undefined : new StateSnapshot(disk, folder);
}

const batchName = (series: string, loop: string, after: number): string =>
  `${series}-${fingerprint(loop).slice(0, 12)}-${after}`;

/** Scans the commits after the anchor. False, with none taken, if the journal lacks that very commit. */
export async function scanAfter(
  store: Pick<Store, 'scan'>,
  id: string,
  { seq, hash }: Anchor,
  take: Parameters<Store['scan']>[1],
): Promise<boolean> {
  let anchored = false;
  const each: typeof take = (commit, bytes) => {
    if (commit.seq > seq) return anchored && take(commit, bytes);
    anchored = fingerprint(commit) === hash;
    return undefined;
  };
  return (await store.scan(id, each, seq)) && anchored;
}
