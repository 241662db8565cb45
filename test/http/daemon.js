import { request as httpRequest } from 'node:http';
import { expect, onTestFinished } from 'vitest';
import { silentLog } from '../../src/base/log.ts';
import { createDaemon } from '../../src/embedded.ts';
import { task, z } from '../../src/index.ts';
import { makeHome } from '../support/home.js';
import { client } from '../support/process.js';

export const greet = task('greet', { input: z.object({ name: z.string() }), goal: ({ name }) => `Greet ${name}` })
  .step('word', ({ input }) => `Hello, ${input.name}`)
  .step('write', async ({ id, results, writeFile }) => {
    await writeFile(`out/${id}/hello.txt`, results.word);
    return results.word;
  });

export const approval = task('approval').step('approve', ({ ask }) =>
  ask('ok', { who: 'editor', what: 'Publish it?', answer: z.boolean() }),
);

const listener = task('listener').step('hear', ({ waitFor }) => waitFor('paid'));

/** Options for a quiet daemon on a free port that takes nothing from the environment. */
export const quiet = (home) => ({ home: home.dir, port: 0, log: silentLog, token: '', databaseUrl: '' });

/** A daemon in this process, with a client for it. */
export async function startDaemon({ files, home = makeHome(files), ...options } = {}) {
  const daemon = await createDaemon({ ...quiet(home), tasks: [greet, approval, listener], ...options });
  onTestFinished(() => daemon.stop(0));
  const api = client(daemon.url, options.token);
  /** Starts a task, and returns it once it is at rest. */
  async function run(id, type, input) {
    expect(await api.post('/tasks', { id, type, input })).toMatchObject({ status: 201 });
    return (await api.get(`/tasks/${id}?wait=60s`)).body;
  }
  return { ...api, daemon, home, run };
}

/** A request sent exactly as given: fetch would tidy the path and refuse some headers. */
export function rawRequest(url, path, { method = 'GET', headers, body } = {}) {
  return new Promise((resolve, reject) => {
    const request = httpRequest(url, { path, method, headers, agent: false }, async (response) => {
      const text = Buffer.concat(await response.toArray()).toString();
      resolve({ status: response.statusCode, headers: new Headers(response.headers), text });
    });
    request.on('error', reject).end(body);
  });
}

export function expectProblem(reply, status, detail) {
  expect({ status: reply.status, text: reply.text }).toMatchObject({ status });
  expect(reply.headers.get('content-type')).toContain('application/problem+json');
  const problem = JSON.parse(reply.text);
  expect(problem).toMatchObject({ status, title: expect.any(String), remedy: expect.stringMatching(/\w/) });
  expect(problem.detail).toMatch(detail);
  return problem;
}

/** Opens an event stream, and keeps what it sends in `events`. */
export function follow(url) {
  return new Promise((resolve, reject) => {
    const request = httpRequest(url, { agent: false }, (response) => {
      const stream = { response, events: [], ended: false, latest: () => stream.events.at(-1)?.data };
      let rest = '';
      response.setEncoding('utf8').on('data', (text) => {
        const frames = (rest + text).split('\n\n');
        rest = frames.pop();
        for (const frame of frames) {
          const [, name, data] = /^(?:event: (\w+)\n)?data: (.*)$/s.exec(frame) ?? [];
          if (data) stream.events.push({ name, data: JSON.parse(data) });
        }
      });
      response.on('end', () => Object.assign(stream, { ended: true })).on('error', () => {});
      resolve(stream);
    });
    onTestFinished(() => void request.destroy());
    request.on('error', reject).end();
  });
}

/** A promise that the test resolves, to hold a step at a known place. */
export function gate() {
  let open;
  const passed = new Promise((resolve) => {
    open = resolve;
  });
  onTestFinished(() => open());
  return { passed, open };
}
