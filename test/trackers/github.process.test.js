import { describe, expect, test } from 'vitest';
import { systemClock } from '../../src/base/clock.ts';
import { StoreUnavailable } from '../../src/base/errors.ts';
import { task } from '../../src/index.ts';
import { vendorOf } from '../../src/trackers/vendors.ts';
import { makeRig, replacing } from '../services/rig.js';
import { closedPort } from '../support/channel-servers.js';
import { startGitHub } from '../support/github.js';
import { mirrorsTasks } from './conformance.js';
import { peopleAt, startMirror } from './rig.js';

const github = (limits) => async (clock) => {
  const host = await startGitHub({ now: clock.now, ...limits });
  return { host, config: host.config };
};
const UNLIMITED = { writesAMinute: 1e6, writesAnHour: 1e6 };
const LONG = { timeout: 400_000 };
const requests = ({ log }, method) => log.filter((request) => request.method === method);

describe('on a server like GitHub', () => mirrorsTasks(github()));

describe('commands', () => {
  test('with two questions open an answer must name one, and may be text or JSON over several lines', async () => {
    const m = await startMirror(github());
    const { blocked } = await m.run('b', 'both');
    const { left, right } = Object.fromEntries(blocked.map(({ step, id }) => [step, id]));
    await m.comment(1, 2);
    expect((await m.said(1)).join()).toContain(`\`/answer ${right} {"n":1}\``);
    await m.say('ana', 1, '/answer 42');
    expect(await m.comment(1, 3)).toMatch(/changed nothing.*"\/answer b\d …" for the step/);
    await m.say('ana', 1, `/answer ${right} {"n": 7`);
    expect(await m.comment(1, 4)).toContain('does not parse');
    await m.say('ana', 1, `/answer ${right}\n\`\`\`json\n{\n  "n": 7\n}\n\`\`\``);
    await m.say('bo', 1, `/answer ${left} 42`);
    await m.soon(() => m.task('b')).toMatchObject({ result: ['42', { n: 7 }] });
  });

  test('a yes to files that have changed since is refused, and the question is put again', async () => {
    const m = await startMirror(github(), { files: { 'materials/draft.md': 'One' } });
    await m.run('d', 'draft');
    expect(await m.comment(1, 1)).toContain('materials/draft.md');
    m.home.write('materials/draft.md', 'Two');
    await m.say('ana', 1, '/answer true');
    expect(await m.comment(1, 3)).toContain('Publish the draft?');
    expect((await m.said(1))[1]).toContain('changed nothing');
    await m.say('ana', 1, '/answer true');
    await m.soon(() => m.task('d')).toMatchObject({ phase: 'done' });
  });

  test('each failure gets a comment, and /retry, /resolve and /event move a task on', async () => {
    const m = await startMirror(github());
    await m.run('f', 'fails');
    expect(await m.comment(1, 1)).toMatch(/failed\*\* at the step break:\n\n> Out of paper.*`\/retry`/s);
    await m.say('ana', 1, '/retry');
    expect(await m.comment(1, 3)).toContain('Out of paper');

    await m.run('p', 'pays');
    expect(await m.comment(2, 1)).toMatch(/`\/resolve true`.*`\/resolve false`/s);
    await m.say('ana', 2, '/resolve true The bank shows it');
    expect(await m.comment(2, 3)).toContain('`/event paid`');
    await m.say('ana', 2, '/event paid {"cents":40}');
    await m.soon(() => m.task('p')).toMatchObject({ result: { cents: 40 } });
  });

  test("a viewer's login cannot act, and one that is allowed later does not act on what it wrote before", async () => {
    const users = { v: { role: 'viewer', login: 'bo' } };
    const m = await startMirror(github(), { config: { users }, token: 'the-owner-token' });
    await m.run('v1', 'release');
    await m.comment(1, 1);
    await m.say('eve', 1, '/cancel');
    await m.say('bo', 1, '/answer true');
    expect(await m.comment(1, 2)).toContain('viewer');
    await m.reload({ from: ['eve'] });
    await m.say('eve', 1, '/answer false');
    await m.soon(() => m.task('v1')).toMatchObject({ phase: 'done', result: false });
  });

  test('a command that was carried out just before the store failed is not carried out again', async () => {
    const { boot, clock } = makeRig();
    const host = await startGitHub({ now: clock.now });
    let acts = 0;
    const act =
      (engine) =>
      async (...args) => {
        const view = await engine.act(...args);
        return acts++ === 0 ? Promise.reject(new StoreUnavailable('The disk is full')) : view;
      };
    const wrap = ({ store, engine }) => ({ store, engine: replacing(engine, { act: act(engine) }) });
    const trackers = { work: { ...host.config, mirror: { from: ['ana'], every: '1s' } } };
    const { engine, pass } = await boot({ trackers }, { wrap });
    const { say, said } = peopleAt(host, 'acme/shop');
    await engine.create({ type: 'fails', id: 'f' });
    await pass(1000, 3);
    await say('ana', 1, '/retry');
    await pass(1000, 6);
    expect(acts).toBe(2);
    expect((await engine.history('f', { limit: 99 })).history.filter(({ action }) => action)).toHaveLength(1);
    expect((await said(1)).filter((text) => text.includes('Carried out'))).toHaveLength(1);
  });
});

