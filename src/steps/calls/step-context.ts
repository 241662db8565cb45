// Builds the object that a step's body is given. Its calls work when destructured.
import { z } from 'zod';
import { Fatal } from '../../base/errors.ts';
import { clip } from '../../base/text.ts';
import { copyOf, toJson } from '../../checkpoint/json.ts';
import { type JournalRecord, type Json, planItemSchema } from '../../checkpoint/records.ts';
import type { StepContext, WaitOptions } from '../define/context.ts';
import type { Agenda } from '../plan/agenda.ts';
import type { Node } from '../plan/nodes.ts';
import type { Attempt } from './attempt.ts';
import { checkpoint } from './checkpoint.ts';
import { child, previous } from './children.ts';
import { effect, send } from './effect.ts';
import { exec } from './exec.ts';
import { evidenceCalls, readFile, writeFile } from './files.ts';
import { resultsFor } from './results.ts';
import { logFor } from './step-log.ts';
import { ask, sleep, urlOfEvent, waitFor } from './waits.ts';

function turnFields(agenda: Agenda, node: Node, turn: number): object {
  const earlier = (index: number): Json => {
    if (!Number.isInteger(index) || index < 1 || index >= turn)
      throw new Fatal(`Turn ${turn} has no earlier turn ${index}`);
    return copyOf(agenda.turnResult(node, index)?.again ?? null);
  };
  const start = node.definition.kind === 'loop' ? node.definition.start : null;
  return { turn, earlier, state: turn === 1 ? toJson(start, 'start') : earlier(turn - 1) };
}

/** Fields that cost something to make, and that most steps never read. */
const LAZY = {
  input: ({ task }) => copyOf(task.state.created.input),
  results: ({ agenda, unit }) => resultsFor(agenda, unit.node),
  signal: (attempt) => attempt.signal,
  log: logFor,
  stale: ({ task }) => [...task.state.stale].map(([step, reason]) => ({ step, reason })),
  evidence: evidenceCalls,
} satisfies { [Name in keyof StepContext]?: (attempt: Attempt) => StepContext[Name] };

const SOURCE = Symbol('attempt');
type Source = { [SOURCE]: { attempt: Attempt; made: Record<string, unknown> } };

/** Own getters, so that a spread copies them, and the same ones for every context, so that V8 keeps one shape. */
const GETTERS = Object.entries(LAZY).map(([name, make]): [string, PropertyDescriptor] => {
  function get(this: Source): unknown {
    const { attempt, made } = this[SOURCE];
    if (!(name in made)) made[name] = make(attempt);
    return made[name];
  }
  return [name, { get, enumerable: true, configurable: true }];
});

export function contextFor(attempt: Attempt): StepContext {
  const { task, agenda, unit, step } = attempt;
  const { state, host } = task;
  const { home, timezone, models, channels, trackers, repos, mcp, needsToken } = host.surroundings;
  const note = (record: JournalRecord): void => {
    if (attempt.over) return;
    task.record(record);
    task.snapshots.later();
  };
  const eager: Omit<StepContext, keyof typeof LAZY> & Source = {
    [SOURCE]: { attempt, made: {} },
    id: task.id,
    step: step.id,
    goal: state.created.goal,
    home,
    timezone,
    models,
    channels,
    trackers,
    repos,
    mcp,
    needsToken,
    createdAt: state.createdAt,
    slot: state.created.slot,
    forkedFrom: state.created.sources?.[0]?.[0],
    attempt: step.attempts,
    restarts: state.restarts,
    now: task.now,
    readFile: (path) => readFile(attempt, path),
    writeFile: (path, data, options) => writeFile(attempt, path, data, options?.editable ?? false),
    checkpoint: (name, run) => checkpoint(attempt, name, run) as never,
    effect: (name, run, options) => effect(attempt, name, run, options) as never,
    send: (name, channel, message) => send(attempt, name, channel, message),
    exec: (command, args, options) => exec(attempt, command, args, options),
    ask: (name, options) => ask(attempt, name, options) as never,
    waitFor: (event: string | readonly string[], options?: WaitOptions<unknown>) =>
      waitFor(attempt, event, options) as never,
    events: (name) => copyOf(state.events.get(name) ?? []),
    eventUrl: (name) => urlOfEvent(attempt, name),
    sleep: (name, duration) => sleep(attempt, name, duration),
    child: (name, type, given, options) => child(attempt, name, type, given, options?.goal) as never,
    previous: (match) => previous(attempt, match),
    progress: (text) => attempt.progress(text),
    remark: (text) => note({ t: 'remark', step: step.id, text: clip(String(text), 2000) }),
    plan: (items) => note({ t: 'plan', step: step.id, items: z.array(planItemSchema).max(1000).parse(items) }),
    show: (name, value) => note({ t: 'shown', name: String(name), result: toJson(value, `The value of "${name}"`) }),
  };
  for (const [name, getter] of GETTERS) Object.defineProperty(eager, name, getter);
  const context = eager as unknown as StepContext;
  if (unit.turn !== undefined) return Object.assign(context, turnFields(agenda, unit.node, unit.turn));
  return 'item' in unit ? Object.assign(context, { item: copyOf(unit.item) }) : context;
}
