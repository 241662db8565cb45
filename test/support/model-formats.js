// The four wire formats of models. `read` gives `{ model, system, tools, messages }`, with messages as in
// src/steps/define/model-port.ts and tools by name. `write` gives a stream's events in two lists: content, and end.
// A reply's `thought` is `{ text, signature }`, and a message's is whatever of that came back.
const textOf = (content) =>
  typeof content === 'string' ? content : (content ?? []).map((part) => part.text ?? '').join('');
const halves = (text) => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)].filter(Boolean);
const some = (calls) => calls.length > 0 && { calls };

/** Where vendors of chat completions put a thought, by the start of the model's name. */
const CHAT_THOUGHTS = {
  deepseek: ({ text }) => ['', ...halves(text)].map((piece) => ({ reasoning_content: piece })),
  groq: ({ text }) => halves(text).map((piece) => ({ reasoning: piece })),
  openrouter: ({ text, signature }) => [
    ...halves(text).map((piece) => ({
      reasoning: piece,
      reasoning_details: [{ type: 'reasoning.text', index: 0, text: piece }],
    })),
    { reasoning_details: [{ type: 'reasoning.text', index: 0, signature }] },
  ],
};

const chat = {
  path: '/chat/completions',
  read: (body) => ({
    model: body.model,
    system: textOf(body.messages.find(({ role }) => role === 'system')?.content),
    tools: (body.tools ?? []).map((tool) => tool.function.name),
    messages: body.messages
      .filter(({ role }) => role !== 'system')
      .map(({ role, content, tool_calls = [], tool_call_id, ...rest }) => {
        const text = rest.reasoning_details?.[0].text ?? rest.reasoning_content ?? rest.reasoning;
        const signature =
          rest.reasoning_details?.[0].signature ?? tool_calls[0]?.extra_content?.google.thought_signature;
        return {
          role,
          text: textOf(content),
          ...(tool_call_id && { id: tool_call_id }),
          ...some(
            tool_calls.map(({ id, function: call }) => ({ id, name: call.name, input: JSON.parse(call.arguments) })),
          ),
          ...((text ?? signature) !== undefined && { thought: { text, signature } }),
        };
      }),
  }),
  write({ model, thought, text, calls, stop, usage }) {
    const delta = (fields, finish_reason = null) => ({
      id: 'r',
      choices: [{ index: 0, delta: fields, finish_reason }],
    });
    const signed = thought &&
      model.startsWith('gemini') && { extra_content: { google: { thought_signature: thought.signature } } };
    const content = [
      delta({ role: 'assistant' }),
      ...((thought && CHAT_THOUGHTS[model.split('-')[0]]?.(thought)) ?? []).map((fields) => delta(fields)),
      ...halves(text).map((piece) => delta({ content: piece })),
      ...calls.flatMap(({ id, name, json }, index) => [
        delta({
          tool_calls: [{ index, id, type: 'function', function: { name, arguments: '' }, ...(!index && signed) }],
        }),
        ...halves(json).map((piece) => delta({ tool_calls: [{ index, function: { arguments: piece } }] })),
      ]),
    ];
    const counts = usage && {
      prompt_tokens: usage.input,
      completion_tokens: usage.output,
      prompt_tokens_details: { cached_tokens: usage.cached ?? 0 },
    };
    const reason = { end: 'stop', tools: 'tool_calls', refusal: 'content_filter' }[stop] ?? stop;
    return [content, [delta({}, reason), { id: 'r', choices: [], usage: counts }, '[DONE]']];
  },
};

const anthropic = {
  path: '/messages',
  read: (body) => ({
    model: body.model,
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
      const { thinking: text, signature } = content[0];
      return { role, text: textOf(content), ...some(calls), ...(signature && { thought: { text, signature } }) };
    }),
  }),
  write({ thought, text, calls, stop, usage }) {
    const thinking = thought && [
      ...halves(thought.text).map((piece) => ({ type: 'thinking_delta', thinking: piece })),
      { type: 'signature_delta', signature: thought.signature },
    ];
    const blocks = [
      thought && [{ type: 'thinking', thinking: '' }, thinking],
      text && [{ type: 'text', text: '' }, halves(text).map((piece) => ({ type: 'text_delta', text: piece }))],
      ...calls.map(({ id, name, json }) => [
        { type: 'tool_use', id, name, input: {} },
        halves(json).map((piece) => ({ type: 'input_json_delta', partial_json: piece })),
      ]),
    ].filter(Boolean);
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
    const stop_reason = { end: 'end_turn', tools: 'tool_use', length: 'max_tokens' }[stop] ?? stop;
    const end = { type: 'message_delta', delta: { stop_reason }, usage: { output_tokens: output } };
    return [content, [end, { type: 'message_stop' }]];
  },
};

const isInstruction = ({ role }) => role === 'system' || role === 'developer';

