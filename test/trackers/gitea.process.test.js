import { beforeAll, describe, expect, test } from 'vitest';
import { lacksGitea, startGitea } from '../support/gitea.js';
import { makeHome } from '../support/home.js';
import { cli, serve } from '../support/process.js';
import { mirrorsTasks } from './conformance.js';
import { survivesKills } from './kills.js';
import { peopleAt, startMirror } from './rig.js';

describe.skipIf(lacksGitea())('on a real Gitea', () => {
  let gitea;
  beforeAll(async () => {
    gitea = await startGitea();
    return gitea.remove;
  });
  const open = async () => ({ host: gitea, config: await gitea.repository() });

  mirrorsTasks(open);

  test('with kill -9 around every request there is one issue, one question and one answer', {
    timeout: 400_000,
  }, async () => {
    await survivesKills(await open(), { daemons: 1, fates: ['lost', 'arrives'] });
  });

  test("a mention in a task's text notifies nobody, as one in a person's comment does", async () => {
    const m = await startMirror(open);
    const what = '@bo (@bo) &#64;bo <b>@bo</b> \\@bo `@bo` **@bo** [@bo](x) _@bo_';
    await m.post('/tasks', { type: 'release', goal: what, input: { what, who: '@bo' } });
    await m.comment(1, 1);
    await m.say('ana', 1, '@eve');
    const { repository } = await m.issue(1);
    const unread = (login) => gitea.as(login, 'GET', `/repos/${repository.full_name}/notifications`);
    await expect.poll(() => unread('eve')).toHaveLength(1);
    expect(await unread('bo')).toEqual([]);
  });

  test('doctor tries the token and the repository, and makes nothing', async () => {
    const good = { ...(await gitea.repository()), mirror: { from: ['ana'] } };
    const reader = await gitea.token('bot', ['read:issue']);
    const trackers = {
      good,
      reads: { ...good, token: reader, mirror: undefined },
      mute: { ...good, mirror: {} },
      weak: { ...good, token: reader },
      wrong: { ...good, token: 'a-wrong-token' },
      missing: { ...good, repo: 'bot/nothing' },
    };
    const { code, stdout } = await cli(makeHome({ 'stepledger.config.json': { trackers } }), ['doctor', '--json']);
    const found = JSON.parse(stdout).checks.filter(({ check }) => check === 'trackers');
    expect(found.map(({ level, what }) => `${level} ${what}`)).toEqual(
      [
        /^ok "good".*read and written/,
        /^ok "reads"/,
        /^ok "mute"/,
        /^notice Nobody can answer/,
        /^problem .*"weak" refused the token \(403\).*write:issue/,
        /^problem .*"wrong" refused the token \(401\)/,
        /^problem .*"missing" has no repository bot\/nothing/,
      ].map((pattern) => expect.stringMatching(pattern)),
    );
    expect(code).toBe(1);
    for (const { token } of Object.values(trackers)) expect(stdout).not.toContain(token);
    expect(await peopleAt(gitea, good.repo).issues()).toEqual([]);
  });

  test("Gitea's own signed webhook starts a task, which gets an issue that `status` links to", async () => {
    const { config } = await open();
    const hook = {
      verify: 'github',
      secret: 'a-secret-for-pushes',
      match: { ref: 'refs/heads/main' },
      task: { type: 'ci' },
    };
    const home = makeHome({
      'stepledger.config.json': { hooks: { push: hook }, trackers: { work: { ...config, mirror: {} } } },
      'tasks/ci.yaml': 'input: { after: {} }\nsteps:\n  - name: show\n    run: echo "$INPUT_AFTER"\n',
    });
    const daemon = await serve(home);
    const settings = { url: `${daemon.url}/hooks/push`, content_type: 'json', secret: hook.secret };
    const post = (path, body) => gitea.as('bot', 'POST', `/repos/${config.repo}${path}`, body);
    await post('/hooks', { type: 'gitea', active: true, events: ['push'], config: settings });
    const { commit } = await post('/contents/a.txt', { content: btoa('a'), branch: 'main' });
    const tasks = async () => (await daemon.get('/tasks')).body.tasks;
    await expect.poll(tasks).toHaveLength(1);
    const [{ id }] = await tasks();
    const { issues } = await daemon.until(id, { result: commit.sha, issues: [{ id: '1' }] });
    expect((await cli(home, ['status', id])).stdout).toContain(issues[0].url);
  });
});
