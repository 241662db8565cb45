import { createHmac } from 'node:crypto';
import { inspect } from 'node:util';
import { describe, expect, test } from 'vitest';
import { Fatal, NotSent, RetryAfter } from '../../src/base/errors.ts';
import { signWebhook } from '../../src/base/webhook-signature.ts';
import { channelsConfigSchema } from '../../src/channels/config.ts';
import { connectionOptions } from '../../src/channels/email.ts';
import { createChannels } from '../../src/channels/index.ts';
import { closedPort, KINDS, SECRET, startChannelServer, TOKEN } from '../support/channel-servers.js';
import { fakeClock } from '../support/fake-clock.js';
import { startReceiver } from '../support/receiver.js';

const open = (config, clock) => createChannels(channelsConfigSchema.parse({ team: config }), clock).get('team');
const hello = { title: 'Week 44', text: '已完成: shipped' };

/** What the engine would make of one try, and its error, which never holds a secret. */
async function attempt(channel, message = hello, delivery = {}) {
  try {
    await channel.deliver(message, { key: 'key-1', signal: new AbortController().signal, ...delivery });
    return { outcome: 'sent' };
  } catch (error) {
    expect(inspect(error)).not.toMatch(new RegExp(`${TOKEN}|${SECRET}`));
    const unsent = error instanceof NotSent && (error.retry ? 'unsent' : 'refused');
    return {
      outcome: unsent || (error instanceof RetryAfter ? 'later' : 'unknown'),
      message: error.message,
      ms: error.ms,
    };
  }
}

const answering = (kind, status, body = '', headers = {}) =>
  startChannelServer(kind, { before: (_request, response) => response.writeHead(status, headers).end(body) });

describe.each(KINDS)('%s', (kind) => {
  test('a message arrives, signed as the receiver demands', async () => {
    const server = await startChannelServer(kind);
    expect(await attempt(open(server.config))).toEqual({ outcome: 'sent' });
    expect(server.messages).toHaveLength(1);
    expect(`${server.messages[0].title}\n${server.messages[0].text}`).toContain('Week 44\n已完成: shipped');
  });

  test('a refused connection is certainly not sent', async () => {
    const url = `${kind === 'email' ? `smtp://bot:${SECRET}@` : 'http://'}127.0.0.1:${await closedPort()}/${TOKEN}`;
    const { config } = await startChannelServer(kind);
    expect(await attempt(open({ ...config, url }))).toMatchObject({
      outcome: 'unsent',
      message: expect.stringContaining('ECONNREFUSED'),
    });
  });

  test('an abort after the receiver has the message leaves the outcome unknown, for a person to settle', async () => {
    const abort = new AbortController();
    const server = await startChannelServer(kind, { after: () => new Promise(() => abort.abort()) });
    const channel = open(server.config);
    expect(await attempt(channel, hello, { signal: abort.signal })).toMatchObject({ outcome: 'unknown' });
    expect(channel.ifUnknown).toBe('ask');
  });

  test('a receiver that never replies times out', async () => {
    const server = await startChannelServer(kind, { after: () => new Promise(() => {}) });
    expect((await attempt(open({ ...server.config, timeout: '200ms' }))).message).toMatch(/timed out after 200ms/);
  });

  test('nothing leaves once aborted, or if beforeSend throws', async () => {
    const server = await startChannelServer(kind);
    const channel = open(server.config);
    expect(await attempt(channel, hello, { signal: AbortSignal.abort() })).toMatchObject({ outcome: 'unsent' });
    const beforeSend = () => Promise.reject(new Error('taken'));
    expect(await attempt(channel, hello, { beforeSend })).toMatchObject({ message: 'taken' });
    await attempt(channel);
    expect(server.messages).toHaveLength(1);
  });
});