const openai = {
  path: '/responses',
  read(body) {
    const messages = [];
    const reply = () => {
      if (messages.at(-1)?.role !== 'assistant') messages.push({ role: 'assistant', text: '' });
      return messages.at(-1);
    };
    for (const { type, role, call_id: id, ...item } of body.input.filter((each) => !isInstruction(each))) {
      if (role === 'user') messages.push({ role, text: textOf(item.content) });
      else if (type === 'function_call_output') messages.push({ role: 'tool', id, text: item.output });
      else if (type === 'reasoning')
        reply().thought = { text: textOf(item.summary), signature: item.encrypted_content };
      else if (type !== 'function_call') reply().text += textOf(item.content);
      else reply().calls = [...(reply().calls ?? []), { id, name: item.name, input: JSON.parse(item.arguments) }];
    }
    const tools = (body.tools ?? []).map(({ name }) => name);
    return { model: body.model, system: textOf(body.input.find(isInstruction)?.content), tools, messages };
  },
  write({ model, thought, text, calls, stop, usage }) {
    const summary = (type, more) => ({ type: `response.reasoning_summary_${type}`, summary_index: 0, ...more });
    const items = [
      thought && [
        { type: 'reasoning', id: `rs_${thought.signature}` },
        [
          summary('part.added'),
          ...halves(thought.text).map((delta) => summary('text.delta', { delta })),
          summary('part.done'),
        ],
        { encrypted_content: thought.signature },
      ],
      text && [
        { type: 'message', id: 'msg' },
        halves(text).map((delta) => ({ type: 'response.output_text.delta', delta })),
      ],
      ...calls.map(({ id, name, json }) => [
        { type: 'function_call', id: `fc_${id}`, call_id: id, name, arguments: '' },
        halves(json).map((delta) => ({ type: 'response.function_call_arguments.delta', delta })),
        { arguments: json, status: 'completed' },
      ]),
    ].filter(Boolean);
    const content = [
      { type: 'response.created', response: { id: 'r', created_at: 1, model } },
      ...items.flatMap(([item, deltas, done], output_index) => [
        { type: 'response.output_item.added', output_index, item },
        ...deltas.map((delta) => ({ ...delta, item_id: item.id, output_index })),
        { type: 'response.output_item.done', output_index, item: { ...item, ...done } },
      ]),
    ];
    const { input = 0, output = 0, cached = 0 } = usage ?? {};
    const counts = { input_tokens: input, output_tokens: output, input_tokens_details: { cached_tokens: cached } };
    const reason = { end: null, tools: null, length: 'max_output_tokens', refusal: 'content_filter' }[stop];
    const response = { usage: counts, incomplete_details: reason === null ? null : { reason: reason ?? stop } };
    return [content, [{ type: reason === null ? 'response.completed' : 'response.incomplete', response }]];
  },
  error: (type, message) => ({ type: 'error', sequence_number: 1, error: { type, code: type, message } }),
};

const google = {
  path: ':streamGenerateContent',
  read: (body, url) => ({
    model: /models\/([^:]+)/.exec(url)[1],
    system: textOf(body.systemInstruction?.parts),
    tools: (body.tools?.[0].functionDeclarations ?? []).map(({ name }) => name),
    messages: body.contents.flatMap(({ role, parts }) => {
      if (role === 'user') {
        return parts.map(({ text, functionResponse: result }) =>
          result ? { role: 'tool', id: result.id, text: result.response.content } : { role, text },
        );
      }
      const calls = parts.flatMap(({ functionCall: call }) =>
        call ? { id: call.id, name: call.name, input: call.args } : [],
      );
      const signature = parts.find((part) => part.thoughtSignature)?.thoughtSignature;
      const thought = signature && { thought: { text: parts.find((part) => part.thought)?.text, signature } };
      return { role: 'assistant', text: textOf(parts.filter((part) => !part.thought)), ...some(calls), ...thought };
    }),
  }),
  write({ thought, text, calls, stop, usage }) {
    const chunk = (parts, more) => ({ candidates: [{ content: { role: 'model', parts }, ...more }] });
    const said = halves(text).map((piece) => ({ text: piece }));
    const called = calls.map(({ id, name, input }) => ({ functionCall: { id, name, args: input } }));
    if (thought) Object.assign(called[0] ?? said.at(-1) ?? {}, { thoughtSignature: thought.signature });
    const parts = [...halves(thought?.text ?? '').map((piece) => ({ text: piece, thought: true })), ...said, ...called];
    const finishReason = { end: 'STOP', tools: 'STOP', length: 'MAX_TOKENS', refusal: 'SAFETY' }[stop] ?? stop;
    const usageMetadata = usage && {
      promptTokenCount: usage.input,
      candidatesTokenCount: usage.output,
      cachedContentTokenCount: usage.cached,
    };
    return [parts.map((part) => chunk([part])), [{ ...chunk([], { finishReason }), usageMetadata }]];
  },
  error: (_type, message) => ({ error: { code: 503, status: 'UNAVAILABLE', message } }),
};

export const FORMATS = { 'openai-compatible': chat, anthropic, openai, google };
