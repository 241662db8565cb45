// Runs one task, and its children, on the real engine: it moves the clock, plays the script, and restarts after a crash.

import { StoreUnavailable } from '../base/errors.ts';
import { type Log, silentLog } from '../base/log.ts';
import type { Summary } from '../checkpoint/ledger/schema.ts';
import type { Json } from '../checkpoint/records.ts';
import type { Disk } from '../checkpoint/store/disk.ts';
import { isFinished } from '../checkpoint/task-state.ts';
import type { Engine } from '../daemon/engine-api.ts';
import { createMcpServers } from '../mcp/index.ts';
import { createModels } from '../model/index.ts';
import type { StepDefinition, TaskType } from '../steps/define/definition.ts';
import type { Models } from '../steps/define/model-port.ts';
import type { TaskView } from '../steps/views/schema.ts';
import { placesOf } from '../trackers/index.ts';
import { type FakeClock, fakeClock } from './fake-clock.ts';
import { Life, type LifeOptions } from './life.ts';
import { OutsideWorld } from './outside-world.ts';
import { type Script, ScriptPlayer } from './script.ts';

export interface StageOptions<Given = unknown> extends Script {
  input?: Given;
  /** By default `test`. */
  id?: string;
  goal?: string;
  /** The types that it starts as children. */
  types?: readonly TaskType[];
  /** What the clock shows at first. By default 2026-01-05T09:00:00Z, a Monday. */
  now?: string | number | Date;
  /** By default UTC. */
  timezone?: string;
  models?: Models;
  /** As in the config. A limit that is not given here holds nothing back. */
  limits?: LifeOptions['limits'];
  log?: Log;
}

export interface StageHome {
  home: string;
  /** Called at each start of the engine. */
  disk(): Disk;
  onWrite?: LifeOptions['onWrite'];
}

const CRASHED = Symbol('crashed');
const MOST_ROUNDS = 10_000;
const MOST_REFUSALS = 50;
/** The longest that the engine leaves a `wakeWhen` or a `once` wait without a look. */
const POLL = 60_000;

const circling = (what: string): Error =>
  new Error(`The task is not at rest after ${MOST_ROUNDS} ${what}. If it never ends, move it on with advance().`);

function withLimits({ name, definition }: TaskType, limits: object = {}): TaskType {
  const known = (step: StepDefinition): StepDefinition =>
    Object.hasOwn(limits, step.limit ?? '') ? step : { ...step, limit: undefined };
  return {
    name,
    definition: { ...definition, steps: definition.steps.map(known), finals: definition.finals?.map(known) },
  };
}

export class Stage {
  readonly id: string;
  readonly clock: FakeClock;
  readonly world = new OutsideWorld();
  readonly #player: ScriptPlayer;
  readonly #types: TaskType[];
  #life: Life | undefined;
  #booting: Promise<{ life: Life; engine: Engine } | typeof CRASHED> | undefined;