describe('over HTTP', () => {
  test.each([
    [204, 'sent'],
    [400, 'refused'],
    [410, 'refused'],
    [408, 'unsent'],
    [429, 'unsent'],
    [503, 'unsent'],
    [500, 'unknown'],
    [504, 'unknown'],
  ])('status %i means %s', async (status, outcome) => {
    expect(await attempt(open((await answering('webhook', status)).config))).toMatchObject({ outcome });
  });

  test.each([
    ['feishu', 200, { code: 11232, msg: 'frequency limited' }, 'later'],
    ['feishu', 400, { code: 99991400 }, 'later'],
    ['feishu', 200, { code: 19024, StatusCode: 0 }, 'refused'],
    ['feishu', 200, { StatusCode: 0 }, 'sent'],
    ['dingtalk', 200, { errcode: 410100 }, 'later'],
    ['dingtalk', 200, { errcode: '0' }, 'sent'],
    ['dingtalk', 502, { errcode: 1 }, 'unknown'],
    ['wecom', 200, { errcode: 45009 }, 'later'],
    ['wecom', 200, { errcode: 93000 }, 'refused'],
    ['wecom', 200, 'Please log in', 'unknown'],
    ['slack', 410, 'channel_is_archived', 'refused'],
  ])('%s answering %i %j means %s', async (kind, status, body, outcome) => {
    const { config } = await answering(kind, status, JSON.stringify(body));
    expect(await attempt(open(config))).toMatchObject({ outcome });
  });

  test.each(['webhook', 'feishu', 'dingtalk'])('%s with the wrong secret is refused for good', async (kind) => {
    const { config } = await startChannelServer(kind);
    expect(await attempt(open({ ...config, secret: 'wrong' }))).toMatchObject({ outcome: 'refused' });
  });

  test('Retry-After sets the delay, in seconds or as a date', async () => {
    const delay = async (value) =>
      (await attempt(open((await answering('slack', 429, '', { 'retry-after': value })).config))).ms;
    expect(await delay('30')).toBe(30_000);
    expect(await delay(new Date(Date.now() + 3_600_000).toUTCString())).toBeGreaterThan(3_000_000);
    expect(await delay('9'.repeat(30))).toBe(86_400_000);
  });

  test.each([
    [307, 'refused'],
    [303, 'unknown'],
  ])('a %i is not followed, and means %s', async (status, outcome) => {
    const elsewhere = await startReceiver();
    const { config } = await answering('webhook', status, '', { location: elsewhere.url });
    expect(await attempt(open(config))).toMatchObject({ outcome });
    expect(elsewhere.requests).toEqual([]);
  });

  test('a connection that breaks after the request leaves the outcome unknown', async () => {
    const { config } = await startChannelServer('slack', { after: (_messages, response) => response.destroy() });
    expect(await attempt(open(config))).toMatchObject({ outcome: 'unknown' });
  });

  test('a failed TLS handshake is certainly not sent', async () => {
    const { config } = await startChannelServer('slack');
    const url = config.url.replace('http:', 'https:');
    expect(await attempt(open({ ...config, url }))).toMatchObject({ outcome: 'unsent' });
  });

  test('a receiver that echoes the request puts no secret in the error', async () => {
    const { url } = await startReceiver((request, response) =>
      response.writeHead(403).end(`denied ${request.url} ${request.headers.authorization}`),
    );
    const headers = { authorization: `Bearer ${SECRET}` };
    const { message } = await attempt(open({ kind: 'webhook', url: `${url}/in/${TOKEN}?k=${TOKEN}2`, headers }));
    expect(message).toContain('HTTP 403 denied /in/***?k=*** ***');
  });

  test('an idempotent webhook is sent again with the same key and body', async () => {
    const server = await startChannelServer('webhook', { idempotent: true });
    const channel = open(server.config);
    await attempt(channel);
    await attempt(channel);
    expect(channel.ifUnknown).toBe('resend');
    expect(server.messages).toMatchObject([{ key: 'key-1' }]);
    expect(server.requests[1].body).toBe(server.requests[0].body);
  });

  test("the signature matches Standard Webhooks' own example", () => {
    const secret = ['whsec', 'MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw'].join('_');
    expect(signWebhook(secret, 'msg_p5jXN8AQM9LWM0D4loKWxJek', '1614265330', '{"test": 2432232314}')).toBe(
      'v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=',
    );
  });

  test.each(['dingtalk', 'wecom'])('%s is never sent more than 20 messages a minute', async (kind) => {
    const clock = fakeClock();
    const server = await startChannelServer(kind, { clock });
    const channel = open(server.config, clock);
    const outcomes = await Promise.all(Array.from({ length: 25 }, () => attempt(channel)));
    expect(outcomes.filter(({ outcome }) => outcome === 'later')).toHaveLength(5);
    clock.advance(outcomes.at(-1).ms);
    expect(await attempt(channel)).toEqual({ outcome: 'sent' });
    expect([server.messages.length, server.refusals]).toEqual([21, []]);
  });

  test('feishu is never sent more than 5 messages a second', async () => {
    const server = await startChannelServer('feishu');
    const channel = open(server.config);
    await Promise.all(Array.from({ length: 7 }, () => attempt(channel)));
    expect([server.messages.length, server.refusals]).toEqual([7, []]);
  });

  test.each(['slack', 'feishu', 'dingtalk', 'wecom'])('mentions and markup reach %s as text', async (kind) => {
    const server = await startChannelServer(kind);
    const text = '<!channel> <@U1> <at user_id="all">x</at> @all @所有人 <font color="red">a</font> me@example.com';
    await attempt(open(server.config), { title: '<!here>', text });
    const [{ text: arrived }] = server.messages;
    expect(arrived).not.toMatch(/<[!@/a-z]|@all|@所有人/);
    expect(arrived.replaceAll('\u200b', '').replaceAll('&lt;', '<').replaceAll('&gt;', '>')).toBe(`<!here>\n${text}`);
  });
});

