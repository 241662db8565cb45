import { expect, test } from 'vitest';
import { task } from '../../src/index.ts';
import { MINUTE, makeRig } from '../services/rig.js';

const calls = (name, type) => task(name).step('call', ({ child }) => child('one', type));
const TYPES = [
  task('works').step('work', ({ signal }) => new Promise((resolve) => signal.addEventListener('abort', resolve))),
  task('backs-off').step('try', { backoff: '1d' }, () => Promise.reject(new Error('Not yet'))),
  task('asks').step('ask', ({ ask }) => ask('ok')),
  task('sleeps').step('sleep', ({ sleep }) => sleep('long', '1d')),
  calls('child-works', 'works'),
  calls('child-backs-off', 'backs-off'),
  calls('grandchild-backs-off', 'child-backs-off'),
  calls('child-asks', 'asks'),
  calls('grandchild-asks', 'child-asks'),
  task('asks-beside-child')
    .step('ask', { needs: [] }, ({ ask }) => ask('ok'))
    .step('call', { needs: [] }, ({ child }) => child('one', 'works')),
];

test.each([
  ['backs-off', 'waiting', 1],
  ['child-works', 'waiting', 1],
  ['grandchild-backs-off', 'waiting', 1],
  ['asks-beside-child', 'blocked', 1],
  ['asks', 'blocked', 2],
  ['sleeps', 'waiting', 2],
  ['grandchild-asks', 'waiting', 2],
])('two slots of %s, whose run is %s, start %i', async (type, phase, runs) => {
  const job = { cron: '* * * * *', task: { type } };
  const { pass, idle, engine, schedules } = await makeRig().boot({ schedules: { job } }, { types: TYPES });
  await pass(MINUTE, 1, idle);
  await expect.poll(async () => (await schedules.get('job')).runs).toMatchObject([{ phase }]);
  const moving = async () => (await engine.list({ phase: ['queued', 'working'], limit: 9 })).tasks;
  await expect.poll(async () => (await moving()).filter((each) => each.type !== 'works')).toEqual([]);
  await pass(MINUTE, 1, idle);
  expect((await schedules.get('job')).counts).toMatchObject({ started: runs, skipped: 2 - runs });
});
