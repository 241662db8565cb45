// Plays the people and the systems that a task waits for.
import type { BlockedEntry } from '../checkpoint/ledger/schema.ts';
import type { Json } from '../checkpoint/records.ts';
import type { ActionName } from '../steps/views/action-table.ts';
import type { OutsideWorld } from './outside-world.ts';

/** A value, or a function of the block that gives one. Undefined leaves the task waiting. */
export type Reply = Json | ((block: BlockedEntry) => Json | undefined | Promise<Json | undefined>);

export interface Script {
  /** By the question's name, or else its step's. With `only` or `quorum`, each user who is awaited gives it in turn. */
  answers?: Record<string, Reply>;
  /** By the event's name. Each is sent whenever a step waits for it. */
  events?: Record<string, Reply>;
  /** The question, event or step at which the task is cancelled, when it waits there. */
  cancelAt?: string;
}

export type Move = { action: ActionName; body: Record<string, unknown>; user?: string };

/** The next of those who are awaited, or for a quorum that names nobody, a user who has not voted yet. */
const voterFor = ({ awaited, quorum, votes = [] }: BlockedEntry): string | undefined =>
  awaited?.[0] ?? (quorum === undefined ? undefined : `user ${votes.length + 1}`);

export class ScriptPlayer {
  /** A crash may lose an answer, and a function that counts its calls must not be asked twice for it. */
  readonly #given = new Map<string, Json>();

  constructor(
    private readonly script: Script,
    private readonly world: OutsideWorld,
  ) {}

  async moveFor(task: string, block: BlockedEntry): Promise<Move | undefined> {
    const { answers, events, cancelAt } = this.script;
    if (block.reason === 'effect-unknown') {
      const outcome = this.world.outcomeOf(task, block.step, block.name);
      return outcome === 'unknown'
        ? undefined
        : { action: 'resolve', body: { block: block.id, ...JSON.parse(JSON.stringify(outcome)) } };
    }
    if (cancelAt !== undefined && [block.name, block.step, ...(block.events ?? [])].includes(cancelAt))
      return { action: 'cancel', body: {} };
    if (block.reason === 'question') {
      const value = await this.#reply(task, block, answers, [block.name, block.step]);
      return value === undefined
        ? undefined
        : { action: 'answer', body: { block: block.id, value }, user: voterFor(block) };
    }
    for (const name of block.reason === 'event' ? (block.events ?? [block.name]) : []) {
      const value = await this.#reply(task, { ...block, name }, events, [name]);
      if (value !== undefined) return { action: 'event', body: { name, value } };
    }
    return undefined;
  }

  async #reply(task: string, block: BlockedEntry, replies: Record<string, Reply> = {}, names: (string | undefined)[]) {
    const asked = JSON.stringify([task, block.id, block.step, block.name, block.what, block.votes?.length]);
    if (this.#given.has(asked)) return this.#given.get(asked);
    const name = names.find((each) => each !== undefined && Object.hasOwn(replies, each));
    const reply = name === undefined ? undefined : replies[name];
    const value = typeof reply === 'function' ? await reply(block) : reply;
    if (value !== undefined) this.#given.set(asked, value);
    return value;
  }
}
