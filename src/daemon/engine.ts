// Puts the engine's parts together.

import { randomUUID } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import { until } from '../base/clock.ts';
import { invalid, messageOf, Refusal } from '../base/errors.ts';
import { Jobs } from '../base/jobs.ts';
import { OWNER, signatureOf } from '../base/roles.ts';
import { toJson } from '../checkpoint/json.ts';
import type { Json } from '../checkpoint/records.ts';
import { LIMITS } from '../checkpoint/store/store.ts';
import { AwakeTime } from '../heartbeat/awake-time.ts';
import { inlineLauncher } from '../runner/inline.ts';
import type { Surroundings } from '../steps/define/context.ts';
import { ACTION_NAMES, ACTIONS } from '../steps/views/action-table.ts';
import { mayAct } from '../steps/views/allowed.ts';
import type { TaskView } from '../steps/views/schema.ts';
import { Creation, type Made } from './creation.ts';
import type { Engine, EngineOptions } from './engine-api.ts';
import { Family } from './family.ts';
import { Holdings } from './held/holdings.ts';
import { Placement } from './held/placement.ts';
import { serveHeldTasks } from './held/served.ts';
import { Visits } from './held/visits.ts';
import { Watchdog } from './held/watchdog.ts';
import { Limits } from './limits/limits.ts';
import { otherTasksIn } from './other-tasks.ts';
import { Questions } from './questions.ts';
import { Reads } from './reads.ts';
import { Requests } from './requests.ts';
import { Routing } from './routing.ts';
import { Runner, type Served } from './runners/runner.ts';
import { Scheduler } from './scheduler.ts';
import { drain } from './shutdown.ts';
import { TaskLogs } from './task-logs.ts';
import { Waits } from './waits.ts';

const DEFAULT_CONCURRENCY = 64;
const DEFAULT_GRACE = 10_000;
const HEAD_START = 150;

/** A program that calls the library may pass what no HTTP body could hold. */
function storable(value: unknown, name: string): Json {
  try {
    return toJson(value, name);
  } catch (error) {
    throw new Refusal(400, messageOf(error), 'Pass only what JSON can hold.');
  }
}

