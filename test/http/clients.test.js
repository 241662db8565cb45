// What particular clients of the API need.
import { expect, test } from 'vitest';
import { rawRequest, startDaemon } from './daemon.js';

const rpc = (api, method, params, headers) => api.post('/mcp', { jsonrpc: '2.0', id: 1, method, params }, headers);

test('every parameter of every MCP tool has a JSON type, and a string stays a string', async () => {
  const api = await startDaemon();
  const { tools } = (await rpc(api, 'tools/list')).body.result;
  const parameters = tools.flatMap(({ name, inputSchema }) =>
    Object.entries(inputSchema.properties).map(([field, schema]) => ({ name: `${name}.${field}`, ...schema })),
  );
  expect(parameters.filter(({ type, anyOf }) => !type && !anyOf)).toEqual([]);
  expect(parameters.find(({ name }) => name === 'event.value').description).toBe('Its body, as JSON');

  await api.run('t', 'listener');
  await rpc(api, 'tools/call', { name: 'event', arguments: { id: 't', name: 'paid', value: 'true' } });
  expect((await api.until('t', { phase: 'done' })).result).toBe('true');
});

test('a client of MCP 2026-07-28 gets a plain 400, from which it can fall back', async () => {
  const { status, body } = await rpc(await startDaemon(), 'tools/list', {}, { 'mcp-protocol-version': '2026-07-28' });
  expect([status, body.error.code, body.error.message]).toEqual([400, -32000, expect.stringContaining('2025-11-25')]);
});

test('the OpenAPI document names the address that was asked', async () => {
  const api = await startDaemon({ token: 'a-long-enough-token' });
  expect((await api.get('/openapi.json')).body.servers).toEqual([{ url: api.url }]);
  const headers = { host: 'ledger.test', 'x-forwarded-proto': 'https', authorization: 'Bearer a-long-enough-token' };
  const { text } = await rawRequest(api.url, '/openapi.json', { headers });
  expect(JSON.parse(text).servers).toEqual([{ url: 'https://ledger.test' }]);
});
