// A valid value is neither refused nor altered.
import { PassThrough } from 'node:stream';
import { describe, expect, test } from 'vitest';
import { timeLeft } from '../../src/base/duration.ts';
import { roundedAt } from '../../src/base/rounded.ts';
import { flagsOf } from '../../src/cli/action-flags.ts';
import { json } from '../../src/cli/flags.ts';
import { exactInput } from '../../src/http/mcp/exact-input.ts';
import { RetryAfter, task, z } from '../../src/index.ts';
import { expectProblem, startDaemon } from '../http/daemon.js';
import { startEngine } from '../support/engine.js';
import { fakeClock } from '../support/fake-clock.js';

describe('an answer', () => {
  const tree = z.object({
    size: z.coerce.number(),
    get below() {
      return z.array(tree).optional();
    },
  });
  /** A schema, an answer that it accepts, and one that is refused at once, if any is. */
  const CASES = [
    [z.string().regex(/^(yes|no)$/i), 'YES', 1],
    [z.string().regex(/^\p{L}+$/u), '好', 1],
    [z.coerce.number(), '5'],
    [z.coerce.date().transform((date) => date.getTime()), 0],
    [z.preprocess((text) => String(text).split(','), z.array(z.string())), 'a,b'],
    [z.string().trim().max(2), ' ok ', null],
    [
      z
        .string()
        .toLowerCase()
        .pipe(z.enum(['a'])),
      'A',
      1,
    ],
    [z.number().catch(0), 'many'],
    [z.number().overwrite(Math.abs).min(1), -3],
    [z.iso.datetime({ local: true }), '2030-01-31T09:00', 'soon'],
    [z.guid(), '11111111-1111-1111-1111-111111111111', 'x'],
    [z.email(), 'a@example.com', 'a'],
    [z.url(), 'https://example.com', 'a b'],
    [z.string().endsWith('!'), 'two\nlines!', 1],
    [
      z.strictObject({ n: z.coerce.number(), on: z.boolean(), by: z.string().default('me') }),
      { n: '1', on: true },
      { n: 1 },
    ],
    [
      z.discriminatedUnion('k', [z.object({ k: z.literal('a'), n: z.coerce.number() })]),
      { k: 'a', n: '2' },
      { k: 'b' },
    ],
    [z.record(z.string(), z.string().trim().length(1)), { a: ' x ' }, { a: 1 }],
    [z.array(z.int().min(1).meta({ id: 'Count' })).max(1), [1], [1, 2]],
    [z.tuple([z.coerce.string()]).nullable(), [1], 'x'],
    [z.int().min(1), 1, 0.5],
    [tree, { size: '1', below: [{ size: '2' }] }, []],
  ];
  const type = task('asks').each('q', { over: () => [...CASES.keys()], concurrency: 50 }, ({ item, ask }) =>
    ask('q', { answer: CASES[item][0] }),
  );

  test('is accepted whenever its schema accepts it, also after a restart, and refused at once where that is sure', async () => {
    const first = await startEngine(type);
    await first.run();
    const { engine } = await first.restart();
    for (const [index, [, valid, wrong]] of CASES.entries()) {
      const answer = (value) => engine.act('t', 'answer', { step: `q[${index}]`, value });
      if (wrong !== undefined) await expect(answer(wrong), `case ${index}`).rejects.toMatchObject({ status: 400 });
      await answer(valid);
    }
    const result = CASES.map(([schema, valid]) => schema.parse(valid));
    await expect.poll(() => engine.get('t')).toMatchObject({ phase: 'done', result });
  });

  test('that only the real schema refuses gets 400, and the question stands as it was', async () => {
    const answer = z.string().regex(/^(yes|no)$/i);
    const asks = task('asks').step('q', ({ ask }) => ask('q', { answer }));
    const { run, act, engine, settled } = await startEngine(asks, { clock: fakeClock() });
    const [{ since: _since, ...question }] = (await run()).blocked;
    const refusal = await engine.act('t', 'answer', { block: 'b1', value: 'maybe' }).catch((error) => error);
    expect(refusal).toMatchObject({ status: 400, message: expect.stringMatching(/^value: .*pattern/) });
    expect(await settled()).toMatchObject({ blocked: [question] });
    expect(await act('answer', { block: 'b1', value: 'No' })).toMatchObject({ phase: 'done', result: 'No' });
  });

  test('that the step cannot judge yet is taken, and asked for again with the reason', async () => {
    const { run, act } = await startEngine(
      task('asks').step('q', ({ ask }) => ask('q', { answer: z.coerce.number() })),
    );
    await run();
    await act('pause');
    await act('answer', { value: 'five' });
    expect(await act('resume')).toMatchObject({ blocked: [{ what: expect.stringContaining('was refused') }] });
  });
});

