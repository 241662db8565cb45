// Real daemons on temporary homes, for the benchmarks and the soak.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { Agent, request } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

const BIN = fileURLToPath(new URL('../../dist/cli/bin.cjs', import.meta.url));

/** Seconds that `work` takes. */
export async function timed(work) {
  const began = performance.now();
  await work();
  return (performance.now() - began) / 1000;
}

/** Calls `work(0)` to `work(count - 1)`, `width` at a time. */
export async function inParallel(count, width, work) {
  let next = 0;
  const lane = async () => {
    while (next < count) await work(next++);
  };
  await Promise.all(Array.from({ length: width }, lane));
}

export async function withHome(files, use) {
  const home = mkdtempSync(join(tmpdir(), 'stepledger-bench-'));
  try {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(home, name)), { recursive: true });
      writeFileSync(join(home, name), content);
    }
    return await use(home);
  } finally {
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** Of a process and all below it. @public for bench/peers */
export function megabytesOf(root) {
  const table = execFileSync('ps', ['-A', '-o', 'pid=,ppid=,rss='], { encoding: 'utf8' });
  const rows = table.split('\n').map((line) => line.trim().split(/\s+/).map(Number));
  const sum = ([pid, , rss]) => rows.reduce((all, row) => all + (row[1] === pid ? sum(row) : 0), rss / 1024);
  return sum(rows.find(([pid]) => pid === root));
}

/**
 * node:http rather than fetch, which would take a good part of the CPU that is being measured.
 * @public for bench/peers
 */
export function call(agent, url, method, body) {
  return new Promise((resolve, reject) => {
    const headers = body && { 'content-type': 'application/json' };
    const sent = request(url, { method, agent, headers }, (reply) => {
      const chunks = [];
      reply.on('data', (chunk) => chunks.push(chunk)).on('error', reject);
      reply.on('end', () => {
        const text = Buffer.concat(chunks).toString();
        if (reply.statusCode < 400) resolve(text && JSON.parse(text));
        else reject(Object.assign(new Error(`${method} ${url}: ${text}`), { status: reply.statusCode }));
      });
    });
    sent.on('error', reject).end(body && JSON.stringify(body));
  });
}

/** Returns at once. `serving` resolves when it does, and the calls wait for that. */
export function spawnDaemon(home, args = []) {
  const child = spawn(process.execPath, [BIN, 'serve', '--home', home, '--port', '0', ...args]);
  const exited = once(child, 'close');
  const agent = new Agent({ keepAlive: true });
  let output = '';
  const serving = new Promise((resolve, reject) => {
    const look = (data) => {
      const url = /listening on (http:[\w/.:]+)/.exec(data)?.[1];
      output = (output + data).slice(-4000);
      if (url) resolve(url);
    };
    for (const stream of [child.stdout, child.stderr]) stream.on('data', look);
    exited.then(() => reject(new Error(`The daemon exited:\n${output}`)));
  });
  serving.catch(() => {});
  const send = async (method, path, body) => call(agent, (await serving) + path, method, body);
  const daemon = {
    pid: child.pid,
    serving,
    exited,
    send,
    output: () => output,
    get: (path) => send('GET', path),
    post: (path, body) => send('POST', path, body),
    /** Makes a task and waits until it has the phase. */
    async run(task, phase = 'done') {
      const { id } = await daemon.post('/tasks', task);
      const view = await daemon.get(`/tasks/${id}?wait=10m`);
      if (view.phase !== phase)
        throw new Error(`${id} is ${view.phase}: ${JSON.stringify(view.error ?? view.blocked)}`);
      return view;
    },
    megabytes: () => megabytesOf(child.pid),
    async runnersStopped() {
      while ((await daemon.get('/health')).runners.length > 0) await pause(5000);
    },
    /** Linux only. */
    cpuSeconds() {
      const fields = readFileSync(`/proc/${child.pid}/stat`, 'utf8').split(') ')[1].split(' ');
      return (Number(fields[11]) + Number(fields[12])) / 100;
    },
    async kill(signal = 'SIGKILL') {
      child.kill(signal);
      await exited;
      agent.destroy();
    },
  };
  return daemon;
}

export async function withDaemon(home, use, args) {
  const daemon = spawnDaemon(home, args);
  try {
    await daemon.serving;
    return await use(daemon);
  } finally {
    await daemon.kill();
  }
}