  constructor(
    private readonly type: TaskType,
    private readonly options: StageOptions,
    private readonly place: StageHome,
  ) {
    this.id = options.id ?? 'test';
    this.clock = fakeClock(options.now);
    this.#player = new ScriptPlayer(options, this.world);
    this.#types = [...new Set([type, ...(options.types ?? [])])].map((each) =>
      this.world.watch(withLimits(each, options.limits)),
    );
  }

  /** Calls `use` again, as a client would, if the engine crashes or its store fails before it is through. */
  async call<T>(use: (engine: Engine) => Promise<T>): Promise<T> {
    for (let refusals = 0; ; ) {
      this.#booting ??= this.#boot();
      const booting = this.#booting;
      try {
        const up = await booting;
        const ended = up !== CRASHED && !up.life.dead && up.life.ended.then((): typeof CRASHED => CRASHED);
        const outcome = ended ? await Promise.race([ended, use(up.engine)]) : CRASHED;
        if (outcome !== CRASHED) return outcome;
      } catch (error) {
        if (!this.#life?.dead && !(error instanceof StoreUnavailable && ++refusals < MOST_REFUSALS)) throw error;
      }
      if (this.#life?.dead && this.#booting === booting) this.#booting = undefined;
    }
  }

  async create(): Promise<void> {
    const { input, goal } = this.options;
    await this.call((engine) => engine.create({ type: this.type.name, id: this.id, input: input as Json, goal }));
  }

  /** The next call starts the engine again. */
  crash(): void {
    this.#life?.crash();
  }

  async close(): Promise<void> {
    this.crash();
    await this.#life?.clearUp();
  }

  /** Runs, with the script's replies, until only time or an unscripted reply can move the task. */
  async settle(): Promise<TaskView> {
    for (let round = 0; round < MOST_ROUNDS; round++) {
      const task = await this.call(async (engine) => {
        await engine.idle();
        return (await this.#play(engine)) ? undefined : engine.get(this.id);
      });
      if (task) return task;
    }
    throw circling('scripted replies');
  }

  /** Stops at each time that a task waits for on the way, so that one wait can lead to the next. */
  async advance(ms: number): Promise<TaskView> {
    const end = this.clock.now() + ms;
    for (;;) {
      const task = await this.settle();
      if (this.clock.now() >= end) return task;
      this.clock.advance(Math.min(end, await this.#nextTime()) - this.clock.now());
    }
  }

  /** Lets time pass until the task has ended, or time can do no more for it. */
  async finish(): Promise<TaskView> {
    let polled: string | undefined;
    for (let round = 0; round < MOST_ROUNDS; round++) {
      const task = await this.settle();
      if (isFinished(task.phase) || task.phase === 'paused') return task;
      const look = polled !== task.updatedAt;
      const next = Math.min(await this.#nextTime(), look ? this.clock.now() + POLL : Number.POSITIVE_INFINITY);
      if (!Number.isFinite(next)) return task;
      polled = task.updatedAt;
      this.clock.advance(next - this.clock.now());
    }
    throw circling('waits');
  }

  async #boot(): Promise<{ life: Life; engine: Engine } | typeof CRASHED> {
    const { options, place, world } = this;
    await this.#life?.clearUp();
    await world.quiet();
    const life = new Life({
      home: place.home,
      disk: place.disk(),
      clock: this.clock,
      types: this.#types,
      timezone: options.timezone ?? 'UTC',
      models: options.models ?? createModels({}),
      channels: world.channels,
      limits: options.limits,
      ...placesOf(place.home, {}),
      mcp: createMcpServers(place.home),
      needsToken: false,
      log: options.log ?? silentLog,
      onWrite(write, moment) {
        if (moment === 'before' && 'commit' in write) world.saw(write.task, write.commit);
        place.onWrite?.(write, moment);
      },
    });
    this.#life = life;
    try {
      const engine = await Promise.race([life.ended, life.start()]);
      return engine ? { life, engine } : CRASHED;
    } catch (error) {
      if (error instanceof StoreUnavailable) life.crash();
      throw error;
    }
  }

  async #unfinished(engine: Engine): Promise<Summary[]> {
    const phase = ['queued', 'working', 'waiting', 'blocked'] as const;
    const { tasks } = await engine.list({ phase: [...phase], limit: MOST_ROUNDS });
    // A list may be a moment behind, and the fake clock does not let that moment pass.
    return Promise.all(tasks.map((task) => engine.get(task.id)));
  }

  async #play(engine: Engine): Promise<boolean> {
    for (const task of await this.#unfinished(engine)) {
      for (const block of task.blocked) {
        const move = await this.#player.moveFor(task.id, block);
        if (!move) continue;
        await engine.act(task.id, move.action, { ...move.body, by: 'script' }, { role: 'admin', user: move.user });
        return true;
      }
    }
    return false;
  }

  async #nextTime(): Promise<number> {
    const tasks = await this.call((engine) => this.#unfinished(engine));
    const times = tasks
      .flatMap((task) => [...task.waiting, ...task.blocked])
      .map(({ until }) => Date.parse(until ?? ''));
    return Math.min(...times.filter((time) => time > this.clock.now()));
  }
}
