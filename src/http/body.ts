import { messageOf, Refusal } from '../base/errors.ts';
import { inexact } from '../base/exact-json.ts';

export const BODY_LIMIT = 1024 * 1024;
const DEPTH_LIMIT = 64;

function checkDepth(value: unknown, path: string[]): void {
  if (typeof value !== 'object' || value === null) return;
  if (path.length >= DEPTH_LIMIT) {
    throw new Refusal(
      400,
      `The body is nested deeper than the limit of ${DEPTH_LIMIT} levels, below ${path.slice(0, 3).join('.')}`,
      'Flatten it, or put it in a file and send the path.',
    );
  }
  for (const [key, inner] of Object.entries(value)) {
    path.push(key);
    checkDepth(inner, path);
    path.pop();
  }
}

/** Every body is JSON, whatever its content type says, so that `curl -d` works. */
export function parseBody(bytes: Uint8Array): unknown {
  let value: unknown;
  let text: string;
  try {
    text = new TextDecoder('utf-8', { fatal: true }).decode(bytes);
    value = text.trim() ? JSON.parse(text) : {};
  } catch (error) {
    throw new Refusal(
      400,
      `The body is not valid JSON: ${messageOf(error)}`,
      `Send JSON in UTF-8. In a shell, put it in single quotes: -d '{"type":"weekly-report"}'`,
    );
  }
  checkDepth(value, []);
  const refusal = inexact(text);
  if (refusal) throw refusal;
  return value;
}
