// A daemon with users, and a client for each.
import { expect } from 'vitest';
import { startDaemon } from '../http/daemon.js';
import { client } from '../support/process.js';

export const tokenOf = (name) => `token-of-${name}-0123`;
const ROLES = { vera: 'viewer', ana: 'approver', bo: 'approver', cy: 'approver', bot: 'worker', root: 'admin' };
export const USERS = Object.fromEntries(
  Object.entries(ROLES).map(([name, role]) => [name, { role, token: tokenOf(name) }]),
);

/** The client at the top has STEPLEDGER_TOKEN. */
export async function startTeam({ config, files, ...options } = {}) {
  const text = (more) => JSON.stringify({ users: USERS, ...config, ...more });
  const api = await startDaemon({
    token: tokenOf('owner'),
    files: { ...files, 'stepledger.config.json': text() },
    ...options,
  });
  const clients = Object.fromEntries(Object.keys(USERS).map((name) => [name, client(api.url, tokenOf(name))]));
  async function reload(more) {
    api.home.write('stepledger.config.json', text(more));
    expect(await api.post('/reload')).toMatchObject({ status: 200 });
  }
  return { ...api, ...clients, nobody: client(api.url), reload };
}

/** Calls an MCP tool over HTTP. */
export async function callTool(as, name, args) {
  const { body } = await as.post('/mcp', {
    jsonrpc: '2.0',
    id: 1,
    method: 'tools/call',
    params: { name, arguments: args },
  });
  return { isError: body.result.isError, text: body.result.content[0].text };
}
