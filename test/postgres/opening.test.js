import { execFileSync } from 'node:child_process';
import { chownSync, cpSync, mkdirSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { inspect } from 'node:util';
import { describe, expect, onTestFinished, test } from 'vitest';
import { lockHome } from '../../dist/checkpoint/store/file/lock.js';
import { openFileStore } from '../../dist/checkpoint/store/file/store.js';
import { hidePassword } from '../../dist/checkpoint/store/postgres/url.js';
import { add, addWithSteps, afterStep, claim, done, first, headOf, idsOf } from '../store/samples.js';
import { makeHome } from '../support/home.js';
import { freePort, lacksPostgres, PASSWORD, sql } from '../support/postgres.js';
import { makeCluster, PARTS, startProxy, usePostgres } from './set-up.js';

test.each([
  ['postgres://ann:secret@db:5432/work', 'postgres://ann@db:5432/work'],
  ['postgresql://db/work?password=secret&sslmode=require', 'postgresql://db/work'],
  ['postgres://ann:se@cret@db/work', 'postgres://ann@db/work'],
  ['postgres://ann:secret@/work?host=/run/postgresql', 'postgres://ann@localhost/work'],
  ['postgres://ann:12/cret@db/work', '(an unreadable database URL)'],
  ['postgres://ann:12?cret@db/work', '(an unreadable database URL)'],
  ['postgres://ann:12#cret@db/work', '(an unreadable database URL)'],
  ['host=db password=secret', '(an unreadable database URL)'],
])('%s is shown without its password', (url, shown) => {
  expect(hidePassword(url)).toBe(shown);
});

describe.skipIf(lacksPostgres())('opening a database', () => {
  const postgres = usePostgres();
  const openFolder = (home) => openFileStore({ ...PARTS, home: home.dir, daemonId: 'folder' });

  test('daemons that start together migrate once, and all get in', async () => {
    const { url, open } = await makeCluster(postgres);
    const stores = await Promise.all([open(), open(), open(), open()]);
    await add(stores[0], 'a');
    expect(await stores[3].read('a')).toEqual([first('a')]);
    const numbers = (await sql(url, 'select number from stepledger.migrations order by 1')).map((row) => row.number);
    expect(numbers).toEqual(
      readdirSync('src/checkpoint/store/postgres/migrations').map((name) => Number.parseInt(name, 10)),
    );
  });

  test('a newer schema is refused by its number', async () => {
    const { url, open } = await makeCluster(postgres);
    await (await open()).close();
    await sql(url, 'insert into stepledger.migrations values (99)');
    await expect(open()).rejects.toThrow(/schema version 99, written by a newer stepledger/);
  });

  test('a user who owns only the schema can use it', async () => {
    const { url, open } = await makeCluster(postgres);
    await sql(url, `create user modest password 'x'; create schema stepledger authorization modest`);
    expect(await add(await open({ url: url.replace(`tester:${PASSWORD}`, 'modest:x') }), 'a')).toBe(true);
  });

  test('a user who may not make the schema is given the grant that mends it', async () => {
    const { url, open } = await makeCluster(postgres);
    await sql(url, `create user "Web App" password 'x'`);
    const modest = { url: url.replace(`tester:${PASSWORD}`, 'Web%20App:x') };
    const { message } = await open(modest).catch((error) => error);
    await sql(url, /GRANT CREATE ON DATABASE .*/.exec(message)[0]);
    expect(await add(await open(modest), 'a')).toBe(true);
  });

  test('a certificate that does not verify is refused with two remedies, and each works', async () => {
    const { url, home, open } = await makeCluster(postgres);
    const [{ data_directory: data }] = await sql(url, 'show data_directory');
    const [key, certificate] = [`${data}/server.key`, `${data}/server.crt`];
    const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost'.split(' ');
    execFileSync('openssl', [...request, '-keyout', key, '-out', certificate], { stdio: 'pipe' });
    chownSync(key, statSync(data).uid, statSync(data).gid);
    cpSync(certificate, home.path('ca.pem'));
    await sql(url, 'alter system set ssl = on');
    await sql(url, 'select pg_reload_conf()');
    await expect.poll(() => sql(url, 'show ssl')).toEqual([{ ssl: 'on' }]);

    const secure = `${url.replace('127.0.0.1', 'localhost')}?sslmode=require`;
    await expect(open({ url: secure })).rejects.toThrow(/sslrootcert.*uselibpqcompat=true/);
    expect(await add(await open({ url: `${secure}&sslrootcert=${home.path('ca.pem')}` }), 'a')).toBe(true);
    expect(await add(await open({ url: `${secure}&uselibpqcompat=true` }), 'b')).toBe(true);
  });

  test('commits are synchronous even where the default is not', async () => {
    const { url, open } = await makeCluster(postgres);
    await sql(url, `alter database ${new URL(url).pathname.slice(1)} set synchronous_commit = off`);
    const store = await open();
    await sql(url, `alter table stepledger.commits add mode text default current_setting('synchronous_commit')`);
    await add(store, 'a');
    expect(await sql(url, 'select mode from stepledger.commits')).toEqual([{ mode: 'on' }]);
  });

  test('what cannot work is refused with its cause, and never with the password', async () => {
    const { url, open } = await makeCluster(postgres);
    const cases = [
      [{ url: url.replace(PASSWORD, `${PASSWORD}x`) }, /password authentication failed/],
      [{ url: url.replace(`:${postgres.port}/`, `:${await freePort()}/`) }, /ECONNREFUSED/],
      [{ url: `${url}-absent` }, /does not exist/],
      [{ url: url.replace('postgres:', 'mysql:') }, /not of the form postgres:/],
      [{ url: await postgres.database(`encoding 'LATIN1' template template0`) }, /encoded in LATIN1/],
      [{ leaseMs: 200 }, /--lease 1s or more/],
    ];
    for (const [options, cause] of cases) {
      const error = await open(options).catch((thrown) => thrown);
      expect(error.message).toMatch(cause);
      expect(inspect(error, { depth: 9, showHidden: true })).not.toContain(PASSWORD);
    }
  });

  test('a daemon on a copy of the home is refused while another runs, and let in afterwards', async () => {
    const { home, open } = await makeCluster(postgres, { 'materials/a.md': 'a' });
    const running = await open();
    const copy = makeHome();
    cpSync(home.dir, copy.dir, { recursive: true });
    await expect(open({ home: copy.dir })).rejects.toThrow(/does not share materials\/ and out\/.*shared mount/);
    expect(readdirSync(copy.path('materials'))).toEqual(['a.md']);
    await running.close();
    await open({ home: copy.dir });
    expect(readdirSync(copy.path('out'))).toEqual([]);
  });

  test('a daemon that got in while the other was out of reach stops taking tasks once that one has looked', async () => {
    const { url, open } = await makeCluster(postgres);
    const proxy = await startProxy(url);
    await open({ url: proxy.url });
    proxy.set('cut');
    const stranger = await open({ home: makeHome().dir });
    proxy.set('open');
    await expect.poll(() => claim(stranger).catch((error) => error.message)).toMatch(/does not share/);
  });

  test('homes that share only materials/ and out/ work together, and neither keeps an outdated state.json', async () => {
    const { home, open } = await makeCluster(postgres);
    const one = await open();
    const other = makeHome();
    for (const folder of ['materials', 'out']) symlinkSync(home.path(folder), other.path(folder));
    const two = await open({ home: other.dir });
    await add(one, 'a');
    const hold = await two.hold('a');
    await hold.save(done(2), afterStep('a', 2));
    await hold.release();
    await expect.poll(() => home.ledger('a').phase).toBe('working');
    await (await two.hold('a')).remove();
    await expect.poll(() => home.has('state/a')).toBe(false);
  });

  test('state.json is written again at the start, and a hand-edited one is kept', async () => {
    const { home, open } = await makeCluster(postgres);
    const store = await open();
    await add(store, 'gone', { phase: 'done' });
    await add(store, 'edited', { phase: 'failed' });
    await store.close();
    home.remove('state/gone');
    home.write('state/edited/state.json', home.read('state/edited/state.json').replace('failed', 'done'));
    await open();
    await expect.poll(() => [home.ledger('gone').phase, home.ledger('edited').phase]).toEqual(['done', 'failed']);
    expect(readdirSync(home.path('state/edited'))).toEqual(['state.json', expect.stringContaining('.kept-')]);
  });

  test('failing to write state.json fails no save, and it is written later', async () => {
    const { home, open } = await makeCluster(postgres);
    const store = await open();
    mkdirSync(home.path('state/a/state.json'), { recursive: true });
    await add(store, 'a');
    await (await store.hold('a')).save(done(2), afterStep('a', 2));
    home.remove('state/a/state.json');
    await expect.poll(() => home.ledger('a').phase).toBe('working');
  });

  test('a folder daemon and a database daemon never serve one home', async () => {
    const { home, open } = await makeCluster(postgres);
    const lock = await lockHome(home.dir);
    onTestFinished(() => lock.release());
    lock.announce({ url: 'http://127.0.0.1:1' });
    await expect(open()).rejects.toThrow(String(process.pid));
    await lock.release();
    await open();
    await expect(openFolder(home)).rejects.toThrow(/keeps its tasks in PostgreSQL/);
    expect(home.read('state/.database')).not.toContain(PASSWORD);
  });

  test("a folder's tasks are set aside only once the database has them", async () => {
    const { home, open } = await makeCluster(postgres);
    const folder = await openFolder(home);
    await addWithSteps(folder, 'a', [1, 2]);
    await folder.close();
    const visitor = await open({ visitor: true });
    await addWithSteps(visitor, 'a', [1]);
    await expect(open()).rejects.toThrow(/lacks, or has older copies of: a\./);
    expect([home.has('state/a/journal.jsonl'), home.has('state/.database')]).toEqual([true, false]);
    await (await visitor.hold('a')).save(done(3, 2), afterStep('a', 3));
    await open();
    const aside = readdirSync(home.path('state')).find((name) => name.startsWith('.before-database'));
    expect([home.has('state/a/journal.jsonl'), home.has(`state/${aside}/a/journal.jsonl`)]).toEqual([false, true]);
  });

  test.each([
    [`update stepledger.commits set body = replace(body, 'one', 'two')`, /Commit 2 of task a .* fails its checksum/],
    ['delete from stepledger.commits where seq = 2', /Commit 2 of task a .* is missing/],
    ['delete from stepledger.commits where seq = 3', /2 commits of task a .* not 3/],
  ])('after `%s` the task is damaged, until its rows are restored', async (harm, fault) => {
    const { url, open } = await makeCluster(postgres);
    const store = await open();
    await addWithSteps(store, 'a', ['one', 2]);
    await sql(url, `create table backup as table stepledger.commits; ${harm}`);
    await expect(store.read('a')).rejects.toMatchObject({ name: 'Damaged', message: expect.stringMatching(fault) });
    expect((await headOf(store, 'a')).summary.blocked).toMatchObject([{ reason: 'damaged' }]);
    await sql(url, 'truncate stepledger.commits; insert into stepledger.commits table backup');
    expect(await store.read('a')).toHaveLength(3);
    expect(await headOf(store, 'a')).toMatchObject({ summary: { phase: 'working' }, cue: { wakeAt: 0 } });
  });

  test('deleting a damaged task sets its commits aside', async () => {
    const { url, open } = await makeCluster(postgres);
    const store = await open();
    await addWithSteps(store, 'a', [1, 2]);
    await sql(url, 'delete from stepledger.commits where seq = 2');
    await expect(store.read('a')).rejects.toThrow();
    await (await store.hold('a')).remove();
    expect(await idsOf(store)).toEqual([]);
    expect(await sql(url, 'select seq from stepledger.set_aside order by 1')).toEqual([{ seq: 1 }, { seq: 3 }]);
  });
});
