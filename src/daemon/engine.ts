// Puts the engine's parts together.
import { AsyncLocalStorage } from 'node:async_hooks';
import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { formatDuration } from '../base/duration.ts';
import { HoldLost, invalid, messageOf, Refusal, StoreUnavailable } from '../base/errors.ts';
import { toJson } from '../checkpoint/json.ts';
import type { Json } from '../checkpoint/records.ts';
import { AwakeTime } from '../heartbeat/awake-time.ts';
import { judge } from '../heartbeat/health.ts';
import type { Scope } from '../steps/calls/attempt.ts';
import type { Host } from '../steps/calls/host.ts';
import { codeOf } from '../steps/plan/code-change.ts';
import { LedgerRate } from '../steps/run/ledger-rate.ts';
import { ACTION_NAMES, ACTIONS } from '../steps/views/action-table.ts';
import type { TaskView } from '../steps/views/schema.ts';
import { typeView } from '../steps/views/type-view.ts';
import { Creation } from './creation.ts';
import type { Engine, EngineOptions } from './engine-api.ts';
import { Family } from './family.ts';
import { Holdings } from './holdings.ts';
import { Reads } from './reads.ts';
import { Requests } from './requests.ts';
import { Scheduler } from './scheduler.ts';

const DEFAULT_CONCURRENCY = 64;
const DEFAULT_GRACE = 10_000;
/** How long a stop waits for its last commits. */
const LAST_COMMITS = 3000;
const HEAD_START = 150;

/** Lets one caller in at a time, in order. */
function turnstile(): () => Promise<() => void> {
  let last: Promise<void> = Promise.resolve();
  return () =>
    new Promise((enter) => {
      last = last.then(() => new Promise((leave) => enter(leave)));
    });
}

async function until(done: () => boolean, ms: number): Promise<void> {
  const deadline = performance.now() + ms;
  while (!done() && performance.now() < deadline) await delay(5);
}

/** A program that calls the library may pass what no HTTP body could hold. */
function storable(value: unknown, name: string): Json {
  try {
    return toJson(value, name);
  } catch (error) {
    throw new Refusal(400, messageOf(error), 'Pass only what JSON can hold.');
  }
}