test('a time that has passed is no error, wherever a step gives the time that is left', async () => {
  let runs = 0;
  const type = task('late')
    .step('due', ({ now }) => now() + 2000)
    .step('wait', async ({ results, sleep, now }) => {
      runs++;
      await sleep('due', results.due - now());
      for (const time of [0, -3_600_000, '-5s']) await sleep(`past ${time}`, time);
    })
    .step('others', async ({ ask, waitFor, evidence, attempt }) => {
      if (attempt === 1) throw new RetryAfter(-1);
      const past = { within: -1, otherwise: 'late' };
      return [await ask('q', past), await waitFor('e', past), evidence.fact('f', 1, { validFor: -1 })];
    });
  const { engine, pass } = await startEngine(type, { clock: fakeClock() });
  await engine.create({ type: 'late', id: 't' });
  expect(await pass(1999)).toMatchObject({ phase: 'waiting' });
  await expect.poll(() => pass(1000)).toMatchObject({ phase: 'done', result: ['late', 'late', 1] });
  expect(runs).toBe(2);
  for (const bad of [Number.NaN, Number.NEGATIVE_INFINITY, '-soon', undefined])
    expect(() => timeLeft(bad)).toThrow('not a duration');
});

describe('an integer that would be rounded', () => {
  const LONG = '9007199254740993';
  const order = `{"order":${LONG}}`;

  test('is told from numbers that come back as they were given', () => {
    const kept = [
      '9007199254740992',
      '-9007199254740991',
      '1e21',
      '1000000000000000000000',
      '0.12345678901234567890',
      '9.9999999999999992e+22',
    ];
    for (const text of [...kept, `"${LONG}"`, `["\\"", "\\\\", "${LONG}"]`])
      expect(roundedAt(text), text).toBeUndefined();
    for (const text of [LONG, `-${LONG}`, `${LONG}.0`, '9.007199254740993e15', '1152921504606846976', '1e999'])
      expect(roundedAt(`["\\\\",${text}]`), text).toBe(6);
  });

  test('is refused by name over HTTP, and in the config', async () => {
    const { post, request, run, task: read } = await startDaemon();
    await run('t', 'listener');
    expectProblem(await post('/tasks', `{"type":"greet","input":${order}}`), 400, /^input.order: /);
    expectProblem(await post('/tasks/t/events/paid', `[1,${order}]`), 400, /^1.order: /);
    const schedule = `{"cron":"@daily","task":{"type":"listener","input":${order}}}`;
    expectProblem(await request('PUT', '/schedules/s', schedule), 400, /^task.input.order: /);
    const call = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"event","arguments":{"id":"t","name":"paid","value":${order}}}}`;
    expectProblem(await post('/mcp', call), 400, /value.order: /);
    expect(await read('t')).toMatchObject({ phase: 'blocked' });
    const files = { 'stepledger.config.json': `{"schedules":{"s":${schedule}}}` };
    await expect(startDaemon({ files })).rejects.toThrow('schedules.s.task.input.order');
  });

  test('is refused in a flag, and on MCP’s standard input', async () => {
    expect(() => json(order)).toThrow(/^order: .*string/);
    expect(() =>
      flagsOf('answer')
        .find(({ long }) => long === '--value')
        .parseArg(LONG),
    ).toThrow('too large');
    const replies = [];
    const fine = '{"id":2,"method":"tools/call","params":{"text":"a\u2028b"}}\n';
    const input = new PassThrough().end(`{"id":1,"method":"tools/call","params":${order}}\n${fine}`);
    const passed = await exactInput(input, async (reply) => replies.push(reply)).toArray();
    expect(passed.join('')).toBe(fine);
    expect(replies).toMatchObject([
      { id: 1, result: { isError: true, content: [{ text: expect.stringContaining('order') }] } },
    ]);
  });
});
