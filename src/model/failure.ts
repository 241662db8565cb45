// Sorts what a provider or the network threw into the errors that the step runner acts on.
import { APICallError } from 'ai';
import { asThrottle, Fatal, messageOf, RetryAfter } from '../base/errors.ts';
import { ContextOverflow } from '../steps/define/model-port.ts';

/** No status or code for this is common to providers, so it is told by sense: the input is over a limit. */
const OVERFLOW = [
  /context[_ ](length|window|size|limit)|request_too_large/i,
  /\b(input|prompt|messages?|conversation|request)\b[^."]{0,60}\b(too (long|large)|exceed|longer than)/i,
  /\bexceed[^.]{0,60}\b(token limit|(input|prompt|message|total) (tokens|length)|(allowed|sequence) length)/i,
  /maximum (prompt|model|input) length|range of input length|reduce the length of the messages|too many (input )?tokens/i,
  /\binputs?\b.{0,40}tokens.{0,40}must be (<|less)|(输入|上下文|prompt).{0,12}(超长|过长|超过|超出)/i,
];
/** A limit on speed, in words that could pass for one on size. */
const THROTTLE = /rate.?limit|per (min|sec|hour|day)|throttl|please wait|quota|time(d )?out|deadline/i;
/** These come as a 429, yet waiting does not help: OpenAI's, Kimi's and GLM's words for an empty account. */
const UNPAID = /insufficient[_ ](quota|balance)|exceeded_current_quota_error|余额不足/i;
/** Qwen gives its throttle OpenAI's code for an empty account. */
const QWEN_THROTTLE = /allocated quota exceeded|#token-limit/i;
/** These come inside a stream, where there is no status. */
const LASTING = /invalid_request_error|authentication_error|permission_error|not_found_error/;
/** Refusals that a setting mends, under whatever status. */
const ADVICE: [RegExp, string][] = [
  [/v1\/responses/, 'Set its kind to "openai", or its body to { "reasoning_effort": "none" },'],
  [
    /roles must alternate|does not support tools/i,
    'Its chat template takes no tools, or no results of them. Name another model',
  ],
  [/API key not valid/, 'Check its apiKey'],
];
const PASSING_STATUSES = [408, 409, 425, 429];
const REMEDIES: Record<number, string> = {
  401: 'Check its apiKey',
  403: 'Check its apiKey',
  404: 'Check its url and model',
};
const LONGEST_WAIT = 86_400_000;

/** Google says it in the body. */
function retryDelay(body: string, headers: Record<string, string> = {}): number | undefined {
  const given = headers['retry-after']?.trim() ?? /"retryDelay":\s*"([\d.]+)s"/.exec(body)?.[1] ?? '';
  const ms = [Number.parseFloat(headers['retry-after-ms'] ?? ''), given ? Number(given) * 1000 : Number.NaN]
    .concat(Date.parse(given) - Date.now())
    .find(Number.isFinite);
  return ms === undefined ? undefined : Math.min(Math.max(ms, 0), LONGEST_WAIT);
}

/** The result has no `cause`: the provider's error holds the whole request, and a reply that may quote the key. */
export function classify(error: unknown, name: string, redact: (text: string) => string): Error {
  const call = APICallError.isInstance(error) ? error : undefined;
  const status = call?.statusCode && call.statusCode >= 300 ? call.statusCode : undefined;
  const body = call?.responseBody ?? '';
  const words = messageOf(error);
  const detail = body.includes(words) && call?.data ? words : `${words} ${body}`;
  const said = redact(detail).replace(/\s+/g, ' ').trim().slice(0, 400).replace(/\.$/, '');
  const message = `Model "${name}" ${status ? `answered ${status}` : 'failed'}: ${said}.`;
  const all = `${words} ${body}`;

  if (status === 413 || (status !== 429 && !THROTTLE.test(all) && OVERFLOW.some((pattern) => pattern.test(all)))) {
    return new ContextOverflow(`${message} Send less, or lower its contextTokens in stepledger.config.json.`);
  }
  const advice = ADVICE.find(([pattern]) => pattern.test(all))?.[1];
  const passing = status ? status >= 500 || PASSING_STATUSES.includes(status) : !LASTING.test(all);
  if (!QWEN_THROTTLE.test(all) && (!passing || advice || UNPAID.test(all))) {
    const remedy =
      advice ?? (status && status < 400 ? 'Redirects are not followed: set its url' : REMEDIES[status ?? 0]);
    return new Fatal(remedy ? `${message} ${remedy} in stepledger.config.json.` : message);
  }
  const delay = retryDelay(body, call?.responseHeaders);
  const failure = delay === undefined ? new Error(message) : new RetryAfter(delay, message);
  // A request that is larger than a minute's whole allowance is refused however long it waits.
  return status === 429 && !/request too large/i.test(all) ? asThrottle(failure) : failure;
}
