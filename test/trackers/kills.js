// One task's life in a tracker, while a proxy in between kills the daemon that sends each new request.
import { expect, onTestFinished } from 'vitest';
import { makeHome } from '../support/home.js';
import { serve } from '../support/process.js';
import { startReceiver } from '../support/receiver.js';
import { peopleAt } from './rig.js';

const TASK = `import { task, z } from 'stepledger';
  export default task('release').step('approve', ({ ask }) => ask('ok', { what: 'Ship it?', answer: z.boolean() }));`;
/** Long enough for the next daemon to look before the request is there. */
const LATE = 4000;

/** `fates`: what becomes of the tries of each write as its sender dies. A read changes nothing, so one death covers it. */
export async function survivesKills({ host, config }, { daemons: count, fates, env }) {
  const [daemons, killed, tries] = [[], [], new Map()];
  let writes = 0;
  let over = false;
  onTestFinished(() => {
    over = true;
  });
  const start = (n) => {
    const before = daemons[n];
    const ended = before?.then((daemon) => daemon.kill());
    daemons[n] = Promise.resolve(ended).then(
      () => over || serve(home, { args: ['--lease', '3s'], env: { ...env, N: n } }),
    );
    return ended;
  };

  const proxy = await startReceiver(async ({ method, url, headers, body }, response) => {
    async function forward() {
      const sent = { authorization: `token ${config.token}`, 'content-type': 'application/json' };
      const reply = await fetch(config.url + url, { method, headers: sent, body: body || undefined });
      if (method !== 'GET') writes++;
      return { status: reply.status, text: await reply.text() };
    }
    const request = `${method} ${url.replace(/\?.*/, '')} ${method === 'GET' ? writes : body.replace(/<!--.*?-->/, '')}`;
    const before = tries.get(request) ?? 0;
    tries.set(request, before + 1);
    const fate = (method === 'GET' ? (count === 1 ? ['arrives'] : []) : fates)[before];
    const late = fate === 'arrives' && method === 'POST' && url.endsWith('/issues');
    const reply = fate !== 'lost' && !late && (await forward());
    if (!fate) return response.writeHead(reply.status, { 'content-type': 'application/json' }).end(reply.text);
    killed.push(`${fate} ${method}`);
    if (late) setTimeout(forward, LATE);
    await start(Number(headers.authorization.at(-1)));
  });
  // biome-ignore lint/suspicious/noTemplateCurlyInString: the config fills it in
  const work = { ...config, url: proxy.url, token: 'daemon-${N}', mirror: { from: ['ana'], every: '1s' } };
  const home = makeHome({ 'tasks/release.mjs': TASK, 'stepledger.config.json': { trackers: { work } } });
  for (let n = 0; n < count; n++) start(n);
  await Promise.all(daemons);

  const { issues, say, said } = peopleAt(host, config.repo);
  const soon = (look) => expect.poll(look, { timeout: 150_000, interval: 250 });
  const ask = async (path, body) => (await daemons.at(-1)).request(body ? 'POST' : 'GET', path, body);
  await soon(async () => (await ask('/tasks', { type: 'release', id: 'v1' })).status).toBeLessThan(300);
  await soon(() => said(1)).toHaveLength(1);
  await say('ana', 1, '/answer true');
  await soon(issues).toMatchObject([{ state: 'closed' }]);
  // Commands are taken in order, so once this one has its reply, nothing from before is left to be sent again.
  await say('ana', 1, '/hello');
  await soon(async () => (await said(1)).at(-1)).toContain('/hello');

  expect(await issues()).toHaveLength(1);
  expect(await said(1)).toEqual([/Ship it\?/, /Carried out/, /hello/].map((text) => expect.stringMatching(text)));
  const actions = async () => (await ask('/tasks/v1/history')).body.history.filter(({ action }) => action);
  await soon(actions).toMatchObject([{ action: 'answer', by: 'ana' }]);
  for (const fate of fates) {
    expect(killed.filter((each) => each === `${fate} POST`).length).toBeGreaterThanOrEqual(3);
    expect(killed).toContain(`${fate} PATCH`);
  }
  over = true;
  await Promise.allSettled(daemons);
}
