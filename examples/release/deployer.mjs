// Takes a deploy once for each key, and calls back until the daemon has heard. GET / lists the commits that it has deployed.
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';

const deployed = new Map();

async function callBack(key, { commit, callback }) {
  const request = { method: 'POST', headers: { 'idempotency-key': key }, body: JSON.stringify({ live: commit }) };
  let status;
  do {
    await delay(1000);
    status = (await fetch(callback, request).catch(() => ({ status: 503 }))).status;
  } while (status >= 500);
}

const server = createServer(async (request, response) => {
  if (request.method === 'GET') return response.end(`${JSON.stringify([...deployed.values()])}\n`);
  const [key, body] = [request.headers['idempotency-key'], await json(request).catch(() => undefined)];
  if (!key || !body?.callback) return response.writeHead(400).end();
  if (!deployed.has(key)) void callBack(key, body);
  deployed.set(key, body.commit);
  response.writeHead(202).end();
});
server.listen(process.argv[2] ?? 7433, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}`));