export function openEngine(options: EngineOptions): Engine {
  const { store, pool, clock, disk, log, onNotice, observer, concurrency = DEFAULT_CONCURRENCY } = options;
  const jobs = new Jobs(log);
  const awake = new AwakeTime(clock);
  const family = options.only === undefined ? undefined : new Family(store, options.only, () => pool.code.hashes);
  const routing = store.relay && new Routing(store, store.relay, pool, options.daemonId);
  const holdings = new Holdings({ store, awake }, concurrency, () => scheduler.kick());
  const common = { store, disk, pool, clock, log, jobs, awake, routing, holdings };
  let codeless: Runner | undefined;
  let stopped = false;

  /** Holds the tasks whose own code must not run, so that they can be blocked, cancelled, retried and deleted. */
  function withoutCode(): Runner {
    const { settings } = pool.code;
    const surroundings = () => ({ home: settings.home }) as Surroundings;
    const launcher = inlineLauncher({ clock, disk, log, surroundings, types: async () => ({ types: [] }) });
    codeless ??= new Runner(
      'own',
      launcher,
      settings,
      (name) => served[name],
      clock,
      () => {},
    );
    return codeless;
  }

  const placement: Placement = new Placement({ ...common, withoutCode, stopping: () => scheduler.state === 'stopped' });
  const visits = new Visits(holdings, placement);
  const watchdog = new Watchdog({ ...common, onNotice });
  const scheduler: Scheduler = new Scheduler({ ...common, placement, visits, watchdog, family });
  const requests = new Requests(store, visits, () => stopped);
  const questions = new Questions(store, pool, disk);
  const reads = new Reads({ ...common, placement, visits, questions, issuesOf: options.issuesOf });
  const logs = new TaskLogs(store, log);
  const waits = new Waits(reads);
  const creation = new Creation(store, clock, pool, () => placement.ticket());
  const limits = new Limits({ ...common, daemonId: options.daemonId, config: () => pool.code.settings.config.limits });

  const served: Partial<Served> & Omit<Served, 'log' | 'pinned'> = {
    ...otherTasksIn(store),
    ...serveHeldTasks({
      ...common,
      placement,
      limits,
      allows: (id) => (scheduler.state !== 'running' ? 'no' : !family ? 'yes' : family.has(id) ? 'regardless' : 'no'),
      committed: (type, commit, ms) => observer?.committed(type, commit, ms),
    }),
    createChild: (request, origin) => creation.create(request, origin).then(() => scheduler.kick()),
    send: (id, request) => requests.send(id, request).then(() => {}),
    output: (id, entry) => logs.add(id, entry),
    notify: async ({ block, ...notice }) =>
      onNotice?.({ ...notice, ...(block && { block: questions.current(notice.task, block) }) }),
    attempted: (type, outcome, seconds) => observer?.attempted(type, outcome, seconds),
  };
  pool.listener = {
    served,
    ended(runner, ending) {
      if (ending.died || runner.tasks.size > 0) observer?.runnerEnded(ending.died);
      limits.runnerEnded(runner);
      placement.runnerEnded(runner, ending);
    },
    changed(runner) {
      if (runner.busySince) placement.runnerBusy(runner);
      scheduler.kick();
    },
  };
  const unwatch = store.watch((event) => {
    const lost = event.kind === 'lost' && holdings.all.get(event.id);
    if (lost) placement.lost(lost, 'its lease ran out');
    if (event.kind === 'task') waits.changed(event.id);
    if (event.kind === 'poll') waits.changed();
    if (event.kind === 'entry' && event.space === LIMITS && store.relay) limits.changed();
    if (event.kind === 'poll' || (event.kind === 'task' && !holdings.all.has(event.id))) scheduler.kick();
  });
  const calm = (): boolean => scheduler.idle && logs.idle && !jobs.busy && holdings.moving.size === 0;

  async function begin({ id, created, view }: Made): ReturnType<Engine['create']> {
    scheduler.kick();
    if (created && !view && scheduler.state === 'running') await scheduler.visit(id);
    return { created, task: view ?? (await reads.get(id)) };
  }

  return {
    async start() {
      await scheduler.start();
      // The caller goes on to load the HTTP server, which would hold up the tasks that are being resumed.
      await until(
        () => calm() && [...holdings.all.values()].every(({ stay, saving }) => stay?.started && !saving),
        HEAD_START,
      );
    },
    async stop(grace = DEFAULT_GRACE) {
      scheduler.stop();
      await drain({ ...common, placement }, grace);
      await limits.stop();
      stopped = true;
      jobs.close();
      for (const holding of [...holdings.all.values()]) placement.takeAway(holding, 'The daemon was stopped.');
      codeless?.end();
      await pool.close();
      await until(() => holdings.empty && logs.idle, 1000);
      unwatch();
    },
    types: () => [...pool.code.types.values()].map(({ view }) => view),
    register: async (code) => routing?.register(code),
    meet: async (daemons) => routing?.update(daemons),
    adopt(code, { concurrency: slots = DEFAULT_CONCURRENCY, runners }) {
      pool.adopt(code, runners);
      holdings.concurrency = slots;
      scheduler.codeChanged();
    },
    create: async (request, origin = {}) =>
      begin(await creation.create(storable(request, 'The request') as typeof request, origin)),
    fork: async (id, request, origin = {}) => begin(await creation.fork(id, storable(request, 'The request'), origin)),
    check: (request, code) => creation.check(request, code),
    get: (id) => reads.get(id),
    wait: (id, ms, signal, phases) => waits.wait(id, ms, signal, phases),
    list: (query) => reads.list(query),
    steps: (id, page) => reads.steps(id, page),
    history: (id, page) => reads.history(id, page),
    logs: (id, query) => logs.read(id, query),
    written: (id) => reads.written(id),
    question: (id, block) => questions.whole(id, block),
    audit: (id) => reads.audit(id),
    watch: (listener) => waits.watch(listener),
    async act(id, action, given, actor = OWNER, request = randomUUID()) {
      if (!ACTION_NAMES.includes(action))
        throw new Refusal(404, `There is no action "${action}"`, `Use one of: ${ACTION_NAMES.join(', ')}.`);
      if (!mayAct(actor, action))
        throw new Refusal(
          403,
          `The role ${actor.role} does not allow ${action}`,
          'Leave that to someone whose role does.',
        );
      const { body: schema } = ACTIONS[action];
      const parsed = schema.safeParse(storable(given ?? {}, 'The body'));
      if (!parsed.success)
        throw invalid(parsed.error.issues, `${action} takes: ${Object.keys(schema.shape).join(', ')}.`);
      const body = { ...parsed.data, by: signatureOf(actor) ?? parsed.data.by } as Json;
      return questions.inView(
        (await requests.send(id, { kind: 'action', action, body, id: request, actor })) as TaskView,
      );
    },
    async remove(id) {
      const forgetKey = await creation.forgetter(id);
      await requests.send(id, { kind: 'remove' });
      await forgetKey();
    },
    async idle() {
      const quiet = async (): Promise<boolean> => {
        const held = [...holdings.all.values()];
        if (!calm() || held.some(({ place }) => place.kind !== 'placed')) return false;
        const runners = new Set(held.flatMap(({ stay }) => stay?.runner ?? []));
        return (
          await Promise.all([...runners].map((runner) => runner.ask(runner.calls.idle()).catch(() => false)))
        ).every(Boolean);
      };
      scheduler.kick();
      // Twice in a row, since one part may have just handed work to another.
      for (let times = 0; times < 2; times = (await quiet()) ? times + 1 : 0) await delay(1);
    },
    load() {
      const held = [...holdings.all.values()];
      return {
        working: held.filter(({ slot }) => slot).length,
        concurrency: holdings.concurrency,
        fault: held.find(({ fault }) => fault)?.fault,
        runners: [...pool.runners.keys()].map(({ pid, role, state, busySince, tasks }) => ({
          pid,
          role,
          state: busySince ? 'busy' : state === 'ended' ? 'ending' : state,
          busySince,
          tasks: [...tasks],
        })),
      };
    },
  };
}
