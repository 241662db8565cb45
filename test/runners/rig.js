// Real daemons with real runners, on task files that misbehave.
import { execFileSync } from 'node:child_process';
import { expect } from 'vitest';
import { makeHome } from '../support/home.js';
import { serve } from '../support/process.js';

/** The text of a task file. `note(context, file, text)` appends a line, and `gate(context)` waits for the file `go`. */
export const taskFile = (code) => `import { appendFileSync, existsSync, openSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { Fatal, task, z } from 'stepledger';
const note = ({ home }, file, text) => appendFileSync(home + '/' + file, text + '\\n');
const gate = async (context) => {
  note(context, 'gate', context.id + ' ' + process.pid);
  while (!existsSync(context.home + '/go')) await delay(20);
  return context.attempt;
};
const spin = (context) => {
  note(context, 'spinning', process.pid);
  for (;;);
};
${code}`;

const OTHERS = taskFile(`export default [
  task('quick').step('work', () => process.pid),
  task('gated').step('gate', gate),
];`);

/** Its home has `code` as tasks/main.ts, beside the types `quick` and `gated`. */
export async function daemonWith(code, { files, ...options } = {}) {
  const home = makeHome({ 'tasks/main.ts': taskFile(code), 'tasks/others.ts': OTHERS, ...files });
  return withCalls(home, options);
}

export async function withCalls(home, options) {
  const daemon = await serve(home, options);
  const start = async (type, id = type, input = undefined) =>
    expect(await daemon.post('/tasks', { type, id, input })).toMatchObject({ status: 201 });
  return {
    ...daemon,
    home,
    start,
    run: (type, id = type) => start(type, id).then(() => daemon.until(id, { phase: 'done' })),
    runners: async () => (await daemon.get('/health')).body.runners,
    history: async (id) => (await daemon.get(`/tasks/${id}/history`)).body.history.map(({ text }) => text).join('\n'),
    /** Resolves with the pid once the nth step has begun to spin. */
    async spinning(nth = 1) {
      await expect.poll(() => home.lines('spinning').length).toBeGreaterThanOrEqual(nth);
      return Number(home.lines('spinning')[nth - 1]);
    },
    /** Starts tasks that wait at the gate, and resolves once they do. */
    async neighbours(count) {
      const ids = Array.from({ length: count }, (_, index) => `n${index}`);
      for (const id of ids) await start('gated', id);
      await expect.poll(() => home.lines('gate').length).toBe(count);
      return ids;
    },
  };
}

/** A zombie has ended, whether or not anyone has collected it. */
export function lives(pid) {
  try {
    return !execFileSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).startsWith('Z');
  } catch {
    return false;
  }
}

/** Kills the daemon with -9, and throws if the runner is still there after `timeout`. */
export async function leavesNothingSpinning(daemon, runner, timeout = 30_000) {
  daemon.child.kill('SIGKILL');
  try {
    await expect.poll(() => lives(runner), { timeout, message: 'The runner outlived its daemon' }).toBe(false);
  } finally {
    if (lives(runner)) process.kill(runner, 'SIGKILL');
  }
}
