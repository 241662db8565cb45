import { expect, test } from 'vitest';
import { clipToWidth, table } from '../../src/cli/columns.ts';
import { Progress } from '../../src/cli/progress.ts';
import { Terminal, tint } from '../../src/cli/terminal.ts';

function screenOf(isTTY, env = {}) {
  const screen = { isTTY, columns: 80, text: '', write: (text) => (screen.text += text) };
  return { screen, terminal: new Terminal(screen, env) };
}

const ESCAPE = '\u001b';
const taskAt = (done, total) => ({
  id: 'job',
  phase: 'working',
  health: 'ok',
  blocked: [],
  waiting: [],
  running: [`step${done}`],
  done: Array.from({ length: done }, (_, n) => ({ step: `step${n}`, at: new Date(n).toISOString() })).slice(-100),
  counts: { done, pending: total - done },
});

function play(terminal, counts, total) {
  let now = 0;
  const progress = new Progress(terminal, { pasteable: (text) => text }, undefined, () => now);
  for (const done of counts) {
    now = done * 10_000;
    progress.show(taskAt(done, total));
  }
}

test('on a terminal, progress is a bar with the current step and the time left', () => {
  const { screen, terminal } = screenOf(true);
  play(terminal, [0, 1, 2], 10);
  expect(screen.text.split(`\r${ESCAPE}[K`).at(-1)).toBe('[####----------------] 2/10  about 1m20s left  step2');
});

test('piped, progress is one plain line for each step', () => {
  const { screen, terminal } = screenOf(false);
  play(terminal, [0, 1, 1, 3], 10);
  expect(screen.text).toBe('done step0\ndone step1\ndone step2\n');
});

test('steps that went by too quickly to be seen are still counted', () => {
  const { screen, terminal } = screenOf(false);
  play(terminal, [250], 300);
  expect(screen.text).toMatch(/^done 150 steps.*\ndone step150\n/);
});

test('colour is used on a terminal, and not with NO_COLOR', () => {
  const texts = [{}, { NO_COLOR: '1' }].map((env) => {
    const { screen, terminal } = screenOf(true, env);
    terminal.print(tint('red', 'failed'));
    return screen.text;
  });
  expect(texts).toEqual([`${ESCAPE}[31mfailed${ESCAPE}[39m\n`, 'failed\n']);
});

test("a task's text cannot start a line of its own", () => {
  const { screen, terminal } = screenOf(false);
  terminal.print('goal\nstepledger delete everything');
  expect(screen.text).toBe('goal stepledger delete everything\n');
});

test('Chinese text takes two cells, in columns and when it is cut', () => {
  const { screen, terminal } = screenOf(false);
  terminal.print(
    ...table([
      ['周报', 'x'],
      ['abcde', 'y'],
    ]),
  );
  expect(screen.text).toBe('周报   x\nabcde  y\n');
  expect(clipToWidth('本周工作总结', 7)).toBe('本周工…');
  expect(clipToWidth('本周工作总结', 12)).toBe('本周工作总结');
  expect(clipToWidth('👩‍👩‍👧 at home', 4)).toBe('👩‍👩‍👧 …');
});
