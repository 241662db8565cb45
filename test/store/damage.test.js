import { appendFileSync, cpSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { Damaged, StoreUnavailable } from '../../src/base/errors.ts';
import { summarySchema } from '../../src/checkpoint/ledger/schema.ts';
import { sealedLine } from '../../src/checkpoint/store/checksum.ts';
import { realDisk } from '../../src/checkpoint/store/disk.ts';
import { openOffline } from '../../src/checkpoint/store/file/offline.ts';
import { makeHome } from '../support/home.js';
import { openStore, systemError, watchedDisk } from './open.js';
import { add, addWithSteps, afterStep, claim, done, due, first, headOf, idsOf, T0 } from './samples.js';

const JOURNAL = 'state/a/journal.jsonl';
const LEDGER = 'state/a/state.json';
const RESULT = 'state/a/results/3-0.json';
const LARGE = 'x'.repeat(70_000);
const COMMITS = [first('a'), done(2, 'one'), done(3, LARGE), done(4, 'three')];

async function storedHome() {
  const home = makeHome();
  const { store } = await openStore(home);
  await addWithSteps(store, 'a', ['one', LARGE, 'three']);
  await addWithSteps(store, 'b', [1]);
  await store.close();
  return home;
}

const edit = (home, name, change) => home.write(name, change(home.read(name)));
const editLines = (home, change) => home.write(JOURNAL, `${change(home.lines(JOURNAL)).join('\n')}\n`);

function filesIn(folder) {
  const names = readdirSync(folder, { recursive: true }).filter((name) => statSync(`${folder}/${name}`).isFile());
  return names
    .sort()
    .map((name) => [name, statSync(`${folder}/${name}`).mtimeMs, readFileSync(`${folder}/${name}`, 'latin1')]);
}

const DAMAGE = {
  'a bad checksum': [(home) => edit(home, JOURNAL, (text) => text.replace('one', 'eno')), /Line 2 of .*checksum/],
  'a bad last line that was committed': [
    (home) => edit(home, JOURNAL, (text) => text.replace('three', 'eerht')),
    /Line 4/,
  ],
  'a lost journal': [(home) => home.remove(JOURNAL), /journal.jsonl is missing/],
  'an empty journal': [(home) => home.write(JOURNAL, ''), /no whole record/],
  'a lost last line': [(home) => editLines(home, (lines) => lines.slice(0, -1)), /after commit 3, but 4/],
  'swapped lines': [(home) => editLines(home, ([a, b, c, d]) => [a, c, b, d]), /Line 2 .* is not commit 2/],
  'a lost result file': [(home) => home.remove(RESULT), /3-0.json is missing/],
  'a newer journal': [
    (home) => edit(home, JOURNAL, (text) => text.replace('"format":1', '"format":7')),
    /format 7.*Upgrade/,
  ],
  'a newer ledger': [
    (home) => edit(home, LEDGER, (text) => text.replace('"format": 1', '"format": 3')),
    /format 3.*Upgrade/,
  ],
  'a newer record': [
    (home) => appendFileSync(home.path(JOURNAL), sealedLine({ ...done(5), records: [{ t: 'hologram' }] })),
    /"hologram".*Upgrade/,
  ],
  "another task's files": [
    (home) => cpSync(home.path('state/b'), home.path('state/a'), { recursive: true }),
    /belongs to task b/,
  ],
};

describe.each(Object.entries(DAMAGE))('%s', (_name, [harm, fault]) => {
  test('blocks that task alone, with its files untouched, until they are restored', async () => {
    const home = await storedHome();
    cpSync(home.path('state/a'), home.path('backup'), { recursive: true });
    harm(home);
    const files = filesIn(home.path('state/a'));
    const { findings } = await openOffline(home.dir).examine();
    expect(findings).toMatchObject([{ level: 'problem', task: 'a', what: expect.stringMatching(fault) }]);
    expect(await idsOf(openOffline(home.dir), { attention: true })).toEqual(['a']);

    const { store } = await openStore(home);
    expect(summarySchema.parse((await headOf(store, 'a')).summary)).toMatchObject({
      phase: 'blocked',
      blocked: [
        { reason: 'damaged', who: 'owner', what: expect.stringMatching(fault), how: expect.stringMatching(/delete a/) },
      ],
    });
    await expect(store.read('a')).rejects.toThrow(Damaged);
    const hold = await store.hold('a');
    await expect(hold.save(done(5), afterStep('a', 5))).rejects.toThrow(fault);
    await hold.release();
    expect([(await due(store)).ids, await claim(store), (await store.read('b')).length]).toEqual([[], [], 2]);
    expect(filesIn(home.path('state/a'))).toEqual(files);

    cpSync(home.path('backup'), home.path('state/a'), { recursive: true });
    await store.beat({});
    expect([(await due(store)).ids, await idsOf(store, { phase: ['blocked'] })]).toEqual([['a'], []]);
    expect(await store.read('a')).toEqual(COMMITS);
  });
});

test('a changed result file is found by the read that needs it', async () => {
  const home = await storedHome();
  edit(home, RESULT, (text) => text.replace('x', 'y'));
  const { store } = await openStore(home);
  await expect(store.read('a')).rejects.toThrow(/3-0.json fails its checksum/);
  expect(await idsOf(store, { phase: ['blocked'] })).toEqual(['a']);
});

test('removing a damaged task sets its files aside', async () => {
  const home = await storedHome();
  home.write(JOURNAL, 'ruined\nutterly\n');
  const { store } = await openStore(home);
  await (await store.hold('a')).remove();
  const aside = readdirSync(home.path('state')).find((name) => name.startsWith('.damaged-a-'));
  expect(home.read(`state/${aside}/journal.jsonl`)).toBe('ruined\nutterly\n');
  expect(await idsOf((await openStore(home)).store)).toEqual(['b']);
});

test('a journal that is cut short under its holder is not added to', async () => {
  const home = await storedHome();
  const { store, clock } = await openStore(home);
  const hold = await store.hold('a');
  await hold.save(done(5), undefined);
  editLines(home, (lines) => lines.slice(0, -1));
  clock.advance(1000);
  await expect(hold.save(done(6), undefined)).rejects.toThrow(Damaged);
});

test.each(['{"seq":5,"at":"20', '\0\0\0\0"}\n'])(
  'the torn record %j is dropped, and only a holder cuts it off',
  async (torn) => {
    const home = await storedHome();
    appendFileSync(home.path(JOURNAL), torn);
    const { store } = await openStore(home);
    expect(await store.read('a')).toEqual(COMMITS);
    expect(home.read(JOURNAL).endsWith(torn)).toBe(true);
    await (await store.hold('a')).save(done(5), afterStep('a', 5));
    expect(home.lines(JOURNAL).map((line) => JSON.parse(line).seq)).toEqual([1, 2, 3, 4, 5]);
  },
);

test('a last record that tore though it was synced is dropped with a warning', async () => {
  const home = await storedHome();
  edit(home, JOURNAL, (text) => text.slice(0, -9));
  const { store, logged } = await openStore(home);
  expect([await store.read('a'), (await due(store)).ids]).toEqual([COMMITS.slice(0, 3), ['a']]);
  expect(logged).toEqual([expect.stringContaining('torn')]);
  await (await store.hold('a')).save(undefined, undefined);
  expect(await (await openStore(home)).store.read('a')).toEqual(COMMITS.slice(0, 3));
});

test('a torn record that let an effect begin is never dropped', async () => {
  const home = await storedHome();
  const hold = await (await openStore(home)).store.hold('a');
  await hold.save({ ...done(5), records: [{ t: 'intent', step: 's', name: 'pay', key: 'k' }] }, afterStep('a', 5));
  edit(home, JOURNAL, (text) => text.slice(0, -9));
  await expect((await openStore(home)).store.read('a')).rejects.toThrow(Damaged);
});

describe('state.json', () => {
  const byHand = (text) => text.replace('"working"', '"done"');
  const kept = (home) => readdirSync(home.path('state/a')).filter((name) => name.startsWith('state.json.kept-'));

  test.each([
    ['edited', byHand],
    ['cut off', (text) => text.slice(0, 50)],
    ['empty', () => ''],
  ])('%s, it is kept beside the repaired one', async (_name, change) => {
    const home = await storedHome();
    edit(home, LEDGER, change);
    const spoilt = home.read(LEDGER);
    const { store, logged } = await openStore(home);
    expect((await headOf(store, 'a')).summary).toMatchObject({ type: 'demo', goal: 'Goal of a', phase: 'queued' });
    expect((await due(store)).ids).toEqual(['a']);
    await (await store.hold('a')).save(undefined, afterStep('a', 4));
    expect(kept(home).map((name) => home.read(`state/a/${name}`))).toEqual([spoilt]);
    expect(home.ledger('a').phase).toBe('working');
    expect(logged).toEqual([expect.stringMatching(/edited by hand.*stepledger complete, skip, redo/)]);
  });

  test('edited while a step runs, it is kept too', async () => {
    const home = await storedHome();
    const { store, clock } = await openStore(home);
    const hold = await store.hold('a');
    await hold.save(done(5), afterStep('a', 5));
    edit(home, LEDGER, byHand);
    clock.advance(5000);
    await hold.save(done(6), afterStep('a', 6));
    expect(kept(home)).toHaveLength(1);
  });

  test('deleted while the daemon runs, the next read has it repaired', async () => {
    const home = await storedHome();
    const { store } = await openStore(home);
    home.remove(LEDGER);
    await store.read('a');
    expect((await due(store)).ids).toEqual(['a']);
  });
});

describe('a start', () => {
  const journalsRead = (disk) =>
    disk.calls.filter(({ method, args }) => method === 'readSync' && /jsonl$/.test(args[0]));

  test('reads no journal, except once after the home is copied', async () => {
    const home = await storedHome();
    const copy = makeHome();
    cpSync(home.path('state'), copy.path('state'), { recursive: true });
    for (const [opened, reads] of [
      [home, 0],
      [copy, 2],
      [copy, 0],
    ]) {
      const disk = watchedDisk();
      const { store } = await openStore(opened, disk);
      expect([journalsRead(disk).length, (await due(store)).ids, await idsOf(store)]).toEqual([reads, [], ['b', 'a']]);
    }
  });

  test('sweeps what kill -9 left, and passes over what is not a task', async () => {
    const home = await storedHome();
    const left = [
      'state/a/state.json.123',
      'state/.stepledger-tmp-1/journal.jsonl',
      'state/a/results/.stepledger-tmp-result',
    ];
    const others = ['state/.gitkeep', 'state/notes.txt', 'state/stray/mine.txt', 'state/a/state.json.kept-12345678'];
    for (const name of [...left, ...others]) home.write(name, 'x');
    const { store } = await openStore(home);
    expect([...left, ...others].filter(home.has)).toEqual(others);
    expect(await idsOf(store)).toEqual(['b', 'a']);
  });

  test('that cannot read one task goes on, and tries it again', async () => {
    const home = await storedHome();
    const disk = watchedDisk();
    disk.instead.readSync = (path) => {
      if (path.startsWith(home.path('state/a/'))) throw systemError('EIO');
      return realDisk.readSync(path);
    };
    const { store } = await openStore(home, disk);
    expect([(await due(store)).ids, (await store.read('b')).length]).toEqual([['a'], 2]);
    await expect(store.read('a')).rejects.toThrow(StoreUnavailable);
    expect(await due(store)).toEqual({ ids: [], next: T0 + 1000 });
    disk.mend();
    expect(await store.read('a')).toEqual(COMMITS);
  });

  test('refuses a home that a database serves', async () => {
    const home = await storedHome();
    home.remove(JOURNAL);
    home.write('state/.database', { database: 'postgres://db/tasks' });
    await expect(openStore(home)).rejects.toThrow(/postgres:\/\/db\/tasks.*--database-url/);
    expect(await idsOf(openOffline(home.dir), { phase: ['working'] })).toEqual(['b', 'a']);
  });
});

test('a folder that is put back while the daemon runs is found, and never made over', async () => {
  const home = makeHome();
  const { store } = await openStore(home);
  cpSync((await storedHome()).path('state/a'), home.path('state/a'), { recursive: true });
  expect([await add(store, 'a'), await store.read('a')]).toEqual([false, COMMITS]);
});

test('a look with no daemon sees past a ledger that is behind, and changes nothing', async () => {
  const home = await storedHome();
  appendFileSync(home.path(JOURNAL), `${sealedLine(done(5))}{"torn`);
  const files = filesIn(home.dir);
  const rebuild = (commits) => ({ summary: afterStep('a', commits.length).ledger });
  const offline = openOffline(home.dir, { rebuild: (commits) => ({ ...rebuild(commits), cue: {} }) });
  expect(await offline.read('a')).toEqual([...COMMITS, done(5)]);
  expect([offline.snapshot('a'), (await headOf(offline, 'a')).summary.counts.done]).toEqual([afterStep('a', 4), 4]);
  expect((await offline.examine()).findings.map(({ level }) => level)).toEqual(['notice', 'notice']);
  expect([await offline.read('../state/a'), await idsOf(openOffline(home.path('none')))]).toEqual([undefined, []]);
  expect(filesIn(home.dir)).toEqual(files);
});
