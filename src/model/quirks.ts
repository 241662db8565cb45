// Servers of one kind disagree on what a request must hold, and no setting could be known in advance for them all.
// So the usual form is sent, and a refusal that names another is obeyed.
import { APICallError } from 'ai';
import type { Quirk, Target } from './target.ts';

const REFUSALS: [Quirk, RegExp][] = [
  // OpenAI and Azure.
  [
    'completion-tokens',
    /use .?max_completion_tokens|unsupported.{0,40}max_tokens|max_tokens.{0,60}(unsupported|not supported)/i,
  ],
  // Mistral, and its chat templates elsewhere.
  ['short-ids', /call id.{0,120}length (of )?9/i],
  // Llama 3's chat templates.
  ['single-calls', /only supports single tool.calls/i],
  // DeepSeek and Kimi, for a turn that another model made.
  ['reasoning-always', /missing.{0,10}reasoning_content|reasoning_content.{0,40}(passed back|is missing)/i],
  // Gemini behind its chat-completions address, likewise.
  ['signature-always', /missing a .?thought_signature/i],
  // Signatures end with the account that made them, and some servers give reasoning but take none back.
  [
    'no-reasoning',
    /(invalid|corrupt).{0,20}signature|different conversation|encrypted.content|reasoning.{0,60}(unsupported|not permitted)/i,
  ],
];

/** The quirk that this refusal asks for, unless the request already had it. */
export function quirkFor(error: unknown, { quirks }: Target): Quirk | undefined {
  if (!APICallError.isInstance(error) || ![400, 422, 500].includes(error.statusCode ?? 0)) return undefined;
  return REFUSALS.find(([quirk, words]) => !quirks.has(quirk) && words.test(error.responseBody ?? ''))?.[0];
}
