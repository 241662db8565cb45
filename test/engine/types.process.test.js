import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { makeHome } from '../support/home.js';

const root = fileURLToPath(new URL('../..', import.meta.url));

test('types flow through the chain, and a misspelt need or an undeclared read does not compile', () => {
  // The compiler reports an expect-error line that has no error, so each check can fail both ways.
  const home = makeHome({
    'package.json': { type: 'module' },
    'tsconfig.json': {
      compilerOptions: {
        strict: true,
        noEmit: true,
        module: 'NodeNext',
        skipLibCheck: true,
        types: ['node'],
        typeRoots: [`${root}node_modules/@types`],
      },
    },
    'digest.ts': `
      import { connect, task, z } from ${JSON.stringify(`${root}dist/index.js`)};
      const digest = task('digest', { input: z.object({ folder: z.string() }), goal: ({ folder }) => folder.trim() })
        .step('files', ({ input, evidence }) => evidence.folder(input.folder))
        .each('read', { over: 'files', concurrency: 4 }, async ({ item, readFile }) => (await readFile(item)).length)
        .loop('draft', { start: '', max: 5 }, async ({ state, results }) =>
          results.read.length > state.length ? { done: state.trim() } : { again: state + '.' })
        .step('when', { summary: () => 'now' }, async ({ input }) => ({ at: new Date(), of: input.folder }))
        .step('approve', { needs: ['draft'] }, ({ results, ask }) =>
          ask('ok', { who: 'editor', what: results.draft, within: '2d', answer: z.boolean() }))
        .step('publish', async ({ results, effect }) => {
          const checked: [string, boolean, number[], string] = [results.draft, results.approve, results.read, results.when.at];
          return results.approve ? effect('post', ({ key }) => key + checked, { ifUnknown: 'resend' }) : null;
        });
      const order = task('order', { input: z.object({ cents: z.number() }) })
        .step('list', () => ['a'])
        .each('all', { over: 'list', undo: ({ item, input }) => item?.repeat(input.cents) }, ({ item }) => item.length)
        .each('some', { over: 'list', tolerate: '5%', limit: 'api' }, ({ item }) => item.length)
        .step('paid', { undo: ({ results, effects }) => [results.all[0]?.toFixed(), effects.pay] }, async ({ waitFor }) =>
          (await waitFor(['paid', 'refused'])).event)
        .finally('tell', ({ outcome, results }) => outcome === 'done' && results.paid?.length);
      const paid: 'paid' | 'refused' = await (await connect('http://a').start(order, { cents: 1 })).result();
      order.step('x', ({ results }) => results.all.map((size) => size.toFixed()));
      // @ts-expect-error a tolerated item is null
      order.step('x', ({ results }) => results.some.map((size) => size.toFixed()));
      // @ts-expect-error a step may not have finished
      order.finally('x', ({ results }) => results.list.length);
      // @ts-expect-error the wrong input
      connect('http://a').start(order, { cents: '1' });
      // @ts-expect-error a misspelt need
      digest.step('x', { needs: ['drfat'] }, () => 1);
      // @ts-expect-error an undeclared read
      digest.step('x', { needs: ['draft'] }, ({ results }) => results.read);
      // @ts-expect-error not a list
      digest.each('x', { over: 'draft' }, () => 1);
      // @ts-expect-error no such input
      digest.step('x', ({ input }) => input.nope);
      // @ts-expect-error a Date comes back as text
      digest.step('x', ({ results }) => results.when.at.getTime());
    `,
  });
  const { stdout, status } = spawnSync(process.execPath, [`${root}node_modules/typescript/bin/tsc`, '-p', home.dir], {
    encoding: 'utf8',
  });
  expect([stdout, status]).toEqual(['', 0]);
});
