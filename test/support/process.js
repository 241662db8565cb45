// Real stepledger processes, run from dist/. Each is killed when its test ends.
import { spawn } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished } from 'vitest';

export const BIN = fileURLToPath(new URL('../../dist/cli/bin.cjs', import.meta.url));

/** Starts a command. `exited` gives `{ code, signal, stdout, stderr }`. */
export function launch(args, { cwd, env, bin = BIN } = {}) {
  const child = spawn(process.execPath, [bin, ...args], { cwd, env: { ...process.env, ...env } });
  const seen = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr']) {
    child[stream].setEncoding('utf8').on('data', (text) => {
      seen[stream] += text;
    });
  }
  const exited = new Promise((resolve) => child.on('close', (code, signal) => resolve({ code, signal, ...seen })));
  const kill = (signal = 'SIGKILL') => {
    child.kill(signal);
    return exited;
  };
  onTestFinished(() => kill());
  return { child, exited, kill, output: () => seen.stdout + seen.stderr };
}

/** Runs a command in the home, to its end. */
export const cli = (home, args, { env } = {}) => launch(args, { cwd: home.dir, env }).exited;

/** Starts a daemon on a free port, and resolves once it serves. */
export async function serve(home, { args = [], env, bin } = {}) {
  const daemon = launch(['serve', '--home', home.dir, '--port', '0', ...args], { env, bin });
  const url = await new Promise((resolve, reject) => {
    const look = () => {
      const found = /listening on (http:\/\/[\w.:[\]-]+:\d+)/i.exec(daemon.output());
      if (!found) return;
      daemon.child.stdout.off('data', look);
      daemon.child.stderr.off('data', look);
      resolve(found[1]);
    };
    daemon.child.stdout.on('data', look);
    daemon.child.stderr.on('data', look);
    daemon.exited.then(() => reject(new Error(`The daemon exited before serving:\n${daemon.output()}`)));
  });
  return { ...daemon, ...client(url, env?.STEPLEDGER_TOKEN) };
}

export function client(url, token) {
  const request = async (method, path, body, headers) => {
    const response = await fetch(url + path, {
      method,
      headers: { ...(token && { authorization: `Bearer ${token}` }), ...headers },
      body: body === undefined || typeof body === 'string' ? body : JSON.stringify(body),
    });
    const text = await response.text();
    const json = /json/.test(response.headers.get('content-type') ?? '') && text;
    return { status: response.status, headers: response.headers, text, body: json ? JSON.parse(text) : undefined };
  };
  const task = async (id) => (await request('GET', `/tasks/${id}`)).body;
  return {
    url,
    request,
    task,
    get: (path, headers) => request('GET', path, undefined, headers),
    post: (path, body, headers) => request('POST', path, body, headers),
    /** Waits until the task has these fields, and returns it. */
    async until(id, fields) {
      let seen;
      await expect.poll(async () => (seen = await task(id))).toMatchObject(fields);
      return seen;
    },
  };
}
