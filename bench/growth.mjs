// Each job at its usual size and at ten times that. A ratio of 10 is growth in step with the job; up to 12 passes.
import { get } from 'node:http';
import { setTimeout as pause } from 'node:timers/promises';
import { inParallel, timed, withDaemon, withHome } from './rig/daemon.mjs';
import { atMost, row } from './rig/rows.mjs';
import { TYPES } from './rig/types.mjs';

const fresh = (files, use) => withHome({ ...TYPES, ...files }, (home) => withDaemon(home, use));

const longTask = (steps) =>
  fresh({}, async (daemon) => ({
    seconds: await timed(() => daemon.run({ type: 'count', input: { steps } })),
    memory: daemon.megabytes(),
  }));

function revalidation(count) {
  const files = Object.fromEntries(
    Array.from({ length: count }, (_, at) => [`materials/${at}.md`, `${at} `.repeat(200)]),
  );
  return fresh(files, async (daemon) => {
    const { id } = await daemon.run({ type: 'evidence' });
    return { seconds: await timed(() => daemon.post(`/tasks/${id}/refresh`)), memory: daemon.megabytes() };
  });
}

/** The time from an answer until every open stream has told of the task's end. */
const streams = (count) =>
  fresh({}, async (daemon) => {
    const { id } = await daemon.run({ type: 'waits' }, 'blocked');
    const url = `${await daemon.serving}/tasks/${id}/stream`;
    const replies = [];
    await inParallel(count, 50, async () =>
      replies.push(await new Promise((opened, failed) => get(url, { agent: false }, opened).on('error', failed))),
    );
    const told = replies.map(
      (reply) =>
        new Promise((resolve) =>
          reply.on('error', () => {}).on('data', (data) => /"phase":"done"/.test(data) && resolve()),
        ),
    );
    await pause(500);
    const memory = daemon.megabytes();
    return {
      seconds: await timed(() => daemon.post(`/tasks/${id}/answer`, { value: 1 }).then(() => Promise.all(told))),
      memory,
    };
  });

/** Input past each limit must be refused, and cost little. */
const refusals = () =>
  fresh({}, async (daemon) => {
    const refused = (body) =>
      daemon.post('/tasks', body).then(
        () => Promise.reject(new Error('It was accepted')),
        () => {},
      );
    const tooMany = async () => {
      const { error } = await daemon.run({ type: 'count', input: { steps: 1_000_001 } }, 'failed');
      if (!error.message.includes('million')) throw new Error(error.message);
    };
    const deep = JSON.parse(`${'['.repeat(1000)}${']'.repeat(1000)}`);
    return [
      atMost(
        'Refusing a body of 50 MiB',
        await timed(() => refused({ type: 'waits', input: { text: 'x'.repeat(50 << 20) } })),
        's',
        1,
      ),
      atMost('Refusing a body of 1,000 levels', await timed(() => refused({ type: 'waits', input: { deep } })), 's', 1),
      atMost('Refusing a million and one steps', await timed(tooMany), 's', 2),
      atMost('  memory afterwards', daemon.megabytes(), 'MB', 300),
    ];
  });

export default async () => {
  const jobs = [
    ['A task of 100,000 steps', longTask, 100_000],
    ['Revalidating 10,000 files', revalidation, 10_000],
    ['Telling 1,000 open streams', streams, 1000],
  ];
  const rows = [];
  for (const [name, job, size] of jobs) {
    const usual = await job(size / 10);
    const large = await job(size);
    rows.push(
      row(name, large.seconds, 's'),
      atMost('  time, against a tenth of the size', large.seconds / usual.seconds, 'x', 12),
      row('  memory', large.memory, 'MB'),
      atMost('  memory, against a tenth of the size', large.memory / usual.memory, 'x', 12),
    );
  }
  return [...rows, ...(await refusals())];
};
