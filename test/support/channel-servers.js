// Local stand-ins for each kind of channel. They check signatures and limits, and refuse as the real services do.
import { createHmac } from 'node:crypto';
import { createServer } from 'node:net';
import PostalMime from 'postal-mime';
import { SMTPServer } from 'smtp-server';
import { onTestFinished } from 'vitest';
import { startReceiver } from './receiver.js';

export const KINDS = ['webhook', 'slack', 'feishu', 'dingtalk', 'wecom', 'email'];
export const TOKEN = 'tok3n-in-the-url';
export const SECRET = 's1gning-secret';

const hmac = (key, data) => createHmac('sha256', key).update(data).digest('base64');
const near = (ms, tolerance) => Math.abs(Date.now() - ms) <= tolerance;
const HOUR = 3_600_000;
const errcode = (code, errmsg) => ({ refuse: [200, { errcode: code, errmsg }] });

/** `read` returns `{ text }` for a message that the service would take, else `{ refuse: [status, body] }`. */
const SERVICES = {
  webhook: {
    path: `/hooks/${TOKEN}`,
    secret: `whsec_${Buffer.from(SECRET).toString('base64')}`,
    ok: {},
    read({ headers, body }, json) {
      const { 'webhook-id': id, 'webhook-timestamp': seconds, 'webhook-signature': signature } = headers;
      const signed =
        signature?.split(' ').includes(`v1,${hmac(SECRET, `${id}.${seconds}.${body}`)}`) &&
        near(seconds * 1000, 300_000);
      if (!signed) return { refuse: [401, 'bad signature'] };
      return { title: json.title, text: json.text, key: headers['idempotency-key'] };
    },
  },
  slack: {
    path: `/services/T0000/B0000/${TOKEN}`,
    ok: 'ok',
    read(_request, { text }) {
      if (!text?.trim()) return { refuse: [400, 'no_text'] };
      // Slack cuts a longer text off in silence. A refusal makes a test notice.
      return text.length > 40_000 ? { refuse: [400, 'invalid_payload'] } : { text };
    },
  },
  feishu: {
    path: `/open-apis/bot/v2/hook/${TOKEN}`,
    secret: SECRET,
    ok: { code: 0, msg: 'success', data: {} },
    read({ body }, { timestamp, sign, msg_type, content }, sentWithin) {
      const refuse = (code, msg) => ({ refuse: [200, { code, msg }] });
      if (sign !== hmac(`${timestamp}\n${SECRET}`, '') || !near(timestamp * 1000, HOUR)) {
        return refuse(19021, 'sign match fail or timestamp is not within one hour from current time');
      }
      if (sentWithin(60_000) >= 100 || sentWithin(1000, Date.now) >= 5) return refuse(11232, 'frequency limited');
      const fits = Buffer.byteLength(body) <= 20_000 && msg_type === 'text' && content?.text;
      return fits ? { text: content.text } : refuse(9499, 'Bad Request');
    },
  },
  dingtalk: {
    path: `/robot/send?access_token=${TOKEN}`,
    secret: SECRET,
    ok: { errcode: 0, errmsg: 'ok' },
    read({ url, body }, { msgtype, text }, sentWithin) {
      const { timestamp, sign } = Object.fromEntries(new URL(url, 'http://localhost').searchParams);
      if (sign !== hmac(SECRET, `${timestamp}\n${SECRET}`)) return errcode(310000, 'sign not match');
      if (!near(timestamp, HOUR)) return errcode(310000, 'invalid timestamp');
      if (Buffer.byteLength(body) > 20_000) return errcode(460101, 'message too long, exceed 20000 bytes');
      if (sentWithin(60_000) >= 20) return errcode(410100, 'send too fast');
      return msgtype === 'text' && text?.content ? { text: text.content } : errcode(400105, 'unsupported message');
    },
  },
  wecom: {
    path: `/cgi-bin/webhook/send?key=${TOKEN}`,
    ok: { errcode: 0, errmsg: 'ok' },
    read(_request, json, sentWithin) {
      const text = json[json.msgtype]?.content;
      if (!text) return errcode(44004, 'empty content');
      if (Buffer.byteLength(text) > (json.msgtype === 'text' ? 2048 : 4096)) return errcode(40058, 'exceed max length');
      return sentWithin(60_000) >= 20 ? errcode(45009, 'api freq out of limit') : { text };
    },
  },
};

async function startHttp(kind, { clock, idempotent, before, after }) {
  const service = SERVICES[kind];
  const messages = [];
  const refusals = [];
  const now = clock?.now ?? Date.now;
  const times = [];
  const sentWithin = (ms, time = now) => times.filter((at) => time() - (time === now ? at.own : at.real) < ms).length;
  const answer = async (request, response) => {
    await before?.(request, response);
    if (response.writableEnded || response.destroyed) return;
    const found = request.method === 'POST' && request.url.startsWith(service.path);
    const { refuse, ...message } = found
      ? service.read(request, JSON.parse(request.body), sentWithin)
      : { refuse: [404, `Cannot POST ${request.url}`] };
    if (refuse) refusals.push(refuse);
    else if (!(idempotent && messages.some(({ key }) => key === message.key))) {
      messages.push({ ...message, body: JSON.parse(request.body) });
      times.push({ own: now(), real: Date.now() });
      await after?.(messages, response);
    }
    const [status, body] = refuse ?? [200, service.ok];
    if (response.writableEnded) return;
    response.writeHead(status).end(typeof body === 'string' ? body : JSON.stringify(body));
  };
  const { url, requests } = await startReceiver(answer);
  const config = { kind, url: url + service.path, ...(service.secret && { secret: service.secret }) };
  return { config: { ...config, ...(idempotent && { idempotent }) }, messages, refusals, requests };
}

async function startSmtp({ after, smtp }) {
  const messages = [];
  const server = new SMTPServer({
    logger: false,
    disableReverseLookup: true,
    closeTimeout: 1,
    onAuth: ({ username, password }, _session, done) =>
      password === SECRET ? done(null, { user: username }) : done(new Error(`Wrong password ${password}`)),
    async onData(stream, { envelope }, done) {
      const chunks = await stream.toArray().catch(() => undefined);
      if (!chunks) return; // The sender hung up part way, so nothing arrived.
      const mail = await PostalMime.parse(Buffer.concat(chunks));
      const recipients = envelope.rcptTo.map(({ address }) => address);
      messages.push({ ...mail, title: mail.subject, recipients });
      await after?.(messages);
      done();
    },
    ...smtp,
  });
  server.on('error', () => {}); // A sender that is killed resets the connection.
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => new Promise((resolve) => server.close(resolve)));
  const url = `smtp://bot:${SECRET}@127.0.0.1:${server.server.address().port}`;
  const config = { kind: 'email', url, from: 'Ledger <bot@example.com>', to: ['team@example.com'] };
  return { config, messages, refusals: [] };
}

/**
 * Gives `{ config, messages, refusals, requests }`. `config` goes under `channels`; `messages` are those taken, each
 * with `text`. Options: `after(messages)` is awaited between taking a message and replying (the place to kill the
 * sender); `before(request, response)` may reply in the service's place; `idempotent` makes a webhook drop repeated
 * keys; `clock` counts the messages of a minute; `smtp` holds options for the SMTP server.
 */
export const startChannelServer = (kind, options = {}) =>
  kind === 'email' ? startSmtp(options) : startHttp(kind, options);

/** A loopback port that was ours a moment ago, and now refuses connections. */
export async function closedPort() {
  const server = createServer();
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}
