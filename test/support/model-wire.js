// A scripted model on loopback that speaks every wire format. It needs no test runner, so benchmarks use it too.
import { createServer } from 'node:http';
import { FORMATS } from './model-formats.js';
import { prefixOf, refusalOf, thinks } from './model-rules.js';

/** What the agent joined to a message for strict servers, apart again, so that tests read all formats alike. */
function apart(message) {
  if (message.role === 'assistant') return message;
  const [text, ...rest] = message.text.split(/\n\n(?=<(?:snapshot|digest|reminder|user)>)/);
  return [{ ...message, text }, ...rest.map((each) => ({ role: 'user', text: each }))];
}

function answer(response, request, reply, number, thought) {
  if (reply.status) {
    response.writeHead(reply.status, { 'content-type': 'application/json', ...reply.headers });
    const error = { type: reply.type ?? 'api_error', message: reply.error ?? 'Scripted failure', ...reply.more };
    return response.end(JSON.stringify({ type: 'error', error }));
  }
  const text = reply.text ?? '';
  const calls = (reply.calls ?? []).map(({ id, name, input = {} }, index) => ({
    id: id ?? `c${String(number * 100 + index).padStart(8, '0')}`,
    name,
    input,
    json: typeof input === 'string' ? input : JSON.stringify(input),
  }));
  const measured = { input: request.tokens, output: Math.ceil((text + JSON.stringify(calls)).length / 4) };
  const usage = reply.usage === undefined ? measured : reply.usage;
  const stop = reply.stop ?? (calls.length ? 'tools' : 'end');
  const format = FORMATS[request.kind];
  const [content, end] = format.write({ model: request.model, thought, text, calls, stop, usage });
  const send = (event) =>
    response.write(
      `${event.type ? `event: ${event.type}\n` : ''}data: ${event === '[DONE]' ? event : JSON.stringify(event)}\n\n`,
    );

  response.writeHead(200, { 'content-type': 'text/event-stream' });
  content.forEach(send);
  if (reply.hang === 'pinging') {
    const timer = setInterval(() => response.write(': ping\n\n'), 10);
    response.on('close', () => clearInterval(timer));
  }
  if (reply.hang) return;
  const { type = 'overloaded_error', error: message } = reply;
  if (message) send(format.error?.(type, message) ?? { type: 'error', error: { type, message } });
  else if (!reply.drop) end.forEach(send);
  response.end();
}

export const KINDS = Object.keys(FORMATS);

/**
 * `script` is a list of replies, or `(request, requests) => reply`, which may be async. A reply is a text, or:
 *   { text?, calls?: [{ name, input, id? }], stop?: 'length' | 'refusal' | a vendor's word, thought?, usage?: { input, output, cached? } | null }
 *   { status, error?, type?, more?, headers? }   an HTTP error
 *   { text?, error, type? }               an error part way through the stream
 *   { text?, hang: true | 'pinging' }     a stream that never ends;  { text?, drop: true }  one that ends early
 * A request is `{ kind, model, system, messages, tools, text, tokens, url, headers, raw, body, closed }`. One that
 * breaks a rule of model-rules.js never reaches the script, and is listed in `refused`. A model with a vendor's name thinks.
 */
export async function openModelServer(script) {
  const requests = [];
  const refused = [];
  const thoughts = [];
  let count = 0;
  const next = Array.isArray(script) ? () => script[requests.length - 1] : script;
  const server = createServer(async (incoming, response) => {
    const chunks = await incoming.toArray().catch(() => undefined);
    if (!chunks) return; // The client died while sending.
    const { url, headers } = incoming;
    const raw = Buffer.concat(chunks).toString();
    const body = JSON.parse(raw);
    const kind = KINDS.find((each) => url.includes(FORMATS[each].path));
    const read = FORMATS[kind].read(body, url);
    const text = read.messages.map((message) => message.text).join('\n');
    const request = { kind, ...read, text, tokens: Math.ceil(raw.length / 4), url, headers, raw, body, closed: false };
    response.on('close', () => Object.assign(request, { closed: true }));
    const error = refusalOf(request, thoughts);
    if (error) {
      refused.push(error);
      return answer(response, request, { status: 400, type: 'invalid_request_error', error });
    }
    const number = ++count;
    requests.push(Object.assign(request, { messages: read.messages.flatMap(apart) }));
    const given = (await next(request, requests)) ?? { status: 400, error: 'The script has no more replies' };
    const reply = typeof given === 'string' ? { text: given } : given;
    const thought = thinks(request)
      ? { text: reply.thought ?? `Thought ${number}.`, signature: `sig${number}` }
      : undefined;
    if (thought) thoughts.push({ ...thought, model: request.model, prefix: prefixOf(request) });
    answer(response, request, reply, number, thought);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const url = `http://127.0.0.1:${server.address().port}/v1`;
  return {
    url,
    requests,
    refused,
    thoughts,
    /** An entry for the config's `models`. */
    model: (kind = KINDS[0], more = {}) => ({ kind, url, model: 'scripted', contextTokens: 100_000, ...more }),
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
