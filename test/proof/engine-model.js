// Random graphs of steps, put through edits, people's actions, new code and crashes, beside a model that has never heard of any crash.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { CRASHES, Machine } from './simulated-disk.js';
import { patiently, simulatedStage } from './simulated-stage.js';

const FILES = 3;
/** Enough for a loop to get a snapshot, and to be woken from it. */
const TURNS = 220;
const file = fc.nat(FILES - 1);
const step = fc.record({
  /** Which earlier steps it needs, as bits. */
  needs: fc.nat(63),
  reads: fc.option(file, { nil: undefined, freq: 2 }),
  /** A small modulus makes different inputs yield the same result, which must leave dependents standing. */
  modulus: fc.constantFrom(1, 2, 1009),
  does: fc.constantFrom('nothing', 'send', 'ask', 'write', 'sleep', 'fail first', 'tolerate', 'send', 'loop'),
});
const round = fc.record({
  edits: fc.array(fc.tuple(file, fc.nat(3)), { maxLength: 2 }),
  action: fc.oneof(
    fc.constant(['refresh']),
    fc.tuple(fc.constant('redo'), fc.nat(5)),
    // New code has one more step, and perhaps a new version.
    fc.tuple(fc.constant('release'), step, fc.boolean()),
  ),
});
const fault = fc.record({ at: fc.integer({ min: 1, max: 120 }), kind: fc.constantFrom(...CRASHES, 'EIO+kill') });

export const stories = fc.record({
  steps: fc.array(step, { minLength: 1, maxLength: 6 }),
  rounds: fc.array(round, { maxLength: 4 }),
  /** A fork from that step, or a cancel with a crash at that write of the undoing. */
  ending: fc.option(fc.tuple(fc.constantFrom('fork', 'cancel'), fc.nat(7))),
  faults: fc.array(fault, { maxLength: 4 }),
  /** The writes after which a person pauses the task, and later resumes it. */
  pauses: fc.array(fc.nat(30), { maxLength: 2 }),
  seed: fc.nat(),
});

const needsOf = ({ needs }, index) => [0, 1, 2, 3, 4, 5].filter((other) => other < index && needs & (1 << other));
const resultOf = ({ modulus }, inputs) => inputs.reduce((sum, input) => (sum * 31 + input + 1) % modulus, 0);

/** What the promises say must happen: how often each step finishes, with what result, and what it sends. */
class Model {
  files = Array(FILES).fill(0);

  steps = [];

  add(given) {
    this.steps.push({ ...given, needs: needsOf(given, this.steps.length), finished: 0, sent: [] });
  }

  /** The steps that a fork runs anew. Their effects happen again. */
  fork(from) {
    const anew = new Set([from]);
    for (const [index, one] of this.steps.entries()) {
      if (one.needs.some((need) => anew.has(need))) anew.add(index);
      if (anew.has(index) && one.does === 'send') one.sent.push(one.value);
    }
    return anew;
  }

  run(redo) {
    const changed = new Set();
    for (const [index, one] of this.steps.entries()) {
      const read = this.files[one.reads];
      const stale = one.finished === 0 || index === redo || read !== one.read;
      if (!stale && !one.needs.some((need) => changed.has(need))) continue;
      const value = resultOf(one, [...one.needs.map((need) => this.steps[need].value), read ?? 0]);
      // Evidence is part of what a step yields, so new evidence is news even with the old result.
      if (value !== one.value || read !== one.read) changed.add(index);
      if (one.does === 'send' && value !== one.value) one.sent.push(value);
      Object.assign(one, { value, read, finished: one.finished + 1 });
    }
  }
}

/** A step that tolerates has two items, of which one always fails. A loop does its work in its last turn. */
const nameOf = (steps, index) => `s${index}${{ tolerate: '[good]', loop: `#${TURNS}` }[steps[index].does] ?? ''}`;

const turnsOf = (body) => async (context) => {
  const { turn, state, earlier, sleep } = context;
  assert.equal(state, turn - 1);
  if (turn > 200 && turn % 10 === 0) await sleep('nap', '1h');
  return turn < TURNS ? { again: turn } : { done: (await body(context)) * earlier(1) };
};

function typeOf({ task, Fatal }, { steps, version, held }, { sent, undone, failed }) {
  const type = steps.reduce(
    (chain, one, index) => {
      const needs = one.needs.map((need) => `s${need}`);
      const body = async ({ item, results, readFile, writeFile, effect, ask, sleep }) => {
        if (item === 'bad') throw new Fatal('Never');
        const read = one.reads === undefined ? 0 : Number(await readFile(`materials/${one.reads}`));
        const value = resultOf(one, [...needs.map((need) => [results[need]].flat()[0]), read]);
        if (one.does === 'send') await effect('send', () => sent[index].push(value), { payload: value });
        if (one.does === 'write') await writeFile(`out/${index}`, String(value));
        if (one.does === 'sleep') await sleep('nap', '1h');
        if (one.does === 'fail first' && failed.size < failed.add(index).size) throw new Fatal('Not this time');
        return one.does === 'ask' ? ask('echo', { what: String(value) }) : value;
      };
      const undo = one.does === 'send' ? ({ effect }) => effect('unsend', () => undone.push(index)) : undefined;
      if (one.does === 'loop') return chain.loop(`s${index}`, { needs, start: 0 }, turnsOf(body));
      return one.does === 'tolerate'
        ? chain.each(`s${index}`, { needs, over: () => ['good', 'bad'], tolerate: 1 }, body)
        : chain.step(`s${index}`, { needs, undo }, body);
    },
    task('random', { version }),
  );
  return held ? type.step('hold', ({ waitFor }) => waitFor('never')) : type;
}

