// The soak's mixed load. It is copied into the home's tasks/ folder.
import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { task, z } from 'stepledger';

const input = z.object({ receiver: z.string() });
const linger = () => new Promise((resolve) => setTimeout(resolve, Math.random() * 20));

/** Each run of a body notes itself, so that the soak can tell if a finished step ever ran again. */
const noted = (body) => async (context) => {
  const run = `${process.pid}.${process.hrtime.bigint()}`;
  appendFileSync(join(context.home, 'runs.log'), `${JSON.stringify([context.id, context.step, run])}\n`);
  await linger();
  return { run, value: (await body(context)) ?? null };
};

function deliver({ id, step, input: { receiver }, effect }, mode, once) {
  const what = encodeURIComponent(once ?? `${id} ${step} ${mode}`);
  const look = async ({ key }) => ((await fetch(`${receiver}/seen/${key}`)).ok ? { result: true } : null);
  const send = async ({ key }) => (await fetch(`${receiver}/${mode}/${key}/${what}`, { method: 'POST' })).ok;
  return effect(mode, send, { ifUnknown: mode === 'look' ? look : mode, once });
}

const kid = task('kid', { input }).step(
  'send',
  noted((context) => deliver(context, 'resend')),
);

const mixed = task('mixed', { input })
  .step(
    'read',
    noted(async ({ readFile }) => String(await readFile('materials/note.md'))),
  )
  .each(
    'send',
    { over: () => ['ask', 'resend', 'look'], concurrency: 3 },
    noted((context) => deliver(context, context.item)),
  )
  .step(
    'big',
    noted(({ checkpoint }) => checkpoint('text', () => 'x'.repeat(70_000))),
  )
  .step(
    'nap',
    { needs: [] },
    noted(({ sleep }) => sleep('nap', '100ms')),
  )
  .step(
    'kid',
    { needs: [] },
    noted(({ child, input: given }) => child('kid', kid, given)),
  )
  .step(
    'once',
    { needs: [] },
    noted((context) => deliver(context, 'look', `once ${Math.floor(Number(context.id.slice(1)) / 5)}`)),
  )
  .step(
    'approve',
    noted(({ ask }) => ask('ok', { answer: z.boolean() })),
  )
  .step(
    'write',
    noted(({ id, results, writeFile }) => writeFile(`out/${id}/done.txt`, `${results.big.value.length}`)),
  )
  .step(
    'check',
    noted(({ id, home }) => readFileSync(join(home, `out/${id}/done.txt`), 'utf8')),
  );

const takenBack = (name) => ({
  undo: noted((context) => deliver(context, name)),
});

/** It waits for ever, so the soak cancels it. */
const order = task('order', { input })
  .step(
    'reserve',
    takenBack('look'),
    noted((context) => deliver(context, 'ask')),
  )
  .step(
    'charge',
    takenBack('ask'),
    noted((context) => deliver(context, 'resend')),
  )
  .step('ship', ({ waitFor }) => waitFor('never'));

/** Long enough to be woken from a snapshot. */
const poller = task('poller', { input }).loop('poll', { start: 0 }, async (context) => {
  const { turn, state, sleep } = context;
  if (turn % 40 === 0) await deliver(context, 'look').then(() => sleep('nap', '10ms'));
  return turn < 320 ? { again: state + turn } : { done: state + turn + context.earlier(1) };
});

export default [mixed, kid, order, poller];
