// What people say to a working agent, as the event `message`. The events stay in the task's queue, and the state
// counts those that the model has had, so that a reply and the messages that it saw are committed as one.
import { abridgeTokens } from './context/text.ts';
import { roomOf, type Turn } from './state.ts';

const EVENT = 'message';
const SHARE = 0.1;

export const hasUnheard = ({ context, heard }: Turn): boolean => context.events(EVENT).length > heard;

/** What the model has yet to be told, beginning with a person's `advice` to it. */
export async function listen(turn: Turn, advice: string | undefined): Promise<{ told?: string; heard: number }> {
  const { context, workspace } = turn;
  const bodies = context.events(EVENT);
  // A message of another shape has been accepted already, and must not be lost.
  const texts = bodies.slice(turn.heard).map((body) => {
    const text: unknown = Object(body).text ?? body;
    return typeof text === 'string' ? text : JSON.stringify(text);
  });
  const whole = context.models.redact([advice, ...texts].filter((text) => text?.trim()).join('\n\n'));
  const shown = abridgeTokens(whole, roomOf(turn) * SHARE);
  const rest =
    shown === whole ? '' : `\nAll of it is in ${await workspace.saveOutput(`${context.turn}-message`, whole)}.`;
  return { heard: bodies.length, ...(whole && { told: shown + rest }) };
}
