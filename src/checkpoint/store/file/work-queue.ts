// The tasks that nobody holds, in the orders that `claim` and `due` want them.
import type { Cue } from '../../ledger/schema.ts';
import { compareText, SortedList } from '../sorted-list.ts';

export interface Ticket extends Pick<Cue, 'runnable' | 'wakeAt' | 'lane'> {
  id: string;
  priority: number;
  createdAt: string;
}
/** `arrival` keeps the order of tasks that were made in the same millisecond. */
type Queued = Ticket & { arrival: number };

interface Lane {
  waiting: SortedList<Queued>;
  busy: number;
  /** The first that waits, if there is room for it. Only it is among the ready, so a full lane costs `take` nothing. */
  front?: Queued;
}

const byTurn = (a: Queued, b: Queued): number =>
  b.priority - a.priority || compareText(a.createdAt, b.createdAt) || a.arrival - b.arrival;
const byWaking = (a: Queued, b: Queued): number => Number(a.wakeAt) - Number(b.wakeAt) || byTurn(a, b);

export class WorkQueue {
  readonly #tickets = new Map<string, Queued>();
  readonly #ready = new SortedList(byTurn);
  readonly #waking = new SortedList(byWaking);
  readonly #lanes = new Map<string, Lane>();
  #arrivals = 0;

  set(ticket: Ticket): void {
    this.delete(ticket.id);
    if (ticket.runnable || ticket.wakeAt !== null) this.#add({ ...ticket, arrival: this.#arrivals++ });
  }

  delete(id: string): void {
    const ticket = this.#tickets.get(id);
    if (!ticket) return;
    this.#tickets.delete(id);
    if (ticket.wakeAt !== null) this.#waking.delete(ticket);
    if (!ticket.runnable) return;
    if (ticket.lane) this.#changeLane(ticket.lane.name, (lane) => lane.waiting.delete(ticket));
    else this.#ready.delete(ticket);
  }

  /** Takes tickets out of the queue. Each keeps a place in its lane until `leave`. */
  take(limit: number, except: readonly string[]): Ticket[] {
    const passed = except.flatMap((id) => this.#tickets.get(id) ?? []);
    for (const { id } of passed) this.delete(id);
    const taken: Ticket[] = [];
    for (let next = this.#ready.items[0]; next && taken.length < limit; next = this.#ready.items[0]) {
      this.delete(next.id);
      if (next.lane) this.#changeLane(next.lane.name, (lane) => lane.busy++);
      taken.push(next);
    }
    for (const ticket of new Set(passed)) this.#add(ticket);
    return taken;
  }

  leave(lane: string): void {
    this.#changeLane(lane, (left) => left.busy--);
  }

  due(now: number, limit: number, except: readonly string[]): { ids: string[]; next: number | null } {
    const passed = new Set(except);
    const { items } = this.#waking;
    const come = this.#waking.count((ticket) => Number(ticket.wakeAt) <= now);
    const between = (from: number, to: number, most: number): Queued[] =>
      items
        .slice(from, Math.min(to, from + most + passed.size))
        .filter((ticket) => !passed.has(ticket.id))
        .slice(0, most);
    return {
      ids: between(0, come, limit).map((ticket) => ticket.id),
      next: between(come, items.length, 1)[0]?.wakeAt ?? null,
    };
  }

  #add(ticket: Queued): void {
    this.#tickets.set(ticket.id, ticket);
    if (ticket.wakeAt !== null) this.#waking.add(ticket);
    if (!ticket.runnable) return;
    if (ticket.lane) this.#changeLane(ticket.lane.name, (lane) => lane.waiting.add(ticket));
    else this.#ready.add(ticket);
  }

  #changeLane(name: string, change: (lane: Lane) => void): void {
    const lane = this.#lanes.get(name) ?? { waiting: new SortedList(byTurn), busy: 0 };
    change(lane);
    const first = lane.waiting.items[0];
    const front = first?.lane && lane.busy < first.lane.limit ? first : undefined;
    if (front !== lane.front) {
      if (lane.front) this.#ready.delete(lane.front);
      if (front) this.#ready.add(front);
      lane.front = front;
    }
    if (first || lane.busy > 0) this.#lanes.set(name, lane);
    else this.#lanes.delete(name);
  }
}
