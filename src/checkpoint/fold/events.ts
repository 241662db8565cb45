// The queue of events that have come and that no wait has taken.
import type { Json } from '../records.ts';
import type { TaskState, Wait } from '../task-state.ts';

export function queueEvent(state: TaskState, name: string, body: Json): void {
  if (!state.events.get(name)?.push(body)) state.events.set(name, [body]);
  state.arrivals.push(name);
}

/** The oldest queued event of these names. */
export function firstQueued(state: TaskState, names: readonly string[]): string | undefined {
  const queued = names.filter((name) => state.events.get(name)?.length);
  return queued.length > 1 ? state.arrivals.find((name) => queued.includes(name)) : queued[0];
}

/** Takes the wait's event from the queue, and gives what the wait returns. */
export function takeEvent(state: TaskState, { name, events }: Wait): Json {
  const event = firstQueued(state, events ?? [name]);
  if (event === undefined) return null;
  state.arrivals.splice(state.arrivals.indexOf(event), 1);
  const body = state.events.get(event)?.shift() ?? null;
  return events ? { event, body } : body;
}

export function putBack(state: TaskState, name: string, wait: Wait | undefined): void {
  const result = wait?.ended?.result ?? null;
  const { event, body } = wait?.events ? (result as { event: string; body: Json }) : { event: name, body: result };
  state.events.set(event, [body, ...(state.events.get(event) ?? [])]);
  state.arrivals.unshift(event);
}