/** Throws if the engine and the model part ways. `product` has what src/index.ts exports, and `Stage`. */
export async function tell(product, { steps: given, rounds, ending, faults, pauses, seed }) {
  const machine = new Machine(seed);
  const model = new Model();
  for (const one of given) model.add(one);
  const { steps } = model;
  const code = { steps, version: 1, held: false };
  const world = { sent: Array.from({ length: 10 }, () => []), undone: [], failed: new Set() };
  const stretch = given.some(({ does }) => does === 'loop') ? 7 : 1;
  const faultsLeft = faults.map(({ at, kind }) => ({ at: at * stretch, kind }));
  const actions = [];
  let [writes, crashAt, stage] = [0, undefined, undefined];
  const onWrite = (_write, moment) => {
    if (crashAt !== undefined && crashAt-- === 0) stage.crash();
    if (moment !== 'after' || code.held || stage.id !== 'test' || !pauses.includes(writes++)) return;
    // It is refused if the task has just ended, and lost if the engine crashes first.
    actions.push(stage.call((engine) => engine.act('test', 'pause', {})).catch(refused));
  };
  const refused = (error) => assert.equal(error.status, 409, error);

  /** Starts the engine on the code as it now is. */
  async function release(id = 'test') {
    await stage?.close();
    const options = { id, now: stage?.clock.now(), answers: { echo: (block) => Number(block.what) } };
    const type = typeOf(product, code, world);
    ({ stage } = simulatedStage(product.Stage, machine, type, options, { faults: faultsLeft, onWrite }));
  }

  /** As a careful person would: after a crash, they look in the history before they repeat what does harm twice. */
  let notes = 0;
  function act(action, body = {}) {
    const note = `note ${++notes}`;
    return stage.call(async (engine) => {
      const { history } = await engine.history(stage.id, { limit: 10_000 });
      if (action === 'refresh' || !history.some((entry) => entry.note === note))
        await engine.act(stage.id, action, { ...body, note });
    });
  }

  async function helpAlong() {
    await stage.finish();
    await Promise.all(actions.splice(0));
    const now = await stage.settle();
    const blockFor = (why) => now.blocked.find(({ reason }) => reason === why);
    if (now.phase === 'paused' || blockFor('code-changed')) await act('resume');
    else if (blockFor('effect-outdated'))
      await act('resolve', { block: blockFor('effect-outdated').id, happened: false });
    else if (now.error) await act('retry');
    return now;
  }

  /** Returns the steps that the task has finished, in order, and not those that a fork has copied. */
  async function reach(wanted) {
    const { phase, blocked, error } = await patiently(helpAlong, (now) => now.phase === wanted && actions.length === 0);
    assert.deepEqual({ phase, blocked, error }, { phase: wanted, blocked: [], error: undefined });
    assert.deepEqual(
      world.sent.slice(0, steps.length),
      steps.map(({ sent }) => sent),
    );
    const lines = machine.text(`state/${stage.id}/journal.jsonl`).trim().split('\n');
    const records = lines.flatMap((line) => JSON.parse(line).records);
    return records.slice(records.findIndex(({ t }) => t === 'forked') + 1).filter(({ t }) => t === 'done');
  }

  async function compare(anew) {
    const done = await reach('done');
    const found = steps.map(({ does, value }, index) => {
      const finishes = done.filter(({ step: name }) => name === nameOf(steps, index));
      if (does === 'write') assert.equal(machine.text(`out/${index}`), String(value));
      const result = finishes.at(-1)?.result;
      return { value: result?.done ?? result ?? (anew && value), finished: finishes.length };
    });
    assert.deepEqual(
      found,
      steps.map(({ value, finished }, index) => ({ value, finished: anew ? Number(anew.has(index)) : finished })),
    );
    const { counts } = await stage.settle();
    assert.equal(counts.tolerated ?? 0, steps.filter(({ does }) => does === 'tolerate').length);
  }

  async function fork(from) {
    await release('fork');
    await stage.call((engine) => engine.fork('test', { step: `s${from}`, id: 'fork' }));
    await compare(model.fork(from));
  }

  /** A last step that waits makes it a task that can be cancelled. */
  async function cancel(write) {
    code.held = true;
    await release();
    await act('refresh');
    await patiently(helpAlong, ({ blocked }) => blocked[0]?.step === 'hold');
    crashAt = write;
    await act('cancel');
    const done = (await reach('cancelled')).map(({ step: name }) => name);
    const senders = [...steps.keys()].filter((index) => steps[index].does === 'send');
    const lastFirst = senders.sort((a, b) => done.lastIndexOf(`s${b}`) - done.lastIndexOf(`s${a}`));
    assert.deepEqual(world.undone, lastFirst, `undone: [${world.undone}], and not [${lastFirst}]`);
  }

  try {
    for (const index of model.files.keys()) machine.edit(`materials/${index}`, '0');
    await release();
    await stage.create();
    model.run();
    await compare();
    for (const {
      edits,
      action: [action, target, newVersion],
    } of rounds) {
      for (const [index, value] of edits) {
        model.files[index] = value;
        machine.edit(`materials/${index}`, String(value));
      }
      const redo = action === 'redo' ? target % steps.length : undefined;
      if (action === 'release') {
        model.add(target);
        code.version += Number(newVersion);
        await release();
      }
      if (action === 'redo') await act('redo', { step: nameOf(steps, redo) });
      // Sent again after a crash, it finds the task blocked by the new version.
      else await act('refresh').catch((error) => (newVersion ? refused(error) : Promise.reject(error)));
      model.run(redo);
      await compare();
    }
    if (ending?.[0] === 'fork') await fork(ending[1] % steps.length);
    if (ending?.[0] === 'cancel') await cancel(ending[1]);
  } finally {
    await stage.close();
  }
}
