// What must be true of a home after any number of kills. Each function returns what is wrong.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export function unreadableLedgers(home, ids) {
  return [...ids].flatMap((id) => {
    const path = join(home, 'state', id, 'state.json');
    try {
      return existsSync(path) && JSON.parse(readFileSync(path, 'utf8')).id !== id
        ? [`${id}: state.json is another task's`]
        : [];
    } catch (error) {
      return [`${id}: state.json is unreadable: ${error.message}`];
    }
  });
}

export async function allTasks(daemon, query = '') {
  const tasks = [];
  for (let cursor = ''; cursor !== null; ) {
    const page = await daemon.get(`/tasks?limit=200${query}${cursor && `&cursor=${encodeURIComponent(cursor)}`}`);
    tasks.push(...page.tasks);
    cursor = page.cursor;
  }
  return tasks;
}

const POLLS = Array.from({ length: 8 }, (_, at) => `poll#${40 * (at + 1)} look`);

/** For each type: how it ends, how many steps it finishes, and what it delivers. */
const EXPECTED = {
  mixed: { phase: 'done', steps: 11, sends: ['ask', 'resend', 'look'].map((mode) => `send[${mode}] ${mode}`) },
  kid: { phase: 'done', steps: 1, sends: ['send resend'] },
  order: {
    phase: 'cancelled',
    steps: 4,
    sends: ['reserve ask', 'charge resend', 'undo:charge ask', 'undo:reserve look'],
  },
  poller: { phase: 'done', steps: 320, sends: POLLS, result: (320 * 321) / 2 + 1 },
  script: { phase: 'done', steps: 3, sends: ['first', 'last'] },
};

export const linesOf = (home, name) =>
  existsSync(join(home, name)) ? readFileSync(join(home, name), 'utf8').split('\n').filter(Boolean) : [];

/** `witnessed` has the time of each step that a ledger showed as done at some kill. */
export async function lostOrRepeated(daemon, home, tasks, witnessed) {
  const lastRun = new Map();
  for (const line of linesOf(home, 'runs.log')) {
    const [id, step, run] = JSON.parse(line);
    lastRun.set(`${id} ${step}`, run);
  }
  const faults = [];
  for (const { id, type, phase } of tasks) {
    const expected = EXPECTED[type];
    const { steps } = await daemon.get(`/tasks/${id}/steps?status=done&limit=1000`);
    const { history } = await daemon.get(`/tasks/${id}/history?limit=10000`);
    if (phase !== expected.phase || steps.length !== expected.steps)
      faults.push(`${id} is ${phase}, with ${steps.length} steps`);
    if (expected.result && steps.at(-1)?.result.done !== expected.result) faults.push(`${id} has the wrong result`);
    for (const { step, at, result, resultBytes } of steps) {
      const name = `${id} ${step}`;
      if ((witnessed.get(name) ?? at) !== at) faults.push(`${name} was done at ${witnessed.get(name)}, and lost`);
      if (!resultBytes && lastRun.get(name) !== result?.run) faults.push(`${name} ran again after it had finished`);
      if (history.filter((entry) => entry.kind === 'done' && entry.step === step).length !== 1)
        faults.push(`${name} did not finish exactly once`);
      if (step === 'check' && result.value !== '70000') faults.push(`${name} read ${result.value}`);
    }
  }
  return faults;
}

export function wrongDeliveries(received, home, tasks) {
  const counts = new Map(received);
  for (const line of linesOf(home, 'commands.log')) counts.set(line, (counts.get(line) ?? 0) + 1);
  const expected = tasks.flatMap(({ id, type }) => [
    ...EXPECTED[type].sends.map((what) => `${id} ${what}`),
    ...(type === 'mixed' ? [`once ${Math.floor(Number(id.slice(1)) / 5)}`] : []),
  ]);
  return [...new Set([...expected, ...counts.keys()])]
    .filter((what) => counts.get(what) !== 1)
    .map((what) => `${what} was delivered ${counts.get(what) ?? 0} times`);
}

export function strayFiles(home) {
  const expected =
    /^(state\/[^./][^/]*\/(state\.json|journal\.jsonl|(results|logs|snapshot)\/\w[\w.-]*)|out\/[^/]+\/done\.txt)$/;
  const files = ['state', 'out'].flatMap((top) =>
    readdirSync(join(home, top), { recursive: true, withFileTypes: true })
      .filter((entry) => !entry.isDirectory())
      .map((entry) => join(entry.parentPath, entry.name).slice(home.length + 1)),
  );
  const own = files.filter((path) => path.startsWith('state/.'));
  const stray = files.filter((path) => !own.includes(path) && !expected.test(path));
  // The daemon keeps a handful of its own. More means that each kill leaves one.
  return [...stray, ...(own.length > 10 ? own : [])].map((path) => `stray file ${path}`);
}
