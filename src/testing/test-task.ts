// A task in a temporary home, under a test's control.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, sep } from 'node:path';
import { type Duration, parseDuration } from '../base/duration.ts';
import { type Disk, realDisk } from '../checkpoint/store/disk.ts';
import type { Engine } from '../daemon/engine-api.ts';
import type { TaskType } from '../steps/define/definition.ts';
import type { ActionBody, ActionName } from '../steps/views/action-table.ts';
import type { HistoryEntry, StepView, TaskView } from '../steps/views/schema.ts';
import type { FakeClock } from './fake-clock.ts';
import type { EffectRun, SentMessage } from './outside-world.ts';
import { Stage, type StageHome, type StageOptions } from './stage.ts';

export interface TestOptions<Given = unknown> extends StageOptions<Given> {
  /** What the home holds at first, by path: `{ 'materials/a.md': '…' }`. */
  files?: Record<string, string | Uint8Array>;
}

/** The task as `GET /tasks/:id` gives it, and what it did to the world. */
export type Outcome<Result = unknown> = Omit<TaskView, 'result'> & {
  result: Result | null;
  effects: EffectRun[];
  messages: SentMessage[];
  /** The text of each file in the home, but for state/. */
  files: Record<string, string>;
};

/** These crashes lose no page cache, so a sync would only cost time. */
const quickDisk: Disk = { ...realDisk, sync: async () => {}, syncFolder: async () => {} };
const EVERYTHING = { limit: 1_000_000 };

export class TestTask<Result = unknown> {
  readonly home = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'stepledger-test-')));
  readonly #stage: Stage;
  #closed = false;

  private constructor(type: TaskType, options: TestOptions, onWrite: StageHome['onWrite']) {
    this.#stage = new Stage(type, options, { home: this.home, disk: () => quickDisk, onWrite });
  }

  /** `crashes` says at which writes the engine dies. */
  static async start<Result>(
    type: TaskType<unknown, Result>,
    options: TestOptions,
    crashes?: (...write: Parameters<NonNullable<StageHome['onWrite']>>) => boolean,
  ): Promise<TestTask<Result>> {
    const task: TestTask<Result> = new TestTask(
      type,
      options,
      (...write) => crashes?.(...write) && task.#stage.crash(),
    );
    try {
      for (const [path, content] of Object.entries(options.files ?? {})) task.write(path, content);
      await task.#stage.create();
      return task;
    } catch (error) {
      await task.close();
      throw error;
    }
  }

  get clock(): FakeClock {
    return this.#stage.clock;
  }

  /** Runs, with the scripted replies, until the task ends or waits. No time passes. */
  async settle(): Promise<Outcome<Result>> {
    return this.#outcome(await this.#open().settle());
  }

  /** Lets this much time pass, running all that comes due on the way. */
  async advance(duration: Duration): Promise<Outcome<Result>> {
    return this.#outcome(await this.#open().advance(parseDuration(duration)));
  }

  /** Lets time pass until the task ends, or is left waiting for a reply that the script lacks. */
  async finish(): Promise<Outcome<Result>> {
    return this.#outcome(await this.#open().finish());
  }

  /** Any action of the HTTP API, once the task has settled. It then settles again. `user` is who acts, for `only` and `quorum`. */
  async act<Name extends ActionName>(
    action: Name,
    body?: ActionBody<Name>,
    { user }: { user?: string } = {},
  ): Promise<Outcome<Result>> {
    await this.#open().settle();
    // A vote that a crash has let through would be refused when it is repeated, but for this.
    const request = randomUUID();
    await this.#ask((engine, id) => engine.act(id, action, body ?? {}, { role: 'admin', user }, request));
    return this.settle();
  }

  /** Kills the engine now, as kill -9 would, and starts another. */
  restart(): Promise<Outcome<Result>> {
    this.#stage.crash();
    return this.settle();
  }

  async steps(): Promise<StepView[]> {
    return (await this.#ask((engine, id) => engine.steps(id, EVERYTHING))).steps;
  }

  async history(): Promise<HistoryEntry[]> {
    return (await this.#ask((engine, id) => engine.history(id, EVERYTHING))).history;
  }

  /** Changes a file of the home, as a person would. */
  write(path: string, content: string | Uint8Array): void {
    fs.mkdirSync(dirname(join(this.home, path)), { recursive: true });
    fs.writeFileSync(join(this.home, path), content);
  }

  /** Stops the engine and removes the home. */
  async close(): Promise<void> {
    this.#closed = true;
    await this.#stage.close();
    fs.rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
  }

  #open(): Stage {
    if (this.#closed) throw new Error('This test task is closed. Start another with startTask().');
    return this.#stage;
  }

  #ask<T>(ask: (engine: Engine, id: string) => Promise<T>): Promise<T> {
    return this.#open().call((engine) => ask(engine, this.#stage.id));
  }

  #outcome(task: TaskView): Outcome<Result> {
    const { effects, messages } = this.#stage.world;
    const files = (fs.readdirSync(this.home, { recursive: true }) as string[])
      .map((path) => path.split(sep).join('/'))
      .filter((path) => !path.startsWith('state/') && realDisk.stat(join(this.home, path))?.kind === 'file')
      .sort()
      .map((path) => [path, fs.readFileSync(join(this.home, path), 'utf8')]);
    const result = task.result as Result | null;
    return { ...task, result, effects: [...effects], messages: [...messages], files: Object.fromEntries(files) };
  }
}

/** Makes a task of this type in a temporary home. Call `close` on it when the test ends. */
export function startTask<Given, Result>(
  type: TaskType<Given, Result>,
  options: TestOptions<NoInfer<Given>> = {},
): Promise<TestTask<Result>> {
  return TestTask.start(type, options);
}

/** Runs a task as far as time and the script take it, and clears up. */
export async function runTask<Given, Result>(
  type: TaskType<Given, Result>,
  options: TestOptions<NoInfer<Given>> = {},
): Promise<Outcome<Result>> {
  const task = await startTask(type, options);
  return task.finish().finally(() => task.close());
}