describe('mail', () => {
  const refusing = (responseCode) => Object.assign(new Error('No'), { responseCode });

  test('keeps its Message-ID over tries, and its title cannot add a header', async () => {
    const server = await startChannelServer('email');
    const channel = open({ ...server.config, bcc: 'boss@example.com' });
    const message = { title: '周报\r\nBcc: thief@example.com', text: 'a\n.\nb', html: '<p>a</p>' };
    for (const key of ['one', 'one', 'two']) await attempt(channel, message, { key });
    const [first, second, third] = server.messages;
    expect(first).toMatchObject({
      subject: '周报 Bcc: thief@example.com',
      recipients: ['team@example.com', 'boss@example.com'],
      text: expect.stringContaining('a\n.\nb'),
      html: expect.stringContaining('<p>a</p>'),
    });
    expect(first.bcc).toBeUndefined();
    expect(second.messageId).toBe(first.messageId);
    expect(third.messageId).not.toBe(first.messageId);
  });

  test.each([
    [451, 'unsent'],
    [554, 'refused'],
  ])('answered with %i after its text is %s', async (code, outcome) => {
    const onData = (stream, _session, done) => stream.resume().on('end', () => done(refusing(code)));
    const { config } = await startChannelServer('email', { smtp: { onData } });
    expect(await attempt(open(config))).toMatchObject({ outcome });
  });

  test.each([
    [450, 'unsent'],
    [550, 'refused'],
  ])('goes to nobody if one recipient gets %i', async (code, outcome) => {
    const onRcptTo = ({ address }, _session, done) => done(address.startsWith('gone') ? refusing(code) : null);
    const server = await startChannelServer('email', { smtp: { onRcptTo } });
    expect(await attempt(open({ ...server.config, cc: 'gone@example.com' }))).toMatchObject({
      outcome,
      message: expect.stringContaining('gone@example.com'),
    });
    await attempt(open(server.config));
    expect(server.messages).toHaveLength(1);
  });

  test('with the wrong password is refused, and the password is not repeated', async () => {
    const { config } = await startChannelServer('email');
    expect(await attempt(open({ ...config, password: `${TOKEN}!` }))).toMatchObject({ outcome: 'refused' });
  });

  test('to another machine demands verified TLS before a password', async () => {
    const { options } = await connectionOptions({ url: 'smtp://bot:pw@mail.example.com:587' });
    expect(options.requireTLS).toBe(true);
    expect(options.tls).toEqual({});
  });
});

test('an unknown channel names those there are', () => {
  const channels = createChannels({ ops: { kind: 'slack', url: 'http://127.0.0.1/x' } });
  expect(() => channels.get('constructor')).toThrow(Fatal);
  expect(() => channels.get('team')).toThrow(/no channel "team". Configured: ops/);
});

test.each([
  { kind: 'irc', url: `https://example.com/${TOKEN}` },
  { kind: 'slack', url: `ftp://example.com/${TOKEN}` },
  { kind: 'slack', url: TOKEN },
  { kind: 'slack', url: 'https://example.com', timeout: 'soon' },
  { kind: 'wecom', url: 'https://example.com', secret: TOKEN },
  { kind: 'webhook', url: 'https://example.com', secret: `whsec_${TOKEN}` },
  { kind: 'webhook', url: 'https://example.com', headers: { a: `${TOKEN}\r\nb: c` } },
  { kind: 'email', url: 'smtp://example.com', from: 'a@example.com', to: [] },
])('a bad channel is refused without repeating its secret: %j', (team) => {
  const { error } = channelsConfigSchema.safeParse({ team });
  expect(error.issues[0].path[0]).toBe('team');
  expect(error.message).not.toContain(TOKEN);
});

test.each([
  ['feishu', 400, { code: 9499, msg: 'too many request' }, 'later'],
  ['feishu', 400, { code: 9499, msg: 'Bad Request' }, 'refused'],
  ['dingtalk', 200, { errcode: 660026, errmsg: 'sending too many messages per minute' }, 'later'],
  ['wecom', 200, { errcode: 45011, errmsg: 'api freq out of limit' }, 'later'],
])('%s answering %i %j is %s', async (kind, status, body, outcome) => {
  const server = await answering(kind, status, JSON.stringify(body));
  expect(await attempt(open(server.config))).toMatchObject({ outcome });
});

test('a secret that may be base64 is signed both as it is written and decoded', async () => {
  const secret = Buffer.from(SECRET).toString('base64');
  const { config, requests } = await startChannelServer('webhook');
  expect(await attempt(open({ ...config, secret }))).toEqual({ outcome: 'sent' });
  const { headers, body } = requests[0];
  const sign = (key) =>
    createHmac('sha256', key).update(`key-1.${headers['webhook-timestamp']}.${body}`).digest('base64');
  expect(headers['webhook-signature']).toBe(`v1,${sign(secret)} v1,${sign(SECRET)}`);
});