describe('which tasks', () => {
  test('`types` and `when` choose them, and those that ended before the mirror began are left out', async () => {
    const m = await startMirror(github(), { mirror: null });
    await m.run('old', 'fails');
    await m.run('open', 'release');
    m.clock.advance(1000);
    await m.reload({ when: 'attention', types: ['release', 'quick', 'fails'] });
    await m.run('quick', 'quick');
    await m.run('other', 'twice');
    await m.run('new', 'fails');
    await m.comment(2, 1);
    expect(m.host.issues.map(({ body }) => /`(\w+)`/.exec(body)[1]).sort()).toEqual(['new', 'open']);
    expect((await m.task('quick')).issues).toBeUndefined();
  });

  test('an issue that was deleted is made again, and one with its number in another repository is left alone', async () => {
    const m = await startMirror(github());
    await m.run('a', 'twice');
    await m.comment(1, 1);
    m.host.issues[0].deleted = true;
    await m.post('/tasks/a/answer', { value: true });
    expect(await m.comment(2, 1)).toContain('Second?');

    await m.daemon.stop();
    Object.assign(m.host.issues[1], { created_at: '2020-01-01T00:00:00Z', body: 'Theirs' });
    await (await m.restart()).post('/tasks/a/cancel');
    await m.soon(() => m.host.issues[2]).toMatchObject({ state: 'closed', state_reason: 'not_planned' });
    expect(m.host.issues[1]).toMatchObject({ state: 'open', body: 'Theirs' });
  });
});

test('a stall gets a comment, and progress shows once the task rests', async () => {
  const m = await startMirror(github());
  await m.post('/tasks', { type: 'checklist', id: 'c', input: { steps: ['dig', 'pour'] }, stallAfter: '10m' });
  await m.soon(() => m.host.issues).toHaveLength(1);
  await m.post('/tasks/c/complete', { step: 'dig' });
  await m.soon(() => m.host.issues[0].body).toMatch(/- \[x\] dig.*\n- \[ \] pour/);
  await m
    .soon(() => m.host.comments, 20_000)
    .toMatchObject([{ body: expect.stringMatching(/stalled.*at the step pour/) }]);
  expect(m.host.issues[0].body).toContain('**stalled**');
});

test('a check names what is wrong with the token, the repository or the address, and makes nothing', async () => {
  const host = await startGitHub();
  const check = (change) => vendorOf('work', { ...host.config, ...change }, new AbortController().signal).check(true);
  await check();
  await expect(check({ token: 'reader-token' })).rejects.toThrow(/refused the token \(403\): Resource not accessible/);
  await expect(check({ repo: 'acme/other' })).rejects.toThrow(/no repository acme\/other/);
  await expect(check({ url: `http://127.0.0.1:${await closedPort()}` })).rejects.toThrow(/did not answer/);
  host.settings.has_issues = false;
  await expect(check()).rejects.toThrow(/turned off/);
  expect(host.issues).toEqual([]);
});

