import { describe, expect, test } from 'vitest';
import { task, z } from '../../src/index.ts';
import { expectProblem } from '../http/daemon.js';
import { callTool, startTeam } from './team.js';

const input = z.object({ steps: z.array(z.string()) });
const steps = (given) => given.steps;
const yes = ({ ask }) => ask('ok', { answer: z.boolean() });
const release = task('release', { input })
  .outside('work', { steps })
  .step('targets', () => ['eu'])
  .step('approve', yes)
  .each('confirm', { over: 'targets' }, yes);
const gated = task('gated', { input }).step('approve', yes).outside('work', { steps });

async function begin(type, names) {
  const api = await startTeam({ tasks: [release, gated] });
  expect((await api.bot.post('/tasks', { id: 'a', type, input: { steps: names } })).status).toBe(201);
  return { ...api, call: (action, body) => api.bot.post(`/tasks/a/${action}`, body) };
}

describe('a worker', () => {
  test('works through its own steps', async () => {
    const { call, bot } = await begin('checklist', ['build']);
    await bot.until('a', { phase: 'working' });
    expect((await bot.task('a')).actions.map(({ action }) => action)).toEqual([
      ...['complete', 'heartbeat', 'block', 'refresh'],
    ]);
    for (const [action, body] of [
      ['refresh', {}],
      ['heartbeat', {}],
      ['add', { steps: ['ship'] }],
      ['claim', { name: 'upload' }],
      ['confirm', { name: 'upload' }],
      ['complete', { step: 'build' }],
      ['complete', { step: 'ship' }],
    ])
      expect([action, (await call(action, body)).status]).toEqual([action, 200]);
    await bot.until('a', { phase: 'done' });
  });

  test('cannot approve its own work by any route', async () => {
    const api = await begin('release', ['build']);
    await api.call('complete', { step: 'build' });
    await api.until('a', { phase: 'blocked', next: 'approve' });
    const before = api.home.read('state/a/journal.jsonl');
    const tries = [
      ['answer', { value: true }],
      ['complete', { step: 'approve', result: true }],
      ['complete', { step: 'confirm', result: [true] }],
      ['skip', { step: 'approve', result: true }],
      ['redo', { step: 'approve' }],
      ['claim', { step: 'approve', name: 'ok' }],
      ['confirm', { step: 'approve', name: 'ok', result: true }],
      ['add', { steps: ['confirm[eu]'] }],
      ['add', { steps: ['undo:approve'] }],
      ['events/ok', true],
      ['fork', { step: 'confirm' }],
    ];
    for (const [action, body] of tries) expect([action, (await api.call(action, body)).status]).toEqual([action, 403]);
    expect((await api.bot.post('/bulk/retry', { filter: { prefix: 'a' } })).status).toBe(403);
    expect((await api.bot.request('PUT', '/tasks/a/files/x', 'x')).status).toBe(403);
    expect(await callTool(api.bot, 'complete', { id: 'a', step: 'approve', result: true })).toEqual({
      isError: true,
      text: expect.stringContaining('not a step for a worker'),
    });
    expect(api.home.read('state/a/journal.jsonl')).toBe(before);
  });

  test.each(['approve', 'confirm[eu]'])('gains nothing by naming a step of its own %s', async (step) => {
    const { call } = await begin('release', [step]);
    expectProblem(await call('complete', { step, result: true }), 403, /not a step for a worker/);
  });

  test('cannot begin before the approval that its steps follow', async () => {
    const { call, ana, bot } = await begin('gated', ['ship']);
    await bot.until('a', { phase: 'blocked' });
    expectProblem(await call('claim', { step: 'ship', name: 'upload' }), 403, /has not come to "ship"/);
    expectProblem(await call('complete', { step: 'ship' }), 403, /has not come to "ship"/);
    await ana.post('/tasks/a/answer', { value: true });
    await bot.until('a', { next: 'ship' });
    expect((await call('complete', { step: 'ship' })).status).toBe(200);
  });

  test('cannot pass over its own question, nor settle its own unknown effect', async () => {
    const { call, ana, root } = await begin('checklist', ['ship']);
    await call('block', { what: 'May I?' });
    expectProblem(await call('complete', { step: 'ship' }), 403, /waits for a person \(question/);
    await ana.post('/tasks/a/answer', { value: true });
    await call('claim', { name: 'upload' });
    await call('claim', { name: 'upload' });
    expectProblem(await call('confirm', { name: 'upload' }), 403, /effect-unknown/);
    expectProblem(await call('complete', { step: 'ship' }), 403, /effect-unknown/);
    expect((await call('claim', { name: 'upload', ifUnknown: 'resend' })).body.effect.status).toBe('unknown');
    await root.post('/tasks/a/resolve', { happened: true });
    expect((await call('complete', { step: 'ship' })).status).toBe(200);
  });
});