export function openEngine(options: EngineOptions): Engine {
  const { store, clock, disk, log, home, timezone, models, channels, concurrency = DEFAULT_CONCURRENCY } = options;
  const definitions = new Map(options.types.map(({ name, definition }) => [name, definition]));
  const codes: Record<string, string> = Object.create(null);
  for (const [name, definition] of definitions) codes[name] = codeOf(definition);
  const scopes = new AsyncLocalStorage<Scope | undefined>();
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  let stopped = false;

  // A step's calls reach the engine from inside its scope. What they set going there is not the step's.
  const unscoped = <T>(run: () => T): T => (stopped ? run() : scopes.run(undefined, run));
  const host: Host = {
    surroundings: { home, timezone, models, channels, trackers: options.trackers, repos: options.repos },
    store,
    clock,
    disk,
    log,
    pace: options.pace ?? 0,
    startedAt: clock.now(),
    observers: options.observers ?? [],
    onNotice: options.onNotice,
    ledgerRate: new LedgerRate(),
    effectsInFlight: new Map(),
    scopes,
    awake: new AwakeTime(clock),
    stopping: stopping.signal,
    judge,
    definitionOf: (type) => definitions.get(type),
    isolate: turnstile(),
    createChild: (request, parent) => unscoped(() => creation.create(request, { parent }).then(() => scheduler.kick())),
    send: (id, request) => unscoped(() => requests.send(id, request)),
  };
  const family = options.only === undefined ? undefined : new Family(store, options.only, codes);
  const holdings: Holdings = new Holdings(host, {
    concurrency,
    codes,
    allows: (task) => (!scheduler.running ? 'no' : !family ? 'yes' : family.has(task.id) ? 'regardless' : 'no'),
    onRest: () => scheduler.kick(),
  });
  const scheduler: Scheduler = new Scheduler(host, holdings, codes, family);
  const requests = new Requests(store, holdings, () => stopped);
  const reads = new Reads(host, holdings);
  const creation = new Creation(host, codes);
  const unwatch = store.watch((event) => {
    if (event.kind === 'lost') holdings.live.get(event.id)?.journal.abandon(new HoldLost('its lease ran out'));
    if (event.kind === 'task') reads.changed(event.id);
    if (event.kind === 'poll') reads.changed();
    if (event.kind === 'poll' || (event.kind === 'task' && !holdings.live.has(event.id))) scheduler.kick();
  });
  const empty = (): boolean => holdings.live.size === 0 && holdings.moving.size === 0 && holdings.working === 0;

  return {
    async start() {
      await scheduler.start();
      // The caller goes on to load the HTTP server, which would hold up the tasks that are being resumed.
      const resumed = (): boolean =>
        scheduler.idle && holdings.moving.size === 0 && [...holdings.live.values()].every((task) => task.hasWorked);
      await until(resumed, HEAD_START);
    },
    async stop(grace = DEFAULT_GRACE) {
      stopping.abort();
      scheduler.stop();
      const abortAll = (backingOffOnly: boolean): void => {
        for (const task of holdings.live.values()) {
          for (const [id, runner] of task.running)
            if (runner.backingOff || !backingOffOnly) task.abort(id, 'the daemon was stopped');
          task.moveOn();
        }
      };
      abortAll(true);
      const steps = [...holdings.live.values()].reduce((sum, task) => sum + task.running.size, 0);
      if (steps > 0 && grace > 0)
        log.info(`Stopping: waiting up to ${formatDuration(grace)} for running steps (${steps})`);
      await until(empty, grace);
      abortAll(false);
      await until(empty, LAST_COMMITS);
      stopped = true;
      for (const task of holdings.live.values()) task.journal.abandon(new StoreUnavailable('The daemon was stopped.'));
      await until(empty, LAST_COMMITS);
      unwatch();
      // Node visits every storage that is still enabled for each promise that the process makes.
      scopes.disable();
    },
    types: () => [...definitions.values()].map(typeView),
    async create(request, origin = {}) {
      const { id, view, runnable } = await creation.create(storable(request, 'The request') as typeof request, origin);
      scheduler.kick();
      if (view && runnable) return { created: true, task: view };
      if (view && scheduler.running) await scheduler.visit(id);
      return { created: view !== undefined, task: await reads.get(id) };
    },
    check: (request) => creation.check(request),
    get: (id) => reads.get(id),
    wait: (id, ms, signal) => reads.wait(id, ms, signal),
    list: (query) => reads.list(query),
    steps: (id, page) => reads.steps(id, page),
    history: (id, page) => reads.history(id, page),
    audit: (id) => reads.audit(id),
    watch: (listener) => reads.watch(listener),
    async act(id, action, given) {
      if (!ACTION_NAMES.includes(action))
        throw new Refusal(404, `There is no action "${action}"`, `Use one of: ${ACTION_NAMES.join(', ')}.`);
      const { body: schema } = ACTIONS[action];
      const parsed = schema.safeParse(storable(given ?? {}, 'The body'));
      if (!parsed.success)
        throw invalid(parsed.error.issues, `${action} takes: ${Object.keys(schema.shape).join(', ')}.`);
      return (await requests.send(id, {
        kind: 'action',
        action,
        body: parsed.data as Json,
        id: randomUUID(),
      })) as TaskView;
    },
    async remove(id) {
      const forgetKey = await creation.forgetter(id);
      await requests.send(id, { kind: 'remove' });
      await forgetKey();
    },
    blame(error) {
      const attempt = scopes.getStore()?.attempt;
      if (!attempt) return false;
      const fields = { task: attempt.task.id, step: attempt.step.id };
      if (!attempt.over) attempt.stray(error);
      else
        log.debug(fields, `${fields.task}: ${fields.step} left an error behind after its attempt: ${messageOf(error)}`);
      return true;
    },
    async idle() {
      const quiet = (): boolean =>
        scheduler.idle && holdings.moving.size === 0 && ![...holdings.live.values()].some((task) => task.busy);
      scheduler.kick();
      // Twice in a row, since one part may have just handed work to another.
      for (let calm = 0; calm < 2; calm = quiet() ? calm + 1 : 0) await delay(1);
    },
    load() {
      const tasks = [...holdings.live.values()];
      const fault = tasks.find((task) => task.journal.fault)?.journal.fault?.message;
      return { working: tasks.filter((task) => task.hasSlot).length, concurrency, fault };
    },
  };
}
