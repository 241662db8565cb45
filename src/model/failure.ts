// Sorts what a provider or the network threw into the errors that the step runner acts on.
import { APICallError } from 'ai';
import { Fatal, messageOf, RetryAfter } from '../base/errors.ts';
import { ContextOverflow } from '../steps/define/model-port.ts';

/** No status or code for this is common to providers, so it is told by their words. */
const OVERFLOW = [
  /context[_ ](length|window|size|limit)/i,
  /prompt is too long|input is too long|request_too_large/i,
  /maximum (prompt|model) length/i,
  /input token count.{0,40}exceeds/i,
  /reduce the length of the messages/i,
];
/** These come as a 429 or inside a stream, yet waiting does not help. */
const LASTING = /insufficient_quota|invalid_request_error|authentication_error|permission_error|not_found_error/;
const PASSING_STATUSES = [408, 409, 425, 429];
const REMEDIES: Record<number, string> = {
  401: 'Check its apiKey',
  403: 'Check its apiKey',
  404: 'Check its url and model',
};
const LONGEST_WAIT = 86_400_000;

function retryDelay(headers: Record<string, string> = {}): number | undefined {
  const given = headers['retry-after']?.trim() ?? '';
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

  if (status === 413 || (status !== 429 && OVERFLOW.some((pattern) => pattern.test(all)))) {
    return new ContextOverflow(`${message} Send less, or lower its contextTokens in stepledger.config.json.`);
  }
  const passing = status
    ? (status >= 500 || PASSING_STATUSES.includes(status)) && !all.includes('insufficient_quota')
    : !LASTING.test(all);
  if (!passing) {
    const remedy = status && status < 400 ? 'Redirects are not followed: set its url' : REMEDIES[status ?? 0];
    return new Fatal(remedy ? `${message} ${remedy} in stepledger.config.json.` : message);
  }
  const delay = retryDelay(call?.responseHeaders);
  return delay === undefined ? new Error(message) : new RetryAfter(delay, message);
}
