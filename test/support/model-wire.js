// A scripted model on loopback that speaks both wire formats. It needs no test runner, so benchmarks use it too.
import { createServer } from 'node:http';

const textOf = (content) =>
  typeof content === 'string' ? content : (content ?? []).map((part) => part.text ?? '').join('');

/** Each reader gives `{ system, messages, tools }`, with messages as in src/steps/define/model-port.ts and tools by name. */
const READERS = {
  'openai-compatible': (body) => ({
    system: textOf(body.messages.find(({ role }) => role === 'system')?.content),
    tools: (body.tools ?? []).map((tool) => tool.function.name),
    messages: body.messages
      .filter(({ role }) => role !== 'system')
      .map(({ role, content, tool_calls, tool_call_id }) => ({
        role,
        text: textOf(content),
        ...(tool_call_id && { id: tool_call_id }),
        ...(tool_calls && {
          calls: tool_calls.map(({ id, function: call }) => ({
            id,
            name: call.name,
            input: JSON.parse(call.arguments),
          })),
        }),
      })),
  }),
  anthropic: (body) => ({
    system: textOf(body.system),
    tools: (body.tools ?? []).map((tool) => tool.name),
    messages: body.messages.flatMap(({ role, content }) => {
      if (role === 'user') {
        return content.map((part) =>
          part.type === 'tool_result'
            ? { role: 'tool', id: part.tool_use_id, text: textOf(part.content) }
            : { role, text: part.text },
        );
      }
      const calls = content
        .filter(({ type }) => type === 'tool_use')
        .map(({ id, name, input }) => ({ id, name, input }));
      return { role, text: textOf(content), ...(calls.length && { calls }) };
    }),
  }),
};

const halves = (text) => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)].filter(Boolean);

/** Each writer gives the stream's events in two lists: the content, and the end. */
const WRITERS = {
  'openai-compatible'({ text, calls, stop, usage }) {
    const delta = (fields, finish_reason = null) => ({
      id: 'r',
      choices: [{ index: 0, delta: fields, finish_reason }],
    });
    const content = [
      delta({ role: 'assistant' }),
      ...halves(text).map((piece) => delta({ content: piece })),
      ...calls.flatMap(({ id, name, json }, index) => [
        delta({ tool_calls: [{ index, id, type: 'function', function: { name, arguments: '' } }] }),
        ...halves(json).map((piece) => delta({ tool_calls: [{ index, function: { arguments: piece } }] })),
      ]),
    ];
    const counts = usage && {
      prompt_tokens: usage.input,
      completion_tokens: usage.output,
      prompt_tokens_details: { cached_tokens: usage.cached ?? 0 },
    };
    const reason = { end: 'stop', tools: 'tool_calls', length: 'length', refusal: 'content_filter' }[stop];
    return [content, [delta({}, reason), { id: 'r', choices: [], usage: counts }, '[DONE]']];
  },
  anthropic({ text, calls, stop, usage }) {
    const blocks = [
      ...(text
        ? [[{ type: 'text', text: '' }, halves(text).map((piece) => ({ type: 'text_delta', text: piece }))]]
        : []),
      ...calls.map(({ id, name, json }) => [
        { type: 'tool_use', id, name, input: {} },
        halves(json).map((piece) => ({ type: 'input_json_delta', partial_json: piece })),
      ]),
    ];
    const { input = 0, output = 0, cached = 0 } = usage ?? {};
    const counts = { input_tokens: input - cached, cache_read_input_tokens: cached, output_tokens: 0 };
    const content = [
      { type: 'message_start', message: { id: 'r', role: 'assistant', content: [], usage: counts } },
      ...blocks.flatMap(([content_block, deltas], index) => [
        { type: 'content_block_start', index, content_block },
        ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
        { type: 'content_block_stop', index },
      ]),
    ];
    const stop_reason = { end: 'end_turn', tools: 'tool_use', length: 'max_tokens', refusal: 'refusal' }[stop];
    const end = { type: 'message_delta', delta: { stop_reason }, usage: { output_tokens: output } };
    return [content, [end, { type: 'message_stop' }]];
  },
};

/** As providers do, refuses a tool request that is not followed by its result, and a result that nothing asked for. */
function unpaired(messages) {
  let open = [];
  for (const { role, id, calls = [] } of messages) {
    if (role === 'tool' ? id !== open.shift() : open.length) return true;
    if (role !== 'tool') open = calls.map((call) => call.id);
  }
  return open.length > 0;
}

function answer(response, request, reply, number) {
  if (reply.status) {
    response.writeHead(reply.status, { 'content-type': 'application/json', ...reply.headers });
    const error = { type: reply.type ?? 'api_error', message: reply.error ?? 'Scripted failure' };
    return response.end(JSON.stringify({ type: 'error', error }));
  }
  const text = reply.text ?? '';
  const calls = (reply.calls ?? []).map(({ id, name, input = {} }, index) => ({
    id: id ?? `call_${number}_${index}`,
    name,
    json: typeof input === 'string' ? input : JSON.stringify(input),
  }));
  const measured = { input: request.tokens, output: Math.ceil((text + JSON.stringify(calls)).length / 4) };
  const usage = reply.usage === undefined ? measured : reply.usage;
  const stop = reply.stop ?? (calls.length ? 'tools' : 'end');
  const [content, end] = WRITERS[request.kind]({ text, calls, stop, usage });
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
  if (reply.error) send({ type: 'error', error: { type: reply.type ?? 'overloaded_error', message: reply.error } });
  else if (!reply.drop) end.forEach(send);
  response.end();
}

export const KINDS = Object.keys(READERS);

/**
 * `script` is a list of replies, or `(request, requests) => reply`, which may be async. A reply is a text, or:
 *   { text?, calls?: [{ name, input, id? }], stop?: 'length' | 'refusal', usage?: { input, output, cached? } | null }
 *   { status, error?, type?, headers? }   an HTTP error
 *   { text?, error, type? }               an error part way through the stream
 *   { text?, hang: true | 'pinging' }     a stream that never ends;  { text?, drop: true }  one that ends early
 * A request is `{ kind, system, messages, tools, text, tokens, url, headers, raw, body, closed }`.
 */
export async function openModelServer(script) {
  const requests = [];
  const next = Array.isArray(script) ? () => script[requests.length - 1] : script;
  const server = createServer(async (incoming, response) => {
    const chunks = await incoming.toArray().catch(() => undefined);
    if (!chunks) return; // The client died while sending.
    const { url, headers } = incoming;
    const raw = Buffer.concat(chunks).toString();
    const body = JSON.parse(raw);
    const kind = url.includes('/messages') ? 'anthropic' : 'openai-compatible';
    const read = READERS[kind](body);
    const text = read.messages.map((message) => message.text).join('\n');
    const request = { kind, ...read, text, tokens: Math.ceil(raw.length / 4), url, headers, raw, body, closed: false };
    response.on('close', () => Object.assign(request, { closed: true }));
    const number = requests.push(request);
    const reply = unpaired(read.messages)
      ? { status: 400, error: 'Tool requests and results do not pair up' }
      : ((await next(request, requests)) ?? { status: 400, error: 'The script has no more replies' });
    answer(response, request, typeof reply === 'string' ? { text: reply } : reply, number);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const url = `http://127.0.0.1:${server.address().port}/v1`;
  return {
    url,
    requests,
    /** An entry for the config's `models`. */
    model: (kind = KINDS[0], more = {}) => ({ kind, url, model: 'scripted', contextTokens: 100_000, ...more }),
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
