// What every Store must do.
import { describe, expect, onTestFinished, test } from 'vitest';
import { makeHome } from '../support/home.js';
import { add, addWithSteps, afterStep, claim, done, due, first, headOf, idsOf, snapshot, T0, time } from './samples.js';

const heldIds = (holds) => holds.map((hold) => hold.id);
const block = {
  id: 'b1',
  step: 's',
  reason: 'question',
  who: 'w',
  what: 'x',
  since: time(0),
  until: time(9),
  how: 'h',
};

/**
 * `open({ home, daemonId })` opens the store of that home (a path): empty for a new home, and with the same data when
 * it is called again for it. The suite closes what it opens. `shared` says that several daemons may use one store.
 */
export function storeConformance(name, open, { shared = false } = {}) {
  async function setUp() {
    const home = makeHome();
    let opened = 0;
    const another = async () => {
      const store = await open({ home: home.dir, daemonId: `daemon-${++opened}` });
      const close = store.close.bind(store);
      let closing;
      store.close = () => (closing ??= close());
      onTestFinished(() => store.close());
      return store;
    };
    const store = await another();
    return { home, store, another, reopen: () => store.close().then(another) };
  }

  describe(`${name}: journals`, () => {
    test('a scan can begin at any commit of a long journal, held or not', async () => {
      const { store, reopen } = await setUp();
      await add(store, 'a');
      const hold = await store.hold('a');
      for (let seq = 2; seq <= 60; seq++)
        await hold.save(done(seq, 'x'.repeat(seq === 57 ? 70_000 : 5000)), afterStep('a', seq));
      const whole = await store.read('a');
      const expectTails = async (opened) => {
        for (const from of [1, 2, 40, 57, 60, 61]) {
          const commits = [];
          expect(await opened.scan('a', (commit) => commits.push(commit), from)).toBe(true);
          expect(commits).toEqual(whole.slice(from - 1));
        }
      };
      await expectTails(store);
      await hold.release();
      await expectTails(await reopen());
    });

    test('commits come back in order, after a restart too', async () => {
      const { store, reopen } = await setUp();
      await addWithSteps(store, 'a', ['one', 'two']);
      const commits = [first('a'), done(2, 'one'), done(3, 'two')];
      expect(await store.read('a')).toEqual(commits);
      const again = await reopen();
      expect(await again.read('a')).toEqual(commits);
      await (await again.hold('a')).save(done(4), undefined);
      expect(await again.read('a')).toEqual([...commits, done(4)]);
    });

    test('an id is taken once, however many ask at a time', async () => {
      const { store } = await setUp();
      const made = await Promise.all([0, 1, 2, 3].map((n) => add(store, 'a', { goal: `try ${n}` })));
      expect(made.filter(Boolean)).toHaveLength(1);
      expect((await store.read('a'))[0].records[0].goal).toBe(`try ${made.indexOf(true)}`);
    });

    test('ids that differ only in case are different tasks', async () => {
      const { store } = await setUp();
      expect([await add(store, 'Report'), await add(store, 'report')]).toEqual([true, true]);
      expect(await store.read('Report')).toEqual([first('Report')]);
      expect(await store.read('REPORT')).toBeUndefined();
    });

    test('a task can be made with its whole journal', async () => {
      const { store, reopen } = await setUp();
      const later = [done(2, 'x'.repeat(100_000)), done(3)];
      expect(await store.create(first('a'), afterStep('a', 3), later)).toBe(true);
      const again = await reopen();
      await (await again.hold('a')).save(done(4), afterStep('a', 4));
      expect(await again.read('a')).toEqual([first('a'), ...later, done(4)]);
    });

    test.each(['nobody', '../a', '', '.', 'a/b'])('there is no task %j', async (id) => {
      const { store } = await setUp();
      await add(store, 'a');
      expect([await store.read(id), await store.hold(id)]).toEqual([undefined, 'missing']);
    });

    test('any string survives, and keys keep their order', async () => {
      const { store, reopen } = await setUp();
      const odd = 'NUL \0, half \ud83d, whole 😀, line\n, \u2028, 周报, \\u0000';
      await add(store, 'a', { goal: odd });
      const commit = { seq: 2, at: time(2), records: [{ t: 'done', step: odd, result: { z: odd, [odd]: 1, a: 2 } }] };
      await (await store.hold('a')).save(commit, snapshot('a', { goal: odd, next: odd }));
      const again = await reopen();
      expect(JSON.stringify((await again.read('a'))[1].records)).toBe(JSON.stringify(commit.records));
      expect((await headOf(again, 'a')).summary).toMatchObject({ goal: odd, next: odd });
    });

    test('a result of 10 MB comes back whole, and state.json stays small', async () => {
      const { home, store, reopen } = await setUp();
      const large = `${'文'.repeat(3_400_000)}\0\ud83d`;
      await addWithSteps(store, 'a', [large]);
      expect((await (await reopen()).read('a'))[1].records[0].result === large).toBe(true);
      expect(home.read('state/a/state.json').length).toBeLessThan(2000);
    });

    test('state.json shows the ledger once save returns', async () => {
      const { home, store } = await setUp();
      await add(store, 'a');
      expect(home.ledger('a')).toMatchObject(snapshot('a').ledger);
      await (await store.hold('a')).save(done(2), afterStep('a', 2));
      expect(home.ledger('a')).toMatchObject(afterStep('a', 2).ledger);
    });

    test('a removed task is gone, and its id is free', async () => {
      const { home, store, reopen } = await setUp();
      await addWithSteps(store, 'a', [1]);
      await (await store.hold('a')).remove();
      expect([await store.read('a'), await idsOf(store), home.has('state/a')]).toEqual([undefined, [], false]);
      expect(await add(store, 'a')).toBe(true);
      expect(await (await reopen()).read('a')).toEqual([first('a')]);
    });
  });

  describe(`${name}: holds`, () => {
    test('a task has one holder, whom lists name', async () => {
      const { store } = await setUp();
      await add(store, 'a', { cue: { runnable: true, wakeAt: T0 } });
      const hold = await store.hold('a');
      expect([await store.hold('a'), await claim(store), (await due(store)).ids]).toEqual(['held', [], []]);
      expect((await headOf(store, 'a')).holder).toBe('daemon-1');
      await hold.release();
      expect((await headOf(store, 'a')).holder).toBeUndefined();
      expect(heldIds(await claim(store))).toEqual(['a']);
    });

    test('a released hold writes nothing, and cannot release the next', async () => {
      const { store } = await setUp();
      await add(store, 'a');
      const old = await store.hold('a');
      await old.release();
      await store.hold('a');
      await expect(old.save(done(2), undefined)).rejects.toMatchObject({ name: 'HoldLost' });
      await old.release();
      expect([await store.hold('a'), await store.read('a')]).toEqual(['held', [first('a')]]);
    });

    test('claim gives the highest priority first, then the oldest', async () => {
      const { store } = await setUp();
      const cue = { runnable: true };
      await add(store, 'young', { cue, createdAt: time(3) });
      await add(store, 'old', { cue, createdAt: time(1) });
      await add(store, 'urgent', { cue, createdAt: time(4), priority: 5 });
      await add(store, 'passed', { cue, priority: 9 });
      await add(store, 'asleep', { priority: 9 });
      expect(heldIds(await claim(store, 2, ['passed']))).toEqual(['urgent', 'old']);
      expect(heldIds(await claim(store))).toEqual(['passed', 'young']);
    });

    test('a full lane waits, and lets others by', async () => {
      const { store } = await setUp();
      const cue = { runnable: true, lane: { name: 'narrow', limit: 2 } };
      for (const n of [1, 2, 3, 4, 5]) await add(store, `n${n}`, { cue, createdAt: time(n) });
      await add(store, 'free', { cue: { runnable: true }, createdAt: time(9) });
      await store.hold('n1');
      const holds = await claim(store);
      expect(heldIds(holds)).toEqual(['n2', 'n3', 'free']);
      expect(await claim(store)).toEqual([]);
      await holds[0].save(done(2), snapshot('n2', { phase: 'done' }));
      await holds[0].release();
      expect(heldIds(await claim(store, 100, ['n4']))).toEqual(['n5']);
    });

    test('due gives what has come, earliest first, and when to look again', async () => {
      const { store } = await setUp();
      for (const n of [3, 1, 2, 8, 7]) await add(store, `w${n}`, { cue: { wakeAt: T0 + n } });
      await add(store, 'never');
      expect(await due(store, T0 + 3)).toEqual({ ids: ['w1', 'w2', 'w3'], next: T0 + 7 });
      expect((await due(store, T0 + 3, { limit: 1, except: ['w1'] })).ids).toEqual(['w2']);
      expect((await due(store, T0 + 8)).next).toBeNull();
    });

    test('a task whose snapshot is behind its journal is due until it is published', async () => {
      const { store, reopen } = await setUp();
      await add(store, 'a');
      const hold = await store.hold('a');
      await hold.save(done(2), undefined);
      await hold.release();
      expect((await due(store)).ids).toEqual(['a']);
      const again = await reopen();
      expect((await due(again)).ids).toEqual(['a']);
      const repair = await again.hold('a');
      await repair.save(undefined, afterStep('a', 2));
      await repair.release();
      expect((await due(again)).ids).toEqual([]);
    });

    if (shared)
      test('a daemon gets only its own types, and nothing that another holds', async () => {
        const { store, another } = await setUp();
        const cue = { runnable: true, wakeAt: T0 };
        await add(store, 'foreign', { type: 'other', cue });
        await add(store, 'a', { cue });
        const second = await another();
        expect((await due(second)).ids).toEqual(['a']);
        expect(heldIds(await claim(store))).toEqual(['a']);
        expect([await claim(second), await second.hold('a')]).toEqual([[], 'held']);
      });
  });

  describe(`${name}: lists`, () => {
    test('each filter finds its tasks, after a restart too', async () => {
      const { store, reopen } = await setUp();
      const tasks = {
        'a-1': { phase: 'done', schedule: 'weekly', updatedAt: time(10), cue: { code: 'old' } },
        'a-2': { phase: 'failed', type: 'other', updatedAt: time(40) },
        a_3: { phase: 'working', health: 'stalled', parent: 'a-1', updatedAt: time(20), cue: { code: 'old' } },
        b: { phase: 'working', goal: 'Send 100% of the INVOICES', blocked: [block], updatedAt: time(30) },
        c: { phase: 'waiting', type: 'constructor', updatedAt: time(50) },
      };
      for (const [n, [id, fields]] of Object.entries(tasks).entries())
        await add(store, id, { ...fields, createdAt: time(n) });
      const cases = [
        [{}, 'c b a_3 a-2 a-1'],
        [{ id: 'b' }, 'b'],
        [{ id: 'b', phase: ['done'] }, ''],
        [{ prefix: 'a-' }, 'a-2 a-1'],
        [{ prefix: 'a_' }, 'a_3'],
        [{ phase: ['done', 'working', 'done'] }, 'b a_3 a-1'],
        [{ phase: ['working'], health: ['ok'] }, 'b'],
        [{ type: 'other' }, 'a-2'],
        [{ schedule: 'weekly' }, 'a-1'],
        [{ parent: 'a-1' }, 'a_3'],
        [{ search: 'invoices' }, 'b'],
        [{ search: '%' }, 'b'],
        [{ search: 'A-2' }, 'a-2'],
        [{ attention: true }, 'a_3 b a-2'],
        [{ updatedBefore: time(30) }, 'a_3 a-1'],
        [{ codeOtherThan: { demo: 'v1' } }, 'c a_3'],
      ];
      const check = async (opened) => {
        for (const [query, ids] of cases) expect([query, (await idsOf(opened, query)).join(' ')]).toEqual([query, ids]);
      };
      await check(store);
      await check(await reopen());
    });

    test('a list follows the latest snapshot', async () => {
      const { store } = await setUp();
      await add(store, 'a', { phase: 'blocked' });
      await (await store.hold('a')).save(done(2), afterStep('a', 2));
      const { done: _done, pending: _pending, ...summary } = afterStep('a', 2).ledger;
      expect(await headOf(store, 'a')).toEqual({ summary, cue: snapshot('a').cue, holder: 'daemon-1' });
      expect([await idsOf(store, { attention: true }), await idsOf(store, { phase: ['working'] })]).toEqual([
        [],
        ['a'],
      ]);
    });

    test.each([{}, { attention: true }, { phase: ['failed', 'blocked'] }])(
      'pages of %j miss and repeat none',
      async (query) => {
        const { store } = await setUp();
        for (let n = 0; n < 9; n++)
          await add(store, `t${n}`, { phase: n % 2 ? 'failed' : 'blocked', createdAt: time(n % 3) });
        const pages = [];
        let cursor;
        do {
          const page = await store.list({ ...query, limit: 3, cursor });
          pages.push(page.heads.map((head) => head.summary.id));
          cursor = page.cursor;
        } while (cursor);
        expect(pages.map((page) => page.length)).toEqual([3, 3, 3]);
        expect(pages.flat()).toEqual(await idsOf(store, query));
      },
    );

    test('a made-up cursor is refused', async () => {
      const { store } = await setUp();
      await expect(store.list({ limit: 1, cursor: 'made-up' })).rejects.toThrow(RangeError);
    });
  });

  describe(`${name}: entries, beats and watchers`, () => {
    test('an entry changes only from the version that was read', async () => {
      const { store, reopen } = await setUp();
      const { entries } = store;
      const wins = await Promise.all([1, 2, 3].map((n) => entries.put('once', 'k', n, 0)));
      expect(wins.filter(Boolean)).toHaveLength(1);
      expect([await entries.put('once', 'k', null, 2), await entries.put('once', 'k', null, 1)]).toEqual([false, true]);
      const again = (await reopen()).entries;
      expect(await again.get('once', 'k')).toEqual({ key: 'k', value: null, version: 2 });
      expect([await again.put('once', 'k', undefined, 1), await again.put('once', 'k', undefined, 2)]).toEqual([
        false,
        true,
      ]);
      expect([await again.get('once', 'k'), await again.put('once', 'k', 'new', 0)]).toEqual([undefined, true]);
    });

    test('spaces are apart, keys are any text, and lists are sorted', async () => {
      const { store, reopen } = await setUp();
      for (const key of ['b', 'a/../\0', 'B']) await store.entries.put('one', key, { key }, 0);
      await store.entries.put('One/..', 'b', 'other', 0);
      const { entries } = await reopen();
      expect(await entries.list('one')).toEqual(
        ['B', 'a/../\0', 'b'].map((key) => ({ key, value: { key }, version: 1 })),
      );
      expect([(await entries.get('One/..', 'b')).value, await entries.list('none')]).toEqual(['other', []]);
      expect((await entries.spaces()).sort()).toEqual(['One/..', 'one']);
    });

    test('a beat names this daemon', async () => {
      const { store } = await setUp();
      const now = new Date().toISOString();
      const self = { id: 'daemon-1', host: 'h', pid: 1, types: ['demo'], startedAt: now, beatAt: now };
      expect(await store.beat(self)).toMatchObject([{ id: 'daemon-1', host: 'h', pid: 1, types: ['demo'] }]);
    });

    test('watchers hear of tasks and entries until they stop', async () => {
      const { store } = await setUp();
      const [heard, deaf] = [[], []];
      store.watch((event) => heard.push(event));
      store.watch((event) => deaf.push(event))();
      const hears = async (event, change) => {
        heard.length = 0;
        await change();
        await expect.poll(() => heard).toContainEqual(event);
      };
      await hears({ kind: 'task', id: 'a' }, () => add(store, 'a'));
      const hold = await store.hold('a');
      await hears({ kind: 'task', id: 'a' }, () => hold.save(done(2), afterStep('a', 2)));
      await hears({ kind: 'task', id: 'a' }, () => hold.remove());
      await hears({ kind: 'entry', space: 's' }, () => store.entries.put('s', 'k', 1, 0));
      expect(deaf).toEqual([]);
    });
  });
}
