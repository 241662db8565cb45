import { describe, expect, onTestFinished, test } from 'vitest';
import { task, z } from '../../src/index.ts';
import { crashTest, runTask, startTask } from '../../src/testing/index.ts';
import { expectProblem, startDaemon } from '../http/daemon.js';
import { startTeam } from './team.js';

const DRAFT = 'out/a/draft.md';
const publish = task('publish', { input: z.looseObject({}) })
  .step('write', ({ id, writeFile }) => writeFile(`out/${id}/draft.md`, 'First', { editable: true }))
  .step('approve', ({ ask, input }) => ask('ok', { what: 'Publish it?', answer: z.boolean(), ...input }))
  .step('send', async ({ id, results, readFile }) => results.approve && String(await readFile(`out/${id}/draft.md`)));

async function asking(terms) {
  const api = await startTeam({ tasks: [publish] });
  await api.run('a', 'publish', terms);
  const answer = (as, value, more) => as.post('/tasks/a/answer', { value, ...more });
  return { ...api, answer, open: async () => (await api.task('a')).blocked[0] };
}

describe('only and quorum', () => {
  test('a quorum takes that many different users, and the ledger says who is awaited', async () => {
    const { answer, ana, bo, root, home, until, ...api } = await asking({ only: ['ana', 'bo', 'cy'], quorum: 2 });
    expect((await answer(ana, true)).body.phase).toBe('blocked');
    expectProblem(await answer(ana, true, { by: 'bo' }), 409, /ana has already said true/);
    expectProblem(await answer(root, true), 403, /Only ana, bo, cy may answer/);
    expectProblem(await answer(api, true, { by: 'bo' }), 403, /Only ana, bo, cy may answer/);
    expectProblem(await answer(bo, 'yes'), 400, /value/);
    await expect
      .poll(() => home.ledger('a').blocked[0])
      .toMatchObject({ who: 'ana, bo, cy', quorum: 2, votes: [{ by: 'ana' }], awaited: ['bo', 'cy'] });
    expect((await bo.get('/tasks/a', { accept: 'text/markdown' })).text).toContain(
      '1 of 2 have said true (ana); still awaited: bo, cy',
    );
    expect((await root.task('a')).actions.map(({ action }) => action)).not.toContain('answer');
    await answer(bo, true);
    expect((await until('a', { result: 'First' })).questions).toMatchObject([{ answer: true, votes: ['ana', 'bo'] }]);
  });

  test('any false settles it, also from one who had said true', async () => {
    const { answer, ana, until } = await asking({ quorum: 3 });
    await answer(ana, true);
    await answer(ana, false);
    await until('a', { phase: 'done', result: false });
  });

  test('two who answer at once are both counted, and one who answers ten times at once is counted once', async () => {
    const { answer, ana, bo, cy, open } = await asking({ quorum: 4 });
    await Promise.all([bo, cy, ...Array(10).fill(ana)].map((as) => answer(as, true)));
    expect((await open()).votes.map(({ by }) => by).sort()).toEqual(['ana', 'bo', 'cy']);
  });

  test('`only` alone takes one answer of any kind', async () => {
    const pick = task('pick').step('pick', ({ ask }) => ask('which', { only: ['bo'], answer: z.string() }));
    const { run, ana, bo, until } = await startTeam({ tasks: [pick] });
    await run('a', 'pick');
    expectProblem(await ana.post('/tasks/a/answer', { value: 'red' }), 403, /Only bo/);
    await bo.post('/tasks/a/answer', { value: 'blue' });
    await until('a', { result: 'blue' });
  });

  test('a change to a file voids the votes, at once and on record', async () => {
    const { answer, ana, bo, home, open, until, get } = await asking({ only: ['ana', 'bo'], quorum: 2 });
    await answer(ana, true);
    home.write(DRAFT, 'Second');
    expect(await open()).toMatchObject({ votes: [], awaited: ['ana', 'bo'] });
    expect((await answer(bo, true)).body.blocked).toMatchObject([{ id: 'b1', votes: [{ by: 'bo' }] }]);
    expect((await get('/tasks/a/history')).text).toContain('earlier votes and links are void');
    await answer(ana, true);
    await until('a', { result: 'Second' });
  });

  test.each([
    [{ only: ['ana'], quorum: 2 }, /quorum of 2, which ana cannot reach/],
    [{ only: ['ana', 'ana'], quorum: 2 }, /cannot reach/],
    [{ only: [] }, /list of users' names/],
    [{ only: 'ana' }, /list of users' names/],
    [{ quorum: 0 }, /number from 1/],
  ])('terms that cannot be met fail the step: %j', async (input, message) => {
    expect((await runTask(publish, { input })).error.message).toMatch(message);
  });

  test('YAML has them, and refuses a quorum that cannot be reached with its line', async () => {
    const yaml = (quorum) => `steps:\n  - name: ok\n    ask: Go?\n    only: [ana, bo]\n    quorum: ${quorum}\n`;
    const { run, ana, bo, until, home, post } = await startTeam({ files: { 'tasks/go.yaml': yaml(2) } });
    await run('a', 'go');
    for (const as of [ana, bo]) expect((await as.post('/tasks/a/answer', { value: true })).status).toBe(200);
    await until('a', { result: true });
    home.write('tasks/go.yaml', yaml(3));
    expectProblem(await post('/reload'), 400, /go\.yaml:5.*cannot reach a quorum of 3/s);
  });

  test('a script answers for each user in turn, across a crash at every write', async () => {
    const input = { only: ['ana', 'bo'], quorum: 2 };
    await crashTest(publish, { input, answers: { ok: true } });
    expect((await runTask(publish, { input: { quorum: 3 }, answers: { ok: true } })).result).toBe('First');
    const objector = ({ awaited }) => awaited[0] !== 'bo';
    expect((await runTask(publish, { input, answers: { ok: objector } })).questions).toMatchObject([{ by: 'bo' }]);

    const stepwise = await startTask(publish, { input });
    onTestFinished(() => stepwise.close());
    await stepwise.act('answer', { value: true }, { user: 'bo' });
    expect((await stepwise.restart()).blocked).toMatchObject([{ awaited: ['ana'] }]);
    await expect(stepwise.act('answer', { value: true })).rejects.toThrow(/Only ana, bo/);
    expect((await stepwise.act('answer', { value: true }, { user: 'ana' })).result).toBe('First');
  });
});

describe('an override', () => {
  test.each([
    ['complete', true, 'overridden with a yes', 'First'],
    ['complete', undefined, 'overridden with no answer, which counts as no', null],
    ['skip', undefined, 'overridden with no answer, which counts as no', null],
  ])('by %s with %s is on record, and states its outcome', async (action, given, summary, result) => {
    const { root, until, get, answer, ana } = await asking({ only: ['ana'] });
    const offered = (await root.task('a')).actions.filter((offer) => offer.action === 'complete');
    expect(offered.map(({ body }) => body.result)).toEqual([true, false]);
    const { body } = await root.post(`/tasks/a/${action}`, { step: 'approve', result: given });
    expect(body.done[1]).toMatchObject({ step: 'approve', summary });
    await until('a', { phase: 'done', result });
    expect((await get('/tasks/a/history')).body.history).toContainEqual(
      expect.objectContaining({ action, by: 'root', override: true }),
    );
    expectProblem(await answer(ana, true, { block: 'b1' }), 409, /root overrode it/);
  });
});

describe('what is approved is what is sent', () => {
  test('a second answer hears who answered what, and when', async () => {
    const { answer, ana, bo } = await asking({});
    await answer(ana, false);
    for (const target of [{}, { block: 'b1' }, { step: 'approve' }]) {
      const { answered, detail } = expectProblem(await answer(bo, true, target), 409, /answered false by ana at 20/);
      expect(answered).toEqual({ by: 'ana', value: false, at: detail.split(' ').at(-1) });
    }
  });

  test('an answer or an override with the digest of other text is refused, and changes nothing', async () => {
    const { answer, ana, root, home, open, until } = await asking({});
    const { digest, files } = await open();
    expect(files).toEqual([DRAFT]);
    home.write(DRAFT, 'Second');
    const before = home.read('state/a/journal.jsonl');
    expect(expectProblem(await answer(ana, true, { digest }), 409, /has changed since/).changed).toBe(true);
    expectProblem(await root.post('/tasks/a/complete', { step: 'approve', result: true, digest }), 409, /changed/);
    expect(home.read('state/a/journal.jsonl')).toBe(before);
    expect((await answer(ana, true, { digest: (await open()).digest })).status).toBe(200);
    await until('a', { result: 'Second' });
  });

  test("a question's file is shown as it stands, and whole by its own route", async () => {
    const { home, open, vera } = await asking({ file: DRAFT, excerpt: ' First' });
    const long = `${'A line of the draft\n'.repeat(5000)}The end`;
    home.write(DRAFT, long);
    const shown = await open();
    expect(shown).toMatchObject({
      file: DRAFT,
      fileAt: 11,
      cut: true,
      what: expect.stringMatching(/^Publish it\?A l/),
    });
    const { body } = await vera.get('/tasks/a/questions/b1');
    expect(body).toEqual({ ...shown, what: `Publish it?${long}`, cut: undefined });
    expectProblem(await vera.get('/tasks/a/questions/b2'), 404, /no open question/);
  });

  test('a file outside out/ and materials/ is not shown', async () => {
    const { open, vera } = await asking({ file: 'stepledger.config.json' });
    expect(await open()).toMatchObject({ what: 'Publish it?', cut: true });
    expect((await vera.get('/tasks/a/questions/b1')).text).not.toContain('token');
  });

  test('an edit between a yes and the step that takes it asks again', async () => {
    const { answer, ana, post, home, until } = await asking({ file: DRAFT });
    await post('/tasks/a/pause');
    await answer(ana, true);
    home.write(DRAFT, 'Slipped in');
    await post('/tasks/a/resume');
    await until('a', { blocked: [{ id: 'b2', what: 'Publish it?\n\nSlipped in' }] });
  });

  test("the report's approval shows the edited draft, and takes a quorum", async () => {
    const files = { 'materials/2026-10-30.md': '# Done\n- Shipped the importer\n' };
    const { run, home, ana, bo, until, post } = await startTeam({ files });
    const impossible = { type: 'weekly-report', input: { approve: { only: ['ana'], quorum: 2 } } };
    expectProblem(await post('/tasks', impossible), 400, /approve\.quorum/);
    const first = await run('a', 'weekly-report', { approve: { only: ['ana', 'bo'], quorum: 2 } });
    expect(first.blocked[0].what).toBe(home.ledger('a').blocked[0].what);
    home.write('out/a/report.md', '# Reworded\n');
    const [{ what, digest }] = (await ana.task('a')).blocked;
    expect(what).toMatch(/^Approve this report\?.*\n# Reworded\n$/s);
    expect(what).not.toContain('importer');
    for (const as of [ana, bo]) expect((await as.post('/tasks/a/answer', { value: true, digest })).status).toBe(200);
    const { done } = await until('a', { phase: 'done' });
    expect(done.find(({ step }) => step === 'approve')).toMatchObject({
      summary: 'approved',
      evidence: [{ file: 'out/a/report.md' }],
    });
  });
});

test("a checklist's instructions are in its brief, also when it is blocked and for steps that are added", async () => {
  const api = await startDaemon();
  const steps = [{ name: 'build', instructions: 'Run:\n```\nmake\n```' }, 'tag', { name: 'ship', instructions: 'Go' }];
  await api.post('/tasks', { id: 'a', type: 'checklist', input: { steps } });
  const brief = async () => (await api.get('/tasks/a', { accept: 'text/markdown' })).text;
  expect(await brief()).toContain('For `build`, which is next:\n\n````text\nRun:\n```\nmake\n```\n````');
  expect(await brief()).toContain('- Later, `ship`: Go');
  await api.post('/tasks/a/complete', { step: 'build' });
  await api.post('/tasks/a/add', { steps: [{ name: 'sign', instructions: 'Use the key' }], before: 'tag' });
  await api.post('/tasks/a/block', { what: 'No key' });
  expect(await brief()).toMatch(/For `sign`, which is next:\s+```text\nUse the key/);
  expect(await brief()).not.toContain('For `build`');
  const twice = { type: 'checklist', input: { steps: ['a', { name: 'a' }] } };
  expectProblem(await api.post('/tasks', twice), 400, /listed twice/);
});
