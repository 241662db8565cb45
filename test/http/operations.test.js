import { context, SpanStatusCode, trace } from '@opentelemetry/api';
import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-node';
import { expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { task } from '../../src/index.ts';
import { ACTION_NAMES } from '../../src/steps/views/action-table.ts';
import { startDaemon } from './daemon.js';

test('OpenAPI has every route, no dangling reference, and schemas that real replies fit', async () => {
  const api = await startDaemon();
  const { body: document, text } = await api.get('/openapi.json');
  const routes = Object.entries(document.paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((m) => `${m} ${path}`),
  );
  const expected = [
    ...['', 'health', 'task-types', 'openapi.json', 'metrics', 'stream', 'tasks', 'schedules'].map(
      (path) => `get /${path}`,
    ),
    ...['', '/steps', '/history', '/logs', '/stream', '/audit', '/files', '/files/{path}'].map(
      (rest) => `get /tasks/{id}${rest}`,
    ),
    ...ACTION_NAMES.map((name) => `post /tasks/{id}/${name === 'event' ? 'events/{name}' : name}`),
    ...['put', 'get', 'delete'].map((method) => `${method} /schedules/{name}`),
    ...['get /tasks/{id}/edits', 'get /tasks/{id}/kept', 'get /tasks/{id}/kept/{path}'],
    'post /tasks/{id}/fork',
    'get /schedule-preview',
    ...['post /bulk/{action}', 'post /schedules/{name}/run', 'put /tasks/{id}/files/{path}'],
    ...['get /materials', 'get /materials/{path}', 'put /materials/{path}', 'delete /materials/{path}'],
    ...[
      'post /tasks',
      'delete /tasks/{id}',
      'post /mcp',
      'get /whoami',
      'post /links/rotate',
      'post /events/{id}/{name}/{key}',
      'get /answer/{id}/{block}/{digest}/{key}',
      'post /answer/{id}/{block}/{digest}/{key}',
      'get /tasks/{id}/questions/{block}',
      'post /reload',
      'post /hooks/{name}',
    ],
  ];
  expect(routes.sort()).toEqual(expected.sort());
  const references = [...text.matchAll(/"\$ref":"([^"]+)"/g)].map(([, target]) => target);
  expect(references).toContain('#/components/schemas/Task');
  for (const target of references) expect(document).toHaveProperty(target.split('/').slice(1));
  const json = ({ content }) => content['application/json'].schema;
  expect(json(document.paths['/tasks/{id}/resolve'].post.requestBody).required).toEqual(['happened']);

  expect(json(document.paths['/tasks'].post.requestBody).properties.priority.description).toMatch(/Higher/);

  await api.run('a', 'greet', { name: 'Ada' });
  await api.run('b', 'approval');
  const paths = [
    '/health',
    '/tasks',
    '/task-types',
    ...['', '/steps', '/history', '/audit', '/files'].map((r) => `/tasks/{id}${r}`),
  ];
  for (const path of paths) {
    const whole = { ...json(document.paths[path].get.responses[200]), $defs: document.components.schemas };
    const schema = z.fromJSONSchema(JSON.parse(JSON.stringify(whole).replaceAll('#/components/schemas/', '#/$defs/')));
    for (const id of ['a', 'b'])
      expect(schema.safeParse((await api.get(path.replace('{id}', id))).body).error).toBeUndefined();
  }
});

test('metrics count what happened before the first scrape, and a scrape adds nothing', async () => {
  const api = await startDaemon();
  await api.run('a', 'greet', { name: 'Ada' });
  await api.run('b', 'approval');
  await api.get('/metrics');
  const { text, headers } = await api.get('/metrics');
  expect(headers.get('content-type')).toContain('text/plain');
  expect(text.split('\n')).toEqual(
    expect.arrayContaining([
      'stepledger_tasks{type="greet",phase="done"} 1',
      'stepledger_tasks{type="approval",phase="blocked"} 1',
      'stepledger_tasks_flagged{type="approval",health="overdue"} 0',
      'stepledger_tasks_finished_total{type="greet",phase="done"} 1',
      'stepledger_steps_done_total{type="greet"} 2',
      'stepledger_blocks_total{type="approval",reason="question"} 1',
      '# TYPE stepledger_attempt_duration_seconds histogram',
      'stepledger_attempt_duration_seconds_bucket{le="+Inf",type="greet"} 2',
      'stepledger_attempt_duration_seconds_count{type="greet"} 2',
      'stepledger_store_up 1',
    ]),
  );
});

test("with an SDK, a task is a span, each attempt is its child, and a step's own spans go inside", async () => {
  const flaky = task('flaky').each('call', { over: () => ['x'], backoff: 0 }, async ({ attempt }) => {
    if (attempt === 1) throw new Error('Not yet');
    await Promise.resolve();
    trace.getTracer('user').startSpan('inner').end();
  });
  const api = await startDaemon({ tasks: [flaky] });
  const exporter = new InMemorySpanExporter();
  new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).register();
  onTestFinished(() => [trace, context].forEach((part) => void part.disable()));

  await api.run('a', 'flaky');
  const named = (name) => exporter.getFinishedSpans().filter((span) => span.name === name);
  await expect.poll(() => named('task flaky').at(-1)?.attributes).toMatchObject({ 'stepledger.task.phase': 'done' });
  const [failed, passed] = named('step call');
  expect(failed.status).toEqual({ code: SpanStatusCode.ERROR, message: 'Not yet' });
  expect(passed.attributes).toMatchObject({
    'stepledger.task.id': 'a',
    'stepledger.step': 'call[x]',
    'stepledger.attempt': 2,
  });
  expect(passed.parentSpanContext.spanId).toBe(named('task flaky').at(-1).spanContext().spanId);
  expect(named('inner')[0].parentSpanContext.spanId).toBe(passed.spanContext().spanId);
});

test('a schedule that was read can be changed and sent back, but a misspelt field is refused', async () => {
  const api = await startDaemon();
  const put = (body) => api.request('PUT', '/schedules/daily', body);
  const { body } = await put({ cron: '0 9 * * *', task: { type: 'checklist', input: { steps: ['a'] } } });
  expect(await put({ ...body, paused: true })).toMatchObject({ status: 200, body: { paused: true, upcoming: [] } });
  expect(await put({ ...body, pause: true })).toMatchObject({ status: 400, text: expect.stringContaining('pause') });
});
