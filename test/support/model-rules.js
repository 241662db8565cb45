// What vendors refuse, in their own words. The scripted server holds every request to all that apply.
import { createHash } from 'node:crypto';

const UNSIGNED = 'skip_thought_signature_validator';
const replies = ({ messages }) => messages.filter(({ role }) => role === 'assistant');
const toolTurns = (request) => replies(request).filter(({ calls }) => calls);
const isChat = ({ kind }) => kind === 'openai-compatible';

/** Models that think, by the start of their names. */
export const thinks = ({ model }) => /^(deepseek|groq|openrouter|claude|gemini|gpt)/.test(model);

/** What Claude binds a thinking block to: all before the message at `end`, but for cache marks. */
export function prefixOf({ body: { system, tools, messages } }, end) {
  const text = JSON.stringify([system, tools, messages?.slice(0, end)], (key, value) =>
    key === 'cache_control' ? undefined : value,
  );
  return createHash('sha256').update(text).digest('hex');
}

function unpaired({ messages }) {
  let open = [];
  for (const { role, id, calls = [] } of messages) {
    if (role === 'tool' ? id !== open.shift() : open.length) return true;
    if (role !== 'tool') open = calls.map((call) => call.id);
  }
  return open.length > 0;
}

/** As Mistral's templates count: tool calls and their results belong to neither side. */
const alternates = ({ messages }) =>
  messages
    .filter(({ role, calls }) => role !== 'tool' && !calls)
    .every(({ role }, index) => role === (index % 2 ? 'assistant' : 'user'));

/** Each gets the request and the thoughts given so far, and says whether it is refused. */
const RULES = {
  'Tool requests and results do not pair up': unpaired,
  'After the optional system message, conversation roles must alternate user/assistant/user/assistant/...': (request) =>
    isChat(request) && !alternates(request),
  'Tool call IDs should be alphanumeric strings with length 9!': (request) =>
    isChat(request) && toolTurns(request).some(({ calls }) => calls.some(({ id }) => !/^[a-z\d]{9}$/i.test(id))),
  "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.": ({
    model,
    body,
  }) => model.startsWith('gpt') && 'max_tokens' in body,
  "Function tools with reasoning_effort are not supported. Please use /v1/responses or set reasoning_effort to 'none'.":
    (request) =>
      isChat(request) &&
      request.model.startsWith('gpt') &&
      request.tools.length &&
      request.body.reasoning_effort !== 'none',
  'The `reasoning_content` in the thinking mode must be passed back to the API.': ({ model, body }) =>
    model.startsWith('deepseek') && body.messages.some((each) => each.tool_calls && !('reasoning_content' in each)),
  "property 'reasoning_content' is unsupported": ({ model, body }) =>
    !model.startsWith('deepseek') && body.messages?.some((each) => 'reasoning_content' in each),
  'Function call is missing a thought_signature in functionCall parts.': (request) =>
    request.model.startsWith('gemini') && toolTurns(request).some(({ thought }) => !thought?.signature),
  'Item not found. Items are not persisted when `store` is set to false.': ({ body }) =>
    body.input?.some(({ type }) => type === 'item_reference'),
  'Invalid `signature`: this model did not think that.': (request, given) =>
    replies(request).some(({ thought: { text, signature } = {} }) => {
      if ((!text && !signature) || signature === UNSIGNED) return false;
      const fits = (each) => (text ?? each.text) === each.text && (signature ?? each.signature) === each.signature;
      return !given.some((each) => each.model === request.model && fits(each));
    }),
  'Invalid `signature` in `thinking` block. The block is bound to a different conversation.': (request, given) =>
    request.kind === 'anthropic' &&
    request.body.messages.some(({ content: [{ signature }] }, index) => {
      return signature && given.find((each) => each.signature === signature).prefix !== prefixOf(request, index);
    }),
};

export const refusalOf = (request, given) => Object.keys(RULES).find((words) => RULES[words](request, given));
