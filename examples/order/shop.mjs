// A warehouse, a bank and a carrier in one. A POST with a key that it has seen does nothing again. GET / lists what it did.
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

const done = new Map();

const server = createServer(async (request, response) => {
  const reply = (status, body) => response.writeHead(status).end(`${JSON.stringify(body, null, 2)}\n`);
  if (request.method === 'GET') return reply(200, [...done.values()]);
  const [key, what] = [request.headers['idempotency-key'], request.url.slice(1)];
  const body = await json(request).catch(() => undefined);
  if (!key || !body) return reply(400, { error: 'Send JSON, with an Idempotency-Key' });
  if (what === 'charge' && body.card === 'expired') return reply(402, { error: 'The card has expired' });
  if (!done.has(key)) done.set(key, { id: `${what}-${done.size + 1}`, ...body });
  reply(200, done.get(key));
});
server.listen(process.argv[2] ?? 7432, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}`));
