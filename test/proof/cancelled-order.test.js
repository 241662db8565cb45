// An order is cancelled after each of its commits in turn, with a crash on each side of each commit from there on.
import { expect, test } from 'vitest';
import { task } from '../../src/authoring.ts';
import { realDisk } from '../../src/checkpoint/store/disk.ts';
import { Stage } from '../../src/testing/stage.ts';
import { makeHome } from '../support/home.js';

const disk = { ...realDisk, sync: async () => {}, syncFolder: async () => {} };

/** The bank ignores keys, so a repeat shows. The three charges settle an unknown outcome in the three ways. */
function orderAt(bank) {
  const find = ({ key }) => (bank.some((entry) => entry.key === key) ? { result: key } : null);
  const post = ({ effect }, name, ifUnknown, of) => {
    const send = ({ key }) => {
      if (ifUnknown !== 'resend' || !find({ key })) bank.push({ key, of });
      return key;
    };
    return effect(name, send, { ifUnknown });
  };
  return Object.entries({ deposit: 'resend', goods: find, postage: 'ask' })
    .reduce(
      (order, [name, ifUnknown]) =>
        order.step(name, { undo: (step) => post(step, 'refund', ifUnknown, step.effects.charge) }, (step) =>
          post(step, 'charge', ifUnknown),
        ),
      task('order'),
    )
    .step('ship', ({ waitFor }) => waitFor('picked'));
}

async function run(cancelAfter, crashAt) {
  const bank = [];
  const seen = { points: 0, crashed: false, cancelledAt: undefined };
  let cancelling;
  // After a crash it is sent again, and may have been stored already.
  const cancel = () =>
    stage.call((engine) => engine.act('test', 'cancel', {})).catch((error) => expect(error.status).toBe(409));
  function onWrite({ commit }, moment) {
    if (commit.records.some(({ t }) => t === 'control')) seen.cancelledAt = commit.seq;
    if (seen.cancelledAt && ++seen.points === crashAt) {
      seen.crashed = true;
      stage.crash();
    }
    if (moment === 'after' && commit.seq === cancelAfter) cancelling ??= cancel();
  }
  const stage = new Stage(orderAt(bank), {}, { home: makeHome().dir, disk: () => disk, onWrite });
  try {
    await stage.create();
    await stage.settle();
    if (!cancelling) return undefined;
    await cancelling;
    return { ...seen, bank, phase: (await stage.finish()).phase };
  } finally {
    await stage.close();
  }
}

test('every charge of a cancelled order is refunded exactly once', { timeout: 600_000 }, async () => {
  const charged = new Set();
  const places = new Set();
  for (let after = 1, more = true; more; after++) {
    for (let point = 1; ; point++) {
      const ended = await run(after, point);
      more = ended !== undefined;
      if (!ended) break;
      const charges = ended.bank.filter(({ of }) => of === undefined).map(({ key }) => key);
      const refunded = ended.bank.flatMap(({ of }) => of ?? []);
      const when = `cancelled after commit ${after}, crash ${point}`;
      expect([ended.phase, refunded], when).toEqual(['cancelled', [...new Set(charges)].reverse()]);
      expect(charges, when).toHaveLength(refunded.length);
      charged.add(charges.length);
      places.add(ended.cancelledAt);
      if (!ended.crashed) break;
    }
  }
  expect([...charged].sort()).toEqual([0, 1, 2, 3]);
  expect(places.size).toBeGreaterThan(8);
});
