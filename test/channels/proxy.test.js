// Models and channels behind a proxy. Every address here is one that the test itself listens on.
import { once } from 'node:events';
import { createServer, request as forward } from 'node:http';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { createChannels } from '../../src/channels/index.ts';
import { createModels } from '../../src/model/index.ts';
import { closedPort, startChannelServer } from '../support/channel-servers.js';
import { startModelServer } from '../support/model-server.js';

async function listen(server, host) {
  await once(server.listen(0, host), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `${host}:${server.address().port}`;
}

/** Passes everything on to `target`, whatever host was asked for, and refuses tunnels. */
async function startRelay(target, host = '127.0.0.1') {
  const seen = [];
  const server = createServer((incoming, response) => {
    seen.push({ url: incoming.url, login: incoming.headers['proxy-authorization'] });
    const { pathname, search } = new URL(incoming.url, target);
    const options = { method: incoming.method, headers: incoming.headers, agent: false };
    const pass = (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers));
    incoming.pipe(forward(new URL(pathname + search, target), options, pass));
  }).on('connect', ({ url }, socket) => {
    seen.push({ url });
    socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
  });
  return { seen, address: await listen(server, host) };
}

function setProxy(variables) {
  for (const name of ['HTTP_PROXY', 'HTTPS_PROXY', 'NO_PROXY']) {
    vi.stubEnv(name.toLowerCase(), undefined).stubEnv(name, variables[name]);
  }
  onTestFinished(() => vi.unstubAllEnvs());
}

const SENDERS = {
  async model() {
    const server = await startModelServer(() => 'ok');
    const send = (url) =>
      createModels({ main: server.model(undefined, { url }) })
        .get()
        .generate({ messages: [{ role: 'user', text: 'Hello' }] });
    return { url: server.url, send, arrived: server.requests, unsent: 'Error' };
  },
  async channel() {
    const { config, messages } = await startChannelServer('dingtalk');
    const send = (url) =>
      createChannels({ team: { ...config, url } })
        .get('team')
        .deliver({ text: 'Hello' }, { key: 'k', signal: new AbortController().signal });
    return { url: config.url, send, arrived: messages, unsent: 'NotSent' };
  },
};

// Only Linux answers on all of 127.0.0.0/8.
describe.runIf(process.platform === 'linux').each(Object.keys(SENDERS))('a %s', (kind) => {
  async function setUp() {
    const sender = await SENDERS[kind]();
    const [proxy, far] = [await startRelay(sender.url), await startRelay(sender.url, '127.0.0.2')];
    return { ...sender, proxy, far, farUrl: sender.url.replace(/127[\d.:]+/, far.address) };
  }

  test('goes through HTTP_PROXY with its login, but not to 127.0.0.1 or a host in NO_PROXY', async () => {
    const { url, farUrl, send, arrived, proxy, far } = await setUp();
    const HTTP_PROXY = `http://me:pass@${proxy.address}`;
    setProxy({ HTTP_PROXY });
    await send(farUrl);
    await send(url);
    setProxy({ HTTP_PROXY, NO_PROXY: 'example.test,127.0.0.2' });
    await send(farUrl);
    expect(proxy.seen).toEqual([{ url: expect.stringContaining(far.address), login: `Basic ${btoa('me:pass')}` }]);
    expect([far.seen.length, arrived.length]).toEqual([1, 3]);
  });

  test('asks HTTPS_PROXY for a tunnel, and a refusal or a dead proxy means that nothing was sent', async () => {
    const { farUrl, send, proxy, far, unsent } = await setUp();
    setProxy({ HTTPS_PROXY: `http://${proxy.address}` });
    await expect(send(farUrl.replace('http', 'https'))).rejects.toMatchObject({
      name: unsent,
      message: expect.stringContaining('403'),
    });
    setProxy({ HTTP_PROXY: `http://127.0.0.1:${await closedPort()}` });
    await expect(send(farUrl)).rejects.toMatchObject({
      name: unsent,
      message: expect.stringContaining('ECONNREFUSED'),
    });
    expect([proxy.seen, far.seen]).toEqual([[{ url: far.address }], []]);
  });

  test('names a proxy variable that is no address, without its password', async () => {
    const { farUrl, send } = await setUp();
    setProxy({ HTTP_PROXY: 'http://me:hunter2@' });
    const { message } = await send(farUrl).catch((error) => error);
    expect([message.includes('HTTP_PROXY'), message.includes('hunter2')]).toEqual([true, false]);
  });
});
