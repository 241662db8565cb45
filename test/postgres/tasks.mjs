// The task types of the daemon tests. It is copied into a home's tasks/ folder.
import { appendFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { task, z } from 'stepledger';

const note = ({ home, id }, step) => appendFileSync(join(home, 'ran.log'), `${id} ${step} ${process.ppid}\n`);
const isOpen = ({ home, id }) => existsSync(join(home, `open-${id}`));

async function gate(context) {
  note(context, 'gate');
  while (!isOpen(context)) await sleep(20, undefined, { signal: context.signal });
}

/** The receiver never merges repeats, so each one shows. */
function send({ effect, id }, name) {
  const url = `${process.env.RECEIVER}/${id}/${name}`;
  const post = async ({ key }) => (await fetch(url, { method: 'POST', headers: { key } })).text();
  return effect(name, post);
}

export default [
  task('gated')
    .step('first', (context) => context.writeFile(`out/${context.id}/a.txt`, 'a').then(() => note(context, 'first')))
    .step('gate', async (context) => {
      await gate(context);
      await send(context, 'sent');
      return process.ppid;
    }),

  task('busy').step('gate', (context) => {
    note(context, 'gate');
    // Blocks the thread as a computation would, without the heat.
    while (!isOpen(context)) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
  }),

  task('steady').loop('turn', { start: 0, max: 100_000 }, async (context) => {
    await sleep(20);
    note(context, 'turn');
    return isOpen(context) ? { done: context.state + 1 } : { again: context.state + 1 };
  }),

  task('narrow', { concurrency: 1 }).step('gate', gate),

  task('approval')
    .step('before', (context) => send(context, 'before'))
    .step('approve', ({ ask }) => ask('ok', { what: 'Go on?', answer: z.boolean() }))
    .step('after', (context) => send(context, 'after')),

  task('invoice').step('bill', ({ effect }) =>
    effect('bill', async () => (await fetch(`${process.env.RECEIVER}/bill`, { method: 'POST' })).text(), {
      once: 'invoice:2026-10',
    }),
  ),

  task('mailing').each('send', { over: () => ['a', 'b', 'c'] }, async (context) => {
    await send(context, context.item);
    await sleep(150);
  }),

  task('tick').step('send', (context) => send(context, 'tick')),
];
