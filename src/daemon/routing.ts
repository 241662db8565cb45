// Among daemons that share a store, which has code that fits a task.
import { readState } from '../checkpoint/store/read-state.ts';
import { CODES, type DaemonInfo, type Head, type Relay, type Store } from '../checkpoint/store/store.ts';
import { groupOf } from '../checkpoint/task-state.ts';
import type { Code, Pool } from './runners/pool.ts';

/** What one version of a type declares. `open`: an outside worker may add steps of any name. */
type Outline = { version?: string; steps: string[]; open?: boolean; fromJournal?: boolean };

function fits(code: Outline | undefined, task: Outline): boolean {
  const steps = new Set(code?.steps);
  return (
    code !== undefined &&
    code.version === task.version &&
    task.steps.every((step) => steps.has(step) || (task.fromJournal && code.open))
  );
}

export class Routing {
  /** For the store's `claim` and `due`. They only save work: each task is judged again when it is taken. */
  wanted: { orphanTypes: string[]; codesLeft: string[] } = { orphanTypes: [], codesLeft: [] };
  #daemons: DaemonInfo[] = [];
  /** By type and hash, with a space between. They outlive their daemons, since tasks do. */
  readonly #outlines = new Map<string, Outline>();

  constructor(
    private readonly store: Store,
    private readonly relay: Relay,
    private readonly pool: Pool,
    private readonly self: string,
  ) {}

  /** Call before any task can get one of this code's hashes. */
  async register({ types }: Code): Promise<void> {
    await this.#readOutlines();
    for (const [name, { code, view }] of types) {
      const outline = {
        version: view.version,
        steps: view.steps.map((step) => step.name),
        open: view.steps.some(({ kind }) => kind === 'outside'),
      };
      const key = `${name} ${code}`;
      if (!this.#outlines.has(key)) await this.store.entries.put(CODES, key, JSON.parse(JSON.stringify(outline)), 0);
      this.#outlines.set(key, outline);
    }
  }

  async update(daemons: DaemonInfo[]): Promise<void> {
    const keys = daemons.flatMap(({ codes = {} }) => Object.entries(codes).map((pair) => pair.join(' ')));
    if (keys.some((key) => !this.#outlines.has(key))) await this.#readOutlines();
    this.#daemons = daemons.filter(({ id }) => id !== this.self);
    const known = [...this.#outlines].map(([key, outline]) => ({ key, outline, type: key.slice(0, key.indexOf(' ')) }));
    const had = new Set([...this.pool.code.types.keys(), ...this.#daemons.flatMap(({ types }) => types)]);
    this.wanted = {
      orphanTypes: [...new Set(known.map(({ type }) => type))].filter((type) => !had.has(type)),
      codesLeft: known.filter(({ type, outline }) => this.#other(type, outline)).map(({ key }) => key),
    };
  }

  /** The daemon to leave the task to. With none, this one's code fits it, or no daemon's does. */
  async leftTo(head: Head): Promise<string | undefined> {
    const { type, id, phase, blocked } = head.summary;
    const halted = blocked.some(({ reason }) => reason === 'code-changed');
    if (phase === 'cancelled' || (!halted && this.pool.code.hashes[type] === head.cue.code)) return undefined;
    // Read after the head: the daemon that wrote that had announced its code by then.
    await this.update(await this.relay.daemons());
    // A halted task has the hash of the code that does not fit it.
    const outline = (!halted && this.#outlines.get(`${type} ${head.cue.code}`)) || (await this.#outlineOfJournal(id));
    return outline && this.#other(type, outline);
  }

  /** Why a task that wants a slot cannot have just any daemon's, if it cannot. */
  whyQueued({ summary: { type }, cue }: Head): string | undefined {
    const outline = this.#outlines.get(`${type} ${cue.code}`);
    const all = [{ id: this.self, codes: this.pool.code.hashes }, ...this.#daemons];
    const fitting = all.filter(({ codes }) => outline && fits(this.#outlines.get(`${type} ${codes?.[type]}`), outline));
    if (!outline || fitting.length === 0 || fitting.length === all.length) return undefined;
    return `A free slot on a daemon whose code fits it: ${fitting.map(({ id }) => id).join(', ')}`;
  }

  #other(type: string, task: Outline): string | undefined {
    const outlineIn = (codes: DaemonInfo['codes']): Outline | undefined =>
      this.#outlines.get(`${type} ${codes?.[type]}`);
    const { hashes, types } = this.pool.code;
    if (fits(outlineIn(hashes), task)) return undefined;
    const fitting = this.#daemons.find(({ codes }) => fits(outlineIn(codes), task));
    // One that has the type at all can say more of what has changed, and can be told to go on.
    return (fitting ?? (types.has(type) ? undefined : this.#daemons.find((daemon) => daemon.types.includes(type))))?.id;
  }

  async #outlineOfJournal(id: string): Promise<Outline | undefined> {
    const state = await readState(this.store, id);
    const steps = [...(state?.steps.values() ?? [])].filter(({ status }) => status !== 'dropped');
    return (
      state && { version: state.version, steps: steps.map((step) => groupOf(step.id) ?? step.id), fromJournal: true }
    );
  }

  async #readOutlines(): Promise<void> {
    for (const { key, value } of await this.store.entries.list(CODES)) this.#outlines.set(key, value as Outline);
  }
}
