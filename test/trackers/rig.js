// A daemon that mirrors its tasks, and the people who look at the tracker.
import { expect } from 'vitest';
import { Fatal, task, z } from '../../src/index.ts';
import { startDaemon } from '../http/daemon.js';
import { fakeClock } from '../support/fake-clock.js';

const free = z.looseObject({});
const TYPES = [
  task('quick', { input: free }).step('only', () => 1),
  task('release', { input: free })
    .step('build', { summary: () => 'Built 3 files' }, () => 3)
    .step('approve', ({ ask, input }) => ask('ok', { who: 'editor', what: 'Ship it?', answer: z.boolean(), ...input }))
    .step('ship', ({ results }) => results.approve),
  task('twice')
    .step('first', ({ ask }) => ask('a', { what: 'First?', answer: z.boolean() }))
    .step('second', ({ ask }) => ask('b', { what: 'Second?', answer: z.boolean() })),
  task('both')
    .step('left', { needs: [] }, ({ ask }) => ask('l', { what: 'Left?', answer: z.string() }))
    .step('right', { needs: [] }, ({ ask }) => ask('r', { what: 'Right?', answer: z.object({ n: z.number() }) }))
    .step('sum', { needs: ['left', 'right'] }, ({ results }) => [results.left, results.right]),
  task('draft')
    .step('read', async ({ readFile }) => String(await readFile('materials/draft.md')))
    .step('approve', ({ ask }) => ask('ok', { what: 'Publish the draft?', answer: z.boolean() })),
  task('fails', { input: free }).step('break', ({ input }) => Promise.reject(new Fatal(input.why ?? 'Out of paper'))),
  task('pays')
    .step('charge', { retries: 0 }, ({ effect }) => effect('card', () => Promise.reject(new Error('Timed out'))))
    .step('hear', ({ waitFor }) => waitFor('paid')),
];

/** What people see and do in the repository. `host.as` makes a request under a login. */
export function peopleAt(host, repo) {
  const as = (login, method, path, data) => host.as(login, method, `/repos/${repo}/issues${path}`, data);
  const comments = (number) => as('ana', 'GET', `/${number}/comments?per_page=100`);
  return {
    as,
    issues: async () => (await as('ana', 'GET', '?state=all&per_page=100')).sort((a, b) => a.number - b.number),
    issue: (number) => as('ana', 'GET', `/${number}`),
    say: (login, number, body) => as(login, 'POST', `/${number}/comments`, { body }),
    /** The daemon's comments. */
    said: async (number) => (await comments(number)).filter(({ user }) => user.login === 'bot').map(({ body }) => body),
  };
}

/** `open(clock)` gives `{ host, config }`. The clock stands still, but for `soon`, which moves it while it waits. */
export async function startMirror(
  open,
  { mirror, config: more, tasks = [], clock = fakeClock(new Date().toISOString()), ...options } = {},
) {
  const { host, config } = await open(clock);
  const settings = (change) => ({
    trackers: { work: { ...config, mirror: change && { from: ['Ana', 'bo'], every: '1s', ...change } } },
    ...more,
  });
  const files = { 'stepledger.config.json': settings(mirror === null ? undefined : { ...mirror }), ...options.files };
  const boot = (given) => startDaemon({ ...options, ...given, clock, tasks: [...TYPES, ...tasks] });
  const api = await boot({ files });
  const people = peopleAt(host, config.repo);
  const soon = (look, step = 500, timeout = 30_000) =>
    expect.poll(
      () => {
        clock.advance?.(step);
        return look();
      },
      { timeout },
    );
  return {
    ...api,
    ...people,
    host,
    clock,
    soon,
    restart: () => boot({ home: api.home }),
    async reload(change) {
      api.home.write('stepledger.config.json', settings(change));
      expect((await api.post('/reload')).status).toBe(200);
    },
    /** Waits for the daemon's `count`th comment on the issue, and returns it. */
    async comment(number, count) {
      await soon(() => people.said(number).catch(() => [])).toHaveLength(count);
      return (await people.said(number)).at(-1);
    },
  };
}