describe('load and limits', () => {
  test('an issue that refuses comments holds up no other, and catches up', async () => {
    const m = await startMirror(github());
    await m.run('locked', 'twice');
    await m.comment(1, 1);
    m.host.issues[0].locked = true;
    await m.post('/tasks/locked/answer', { value: true });
    await m.soon(() => m.host.log.map(({ status }) => status)).toContain(403);
    await m.run('other', 'twice');
    await m.comment(2, 1);
    m.host.issues[0].locked = false;
    expect(await m.comment(1, 2)).toContain('Second?');
  });

  test('a tracker that is down holds up no task, and catches up, across a restart too', async () => {
    const m = await startMirror(github());
    m.host.down = true;
    expect(await m.run('a', 'quick')).toMatchObject({ phase: 'done' });
    await m.run('b', 'release');
    await m.soon(() => m.host.log.length).toBeGreaterThan(3);
    await m.daemon.stop();
    m.host.down = false;
    await m.restart();
    await m.soon(() => m.host.issues.map(({ state }) => state).sort()).toEqual(['closed', 'open']);
    await m.soon(() => m.host.comments).toHaveLength(1);
  });

  test.each([
    ['the primary limit', { hourly: 6 }, 120_000],
    ['a secondary limit', { writesAMinute: 3 }, 4000],
    ['a secondary limit that names no time', { writesAMinute: 3, retryAfter: false }, 4000],
  ])('nothing is sent while %s lasts, and then it catches up', async (_name, limits, step) => {
    const m = await startMirror(github(limits), { mirror: { every: '1d' } });
    for (let n = 0; n < 4; n++) expect(await m.run(`t${n}`, 'quick')).toMatchObject({ phase: 'done' });
    await m.soon(() => m.host.issues.map(({ state }) => state), step).toEqual(Array(4).fill('closed'));
    expect(m.host.log.map(({ status }) => status)).toContain(403);
    expect(m.host.early).toEqual([]);
  });

  test('a task of 10,000 quick steps makes a handful of edits', LONG, async () => {
    const items = Array.from({ length: 10_000 }, (_, n) => `${'<'.repeat(n < 9900 ? 0 : 150)}${n}`);
    const many = task('many').each(
      'item',
      { over: () => items, key: (item) => item, summary: () => '*'.repeat(200), concurrency: 50 },
      () => 1,
    );
    const m = await startMirror(github(), { tasks: [many], clock: systemClock });
    await (await m.daemon.start(many)).result();
    await m
      .soon(() => m.host.issues)
      .toMatchObject([{ state: 'closed', body: expect.stringContaining('9950 earlier') }]);
    expect(requests(m.host, 'PATCH').length).toBeLessThan(10);
  });

  test('1,000 open issues are polled with one request, which costs nothing while all is quiet', LONG, async () => {
    const m = await startMirror(github(UNLIMITED), { mirror: { every: '30s' } });
    await Promise.all(Array.from({ length: 1000 }, (_, n) => m.daemon.start('twice', {}, { id: `t${n}` })));
    await m.soon(() => m.host.comments.length, 20, 300_000).toBe(1000);
    await m.soon(() => m.host.log.at(-1).status, 2000).toBe(304);
    const [from, since] = [m.host.log.length, m.clock.now()];
    await m.soon(() => m.host.log.length, 2000).toBeGreaterThan(from + 2);
    expect(m.host.log.slice(from).filter(({ status }) => status !== 304)).toEqual([]);
    expect(m.host.log.length - from).toBeLessThanOrEqual((m.clock.now() - since) / 29_000 + 1);

    const { issues } = await m.task('t500');
    await m.say('ana', issues[0].id, '/cancel');
    await m.soon(() => m.task('t500'), 2000).toMatchObject({ phase: 'cancelled' });
  });
});
