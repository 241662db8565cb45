// Installs the package as a user would. It works on a copy of the source, since packing rebuilds dist/.
import { execFile, spawn } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { makeHome } from '../support/home.js';

const SLOW = 900_000;
const NOT_SOURCE = /^(\.git|dist|state|out)$|(^|\/)node_modules$/;
const root = fileURLToPath(new URL('../..', import.meta.url));
const source = mkdtempSync(join(tmpdir(), 'stepledger-source-'));

// `npm test` describes this project in the environment, and another npm would take that for its own.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_local_prefix)|^NODE_ENV$/.test(name)),
);
const run = async (cwd, program, ...args) => (await promisify(execFile)(program, args, { cwd, env })).stdout;

const TASK = `import { task, z } from 'stepledger';

interface Greeting {
  text: string;
}

export default task('greet', { input: z.object({ name: z.string() }) })
  .step('word', ({ input }): Greeting => ({ text: \`Hello, \${input.name}\` }))
  .step('shout', ({ results }) => results.word.text.toUpperCase());
`;

const welcome = (word) => `input:
  name: { required: true }
steps:
  - name: say
    run: echo "${word}, $INPUT_NAME"
`;

const PROGRAM = `import { createDaemon, task } from 'stepledger';
import { runTask } from 'stepledger/testing';

const sum = task('sum').step('add', () => 1 + 2);
const daemon = await createDaemon({ home: 'embedded', port: 0, tasks: [sum] });
const embedded = await (await daemon.start(sum, {})).result();
await daemon.stop();
console.log(JSON.stringify([embedded, (await runTask(sum)).result]));
`;

beforeAll(async () => {
  cpSync(root, source, { recursive: true, filter: (path) => !NOT_SOURCE.test(relative(root, path)) });
  const git = (...args) => run(source, 'git', '-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args);
  await git('init');
  await git('add', '.');
  await git('commit', '--no-gpg-sign', '--no-verify', '-m', 'A copy to install');
});
afterAll(() => rmSync(source, { recursive: true, force: true }));

async function tarball() {
  symlinkSync(join(root, 'node_modules'), join(source, 'node_modules'));
  return join(source, (await run(source, 'npm', 'pack', '--silent')).trim().split('\n').at(-1));
}

function startDaemon(bin, cwd) {
  const daemon = spawn(bin, ['serve', '--port', '0'], { cwd, env, stdio: ['ignore', 'pipe', 'inherit'] });
  const closed = new Promise((resolve) => daemon.on('close', resolve));
  onTestFinished(() => daemon.kill('SIGKILL') && closed);
  return new Promise((resolve, reject) => {
    daemon.stdout.on('data', (text) => {
      const found = /listening on (http:[^"\s]+)/.exec(text);
      if (found) resolve(found[1]);
    });
    closed.then(() => reject(new Error('The installed daemon exited before it served.')));
  });
}

test.each([
  ['a tarball', tarball],
  ['a git URL', () => `git+${pathToFileURL(source)}`],
])(
  'installed from %s in an empty folder, it makes a report, runs TypeScript and YAML, serves the page and reloads',
  async (_, specifier) => {
    const home = makeHome({ 'package.json': { private: true, type: 'module' } });
    await run(home.dir, 'npm', 'install', '--prefer-offline', '--no-audit', '--engine-strict', await specifier());
    const bin = home.path('node_modules/.bin/stepledger');
    expect(existsSync(home.path('node_modules/typescript'))).toBe(false);

    // The sample week has every format, so each lazily loaded reader must have come with the package.
    cpSync(home.path('node_modules/stepledger/materials'), home.path('materials'), { recursive: true });
    await run(home.dir, bin, 'run', 'weekly-report', '--id', 'week');
    expect(JSON.parse(home.read('out/week/report.json')).items.length).toBeGreaterThan(10);

    home.write('tasks/greet.ts', TASK);
    const greeted = await run(home.dir, bin, 'run', 'greet', '--input', '{"name":"Ada"}', '--json');
    expect(JSON.parse(greeted)).toMatchObject({ phase: 'done', result: 'HELLO, ADA' });

    const types = ['--types', 'node', '--typeRoots', join(root, 'node_modules/@types')];
    const strictly = ['--noEmit', '--strict', '--skipLibCheck', '--module', 'nodenext', ...types];
    const typecheck = () => run(home.dir, join(root, 'node_modules/.bin/tsc'), ...strictly, 'tasks/greet.ts');
    await typecheck();
    home.write('tasks/greet.ts', TASK.replace('results.word', 'results.wrod'));
    await expect(typecheck()).rejects.toMatchObject({ stdout: expect.stringContaining('wrod') });

    home.write('embedded/.gitkeep', '');
    home.write('program.js', PROGRAM);
    expect(await run(home.dir, process.execPath, 'program.js')).toMatch(/^\[3,3\]$/m);

    // The home that `init` makes has a YAML task, and the schema and types that editors are led to.
    await run(home.dir, bin, 'init', 'fresh');
    const archived = await run(home.path('fresh'), bin, 'run', 'archive', '--json');
    expect(JSON.parse(archived)).toMatchObject({ phase: 'done', result: '3' });
    await run(home.path('fresh'), join(root, 'node_modules/.bin/tsc'), ...types);

    home.write('tasks/greet.ts', TASK);
    home.write('tasks/welcome.yaml', welcome('Welcome'));
    const url = await startDaemon(bin, home.dir);
    expect((await fetch(`${url}/tasks/week/files/report.md`)).status).toBe(200);
    const page = await (await fetch(url)).text();
    expect(page).toMatch(/<script[^>]* src=/);
    const script = await fetch(new URL(/<script[^>]* src="([^"]+)"/.exec(page)[1], url));
    expect([script.status, script.headers.get('content-type')]).toEqual([200, expect.stringContaining('javascript')]);

    const resultOf = async (type) =>
      JSON.parse(await run(home.dir, bin, 'run', type, '--input', '{"name":"Bo"}', '--new', '--json')).result;
    const results = async () => [await resultOf('greet'), await resultOf('welcome')];
    home.write('tasks/greet.ts', TASK.replace('Hello', 'Goodbye'));
    home.write('tasks/welcome.yaml', welcome('Farewell'));
    expect(await results()).toEqual(['HELLO, BO', 'Welcome, Bo']);
    await run(home.dir, bin, 'reload');
    expect(await results()).toEqual(['GOODBYE, BO', 'Farewell, Bo']);
  },
  SLOW,
);
