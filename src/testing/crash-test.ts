// Runs a task once undisturbed, then once for each side of each commit, and holds every run to the first.
import assert from 'node:assert/strict';
import { isFinished } from '../checkpoint/task-state.ts';
import type { TaskType } from '../steps/define/definition.ts';
import type { Write } from './life.ts';
import { type Outcome, type TestOptions, TestTask } from './test-task.ts';

export interface CrashTestOptions<Given = unknown, Result = unknown> extends TestOptions<Given> {
  /** How the task is meant to end. By default `done`, or with `cancelAt`, `cancelled`. */
  ends?: 'done' | 'failed' | 'cancelled';
  /** Called before each run, to reset what the task acts on. */
  reset?: () => unknown;
  /** Called after each run. What it returns must be the same every time: a mock's calls, a table's rows. */
  observe?: (outcome: Outcome<Result>) => unknown;
  /** Parts of the outcome that may differ between runs, because they hold a random number or the real time. */
  ignore?: readonly ('result' | 'payloads' | 'messages' | 'files')[];
}

export interface CrashReport<Result = unknown> {
  /** Of the run that nothing disturbed. */
  outcome: Outcome<Result>;
  /** Each crash that was tried, such as `after commit 3 of test (intent publish: post)`. */
  crashes: string[];
}

function describe(write: Write, moment: string): string {
  if ('entry' in write) return `${moment} storing the entry ${write.entry}`;
  const records = write.commit.records.map((record) => {
    const detail = 'name' in record && record.name ? `: ${record.name}` : '';
    return 'step' in record && record.step ? `${record.t} ${record.step}${detail}` : record.t;
  });
  return `${moment} commit ${write.commit.seq} of ${write.task} (${records.join(', ')})`;
}

/** Steps that run side by side may act in any order, but each step's own effects have one. */
function essence(outcome: Outcome, ignore: readonly string[]): Record<string, unknown> {
  const { phase, result, error, files } = outcome;
  const effects = outcome.effects
    .map(({ payload, ...effect }) => (ignore.includes('payloads') ? effect : { ...effect, payload }))
    .sort((a, b) => `${a.task} ${a.step} ${a.name}`.localeCompare(`${b.task} ${b.step} ${b.name}`));
  const messages = outcome.messages.map((message) => JSON.stringify(message)).sort();
  const blocked = outcome.blocked.map(({ step, reason }) => `${step}: ${reason}`).sort();
  const parts = Object.entries({ phase, result, error, blocked, effects, messages, files });
  return Object.fromEntries(parts.filter(([name]) => !ignore.includes(name)));
}

/** Rejects with an AssertionError that names the first crash after which anything differs, and shows the difference. */
export async function crashTest<Given, Result>(
  type: TaskType<Given, Result>,
  options: CrashTestOptions<NoInfer<Given>, NoInfer<Result>> = {},
): Promise<CrashReport<Result>> {
  async function run(crashAt: number) {
    await options.reset?.();
    let points = 0;
    let crash: string | undefined;
    const task = await TestTask.start(type, options, (write, moment) => {
      if (++points === crashAt) crash = describe(write, moment);
      return points === crashAt;
    });
    try {
      const outcome = await task.finish();
      // A copy, or `reset` would change what the first run observed.
      const observed = structuredClone(await options.observe?.(outcome));
      return { outcome, crash, seen: { ...essence(outcome, options.ignore ?? []), observed } };
    } finally {
      await task.close();
    }
  }

  const first = await run(0);
  const { phase, blocked, error } = first.outcome;
  // A test that stops early would pass without having tried the rest of the task.
  const { ends = options.cancelAt === undefined ? 'done' : 'cancelled' } = options;
  if (phase !== ends) {
    const why = isFinished(phase)
      ? error && `${error.step}: ${error.message}`
      : blocked[0] && `${blocked[0].step}: ${blocked[0].what}`;
    throw new Error(
      `Even with no crash, the task ends ${phase}${why ? ` (${why})` : ''}. Give it the input, files, answers and events that take it to ${ends}, or say how it \`ends\`.`,
    );
  }
  const same = (seen: unknown, when: string): void => {
    try {
      assert.deepEqual(seen, first.seen);
    } catch (error) {
      const message = `${when}\n${(error as Error).message}`;
      throw new assert.AssertionError({ message, actual: seen, expected: first.seen, operator: 'crashTest' });
    }
  };
  same((await run(0)).seen, 'Two runs with no crash differ. Undo a run in `reset`, or name what varies in `ignore`.');

  const crashes: string[] = [];
  for (let point = 1; ; point++) {
    const { crash, seen } = await run(point);
    if (!crash) return { outcome: first.outcome, crashes };
    crashes.push(crash);
    same(
      seen,
      `A crash ${crash} changes the outcome. A step starts again from its top: what it must do only once belongs in effect().`,
    );
  }
}
