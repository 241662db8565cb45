// Task types for the tests of one task's view. This file is copied into each home.
import { appendFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { Fatal, task, z } from 'stepledger';

const upTo = (count) => () => Array.from({ length: count }, (_, number) => number);
const note = (home, text) => appendFileSync(join(home, 'world.txt'), `${text}\n`);

async function untilThere(home, name) {
  while (!existsSync(join(home, name))) await delay(20);
}

function parseInvoice(number) {
  throw new Fatal(`Invoice ${number} has no total`, { cause: new Error('Unexpected end of the file') });
}

const invoice = ({ item, home }) => (item % 4 === 1 && !existsSync(join(home, 'mended')) ? parseInvoice(item) : item);
const booking = (name) => [
  name,
  { undo: ({ home }) => untilThere(home, `may-undo-${name}`).then(() => note(home, `undo ${name}`)) },
  ({ home, input }) => note(home, `${name} ${input.city}`),
];

export default [
  task('flood')
    .step('count', ({ exec }) => exec('seq', ['-f', 'line %.0f of the flood', '100000']).then(() => null))
    .step('after', ({ log }) => log.info('All counted')),
  task('chatty')
    .step('fetch', ({ log }) => log.info('Fetched <b>12</b> orders'))
    .step('load', async ({ home }) => {
      console.log('\x1b[32mConnected\x1b[0m');
      await untilThere(home, 'go');
      console.error('The table is locked');
      return existsSync(join(home, 'mended')) ? console.log('Loaded') : parseInvoice(7);
    }),
  task('invoices').each('parse', { over: upTo(24), key: String, concurrency: 24 }, invoice),
  task('lenient').each('parse', { over: upTo(8), key: String, tolerate: 2 }, invoice),
  task('thousands').each(
    'row',
    { over: upTo(3000), key: String, concurrency: 100, tolerate: 1, summary: (number) => `Order ${number + 50_000}` },
    ({ item }) => (item === 2345 ? parseInvoice(item) : item),
  ),
  task('family', { input: z.object({ depth: z.int() }) }).step('wait', ({ input: { depth }, child }) =>
    depth > 0 ? child('next', 'family', { depth: depth - 1 }) : child('next', 'sign-off', {}),
  ),
  task('sign-off').step('approve', ({ ask }) => ask('ok', { what: 'Ship it?', answer: z.boolean() })),
  task('board').step('approve', ({ ask }) =>
    ask('ok', { what: 'Raise the budget?', answer: z.boolean(), only: ['ana', 'bo', 'cy'], quorum: 2 }),
  ),
  task('refund').step('pay', ({ effect }) =>
    effect('refund', () => Promise.reject(new Error('The line went dead')), {
      payload: { order: 'A-17', cents: 4200 },
    }),
  ),
  task('trip', { input: z.object({ city: z.string() }) })
    .step(...booking('flight'))
    .step(...booking('hotel'))
    .step('confirm', ({ ask }) => ask('ok', { what: 'Keep the trip?', answer: z.boolean() })),
  task('limited').step('call', { limit: 'vendor' }, ({ home }) => untilThere(home, 'go')),
  task('spins').step('crunch', ({ home }) => {
    while (!existsSync(join(home, 'go')));
  }),
];
