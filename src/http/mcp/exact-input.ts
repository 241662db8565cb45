// The SDK reads each line with JSON.parse, and by then a long number has been rounded.
import { Readable } from 'node:stream';
import type { JSONRPCMessage } from '@modelcontextprotocol/sdk/types.js';
import { inexact } from '../../base/exact-json.ts';

function refusalOf(line: string): JSONRPCMessage | undefined {
  try {
    const { id, method } = JSON.parse(line);
    const refusal = method === 'tools/call' && id !== undefined && inexact(line);
    if (!refusal) return undefined;
    const content = [{ type: 'text', text: `${refusal.message}\n${refusal.remedy}` }];
    return { jsonrpc: '2.0', id, result: { content, isError: true } };
  } catch {
    // What is not a message is for the SDK to judge.
    return undefined;
  }
}

/** `input`, less the calls that have such a number. Those get their refusal through `reply`. */
export function exactInput(input: Readable, reply: (message: JSONRPCMessage) => Promise<void>): Readable {
  async function* lines(): AsyncGenerator<Buffer> {
    let rest = '';
    // Not readline, which also ends a line at U+2028, and that may stand in a JSON string.
    for await (const text of input.setEncoding('utf8')) {
      const whole = (rest + text).split('\n');
      rest = whole.pop() ?? '';
      for (const line of whole) {
        const refusal = refusalOf(line);
        if (refusal) await reply(refusal);
        else yield Buffer.from(`${line}\n`);
      }
    }
  }
  return Readable.from(lines());
}
