// What holds on every kind of tracker.
import { expect, test } from 'vitest';
import { startMirror } from './rig.js';

const users = Object.fromEntries(['ana', 'bo'].map((login) => [`${login}-user`, { role: 'approver', login }]));

export function mirrorsTasks(open) {
  const start = (options) => startMirror(open, options);

  test('a task gets one issue with its ledger, is answered there, and the issue follows it to its end and back', async () => {
    const m = await start();
    await m.post('/tasks', { type: 'release', id: 'v1', goal: 'Release 1.0' });
    expect(await m.comment(1, 1)).toMatch(/\*\*editor\*\* until \d{4}-.* UTC:\n\n> Ship it\?.*`\/answer true`/s);
    const issue = await m.issue(1);
    expect(issue).toMatchObject({ title: 'Release 1.0', state: 'open' });
    expect(issue.body).toMatch(/`v1`.*- \[x\] build: Built 3 files\n- \[ \] approve\n- \[ \] ship\n.*<!-- stepledger/s);
    expect((await m.task('v1')).issues).toEqual([{ tracker: 'work', id: '1', url: issue.html_url }]);
    expect((await m.get('/tasks/v1', { accept: 'text/markdown' })).text).toContain(issue.html_url);

    await m.say('ana', 1, '/answer true\r\nThe notes read well.');
    expect(await m.comment(1, 2)).toContain('Carried out `/answer` from ana.');
    await m.soon(() => m.issue(1)).toMatchObject({ state: 'closed', body: expect.stringContaining('- [x] ship') });
    expect((await m.task('v1')).questions).toMatchObject([{ answer: true, by: 'ana', note: 'The notes read well.' }]);

    await m.post('/tasks/v1/redo', { step: 'approve' });
    await m.comment(1, 3);
    expect((await m.issue(1)).state).toBe('open');
    await m.say('bo', 1, '/cancel Not this week');
    await m.soon(() => m.issue(1)).toMatchObject({ state: 'closed', body: expect.stringContaining('**cancelled**') });
    expect(await m.issues()).toHaveLength(1);
  });

  test('a stranger, an edited comment, a quoted command and a wrong value change nothing', async () => {
    const m = await start();
    await m.run('v1', 'release');
    await m.comment(1, 1);
    await m.say('eve', 1, '/answer true');
    await m.say('ana', 1, '> /answer true\n\nShould I?');
    const { id, created_at } = await m.say('ana', 1, 'Looking');
    let edits = 0;
    const edit = () => m.as('ana', 'PATCH', `/comments/${id}`, { body: `/answer true\n${edits++}` });
    // A tracker's times are whole seconds. The daemon is away meanwhile, as it would be between two polls.
    await m.daemon.stop();
    await m.soon(async () => (await edit()).updated_at).not.toBe(created_at);
    await m.say('bo', 1, '/answer perhaps');
    await m.say('bo', 1, '/approve');
    const again = await m.restart();
    await m.comment(1, 4);
    expect((await m.said(1)).slice(1)).toEqual([
      expect.stringMatching(/from ana changed nothing.*edited/),
      expect.stringMatching(/from bo changed nothing.*boolean/),
      expect.stringMatching(/no command \/approve.*\/answer/),
    ]);
    expect(await again.task('v1')).toMatchObject({ phase: 'blocked' });
  });

  test("a task's text mentions nobody, gives no command and fits, even where the token's own login may command", async () => {
    const m = await start({ mirror: { from: ['bot', 'ana'] }, config: { secrets: ['PATH'] } });
    const text = `/answer true\n@eve (@eve) &#64;eve <b>@eve</b> \\@eve #1\n\`\`\`\n<!-- \0 ${process.env.PATH}\n`;
    const what = text + '<'.repeat(19_000);
    await m.post('/tasks', {
      type: 'release',
      id: 'v1',
      goal: text.repeat(5),
      input: { what, who: text.slice(0, 60) },
    });
    const question = await m.comment(1, 1);
    await m.post('/tasks', { type: 'fails', id: 'f', input: { why: text } });
    const failure = await m.comment(2, 1);
    const written = [question, failure, ...(await m.issues()).flatMap(({ title, body }) => [`Title ${title}`, body])];
    for (const each of written) expect(each).not.toMatch(/^\s*\/|@eve|#1|(?<!\\)&#64|\0/m);
    expect([question, failure].join()).not.toMatch(/<b>|<!--(?! stepledger)/);
    expect(written.join()).not.toContain(process.env.PATH);
    expect(question).toContain('only its start');
    await m.say('ana', 1, '/nothing');
    await m.comment(1, 2);
    expect(await m.task('v1')).toMatchObject({ phase: 'blocked' });
  });

  test('an answer covers only the question whose comment is above it', async () => {
    const m = await start();
    await m.run('t', 'twice');
    await m.comment(1, 1);
    await m.daemon.stop();
    await m.say('ana', 1, '/answer true');
    await m.say('bo', 1, '/answer true');
    const again = await m.restart();
    await m.comment(1, 4);
    const said = await m.said(1);
    expect(said.filter((text) => /Second\?|from bo changed nothing|Carried out/.test(text))).toHaveLength(3);
    expect((await again.task('t')).blocked).toMatchObject([{ what: 'Second?' }]);
  });

  test('a quorum counts users by their logins, each once', async () => {
    const m = await start({ mirror: { from: ['ana', 'bo', 'eve'] }, config: { users }, token: 'the-owner-token' });
    await m.run('v1', 'release', { only: Object.keys(users), quorum: 2 });
    expect(await m.comment(1, 1)).toMatch(/Only these may answer: ana-user, bo-user.*2 different people/s);
    for (const [login, command] of [
      ['ana', '/answer true'],
      ['ana', '/answer true'],
      ['eve', '/answer true'],
      ['eve', '/complete true'],
    ])
      await m.say(login, 1, command);
    await m.comment(1, 5);
    expect((await m.said(1))[1]).toMatch(/Counted `\/answer` from ana\. 1 of 2 .*awaited: bo-user/);
    await m.soon(async () => (await m.issue(1)).body).toMatch(/\*\*blocked\*\*.*1 of 2/s);
    await m.say('bo', 1, '/answer true');
    await m.soon(() => m.task('v1')).toMatchObject({ phase: 'done', result: true });
  });

  test('commands are found on any page of comments', async () => {
    const m = await start();
    await m.run('v1', 'release');
    await m.comment(1, 1);
    await m.daemon.stop();
    for (let n = 0; n < (m.host.limits ? 210 : 55); n++) await m.say('eve', 1, `Thought ${n}`);
    await m.say('ana', 1, '/answer False, not today');
    const again = await m.restart();
    await m.soon(() => again.task('v1')).toMatchObject({ phase: 'done', result: false });
  });

  test('the issue of a task that is deleted gets closed, and a new task of its id gets its own', async () => {
    const m = await start();
    await m.run('f', 'fails');
    await m.comment(1, 1);
    await m.request('DELETE', '/tasks/f');
    await m.soon(() => m.issue(1)).toMatchObject({ state: 'closed', body: expect.stringContaining('been deleted') });
    await m.run('f', 'fails');
    await m.comment(2, 1);
    expect((await m.task('f')).issues).toMatchObject([{ id: '2' }]);
  });
}
