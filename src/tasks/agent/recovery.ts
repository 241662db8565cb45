// Gets one usable reply: retry quietly, then try one remedy, then ask a person.
import { z } from 'zod';
import type { ModelMessage } from '../../steps/define/model-port.ts';
import { afterRestart, fitWindow, openWindow, shrinkWindow, type Window } from './context/window.ts';
import { type Answer, type Composed, callModel, type Failure, remarkOnce } from './model-call.ts';
import type { Turn } from './state.ts';

const MOST_CONTINUATIONS = 3;
const CONTINUE =
  'Your reply was cut off at the output limit, and none of its tool calls ran. Continue from where it stopped. ' +
  'Make any tool call again, with less content in each.';

type Compose = (window: Window) => Promise<Composed>;

/** One go at a turn's reply, from the first request to the last remedy. */
class Consultation {
  readonly tried: string[] = [];
  failure: Failure | undefined;

  constructor(
    private readonly turn: Turn,
    private readonly name: string,
    private readonly compose: Compose,
    public window: Window,
  ) {}

  async run(): Promise<Answer | undefined> {
    const { turn, name } = this;
    this.window = await fitWindow(turn, `${name}-compress`, this.window);
    const first = await this.ask(name, `Asked "${turn.model.name}"`);
    if (first) return first.reply.stop === 'length' ? this.continue(first) : first;

    // Whatever a remedy meets goes to a person, never to another remedy.
    const answer = await this.remedy();
    if (answer?.reply.stop !== 'length') return answer;
    this.tried.push('That reply was cut off at the output limit.');
    return undefined;
  }

  private async remedy(): Promise<Answer | undefined> {
    const { turn, name } = this;
    const smaller = this.failure?.kind === 'overflow' && (await shrinkWindow(turn, `${name}-compact`, this.window));
    if (smaller) {
      this.window = smaller;
      await remarkOnce(turn, `${name}-why`, 'Compacted the context, which was too long for the model.');
      return this.ask(`${name}-compacted`, 'Compacted the context and asked again');
    }

    const { models, input } = turn.context;
    const main = models.get(input.model);
    const other = turn.model.name === main.name ? main.fallback : main.name;
    if (!other) return undefined;
    turn.model = models.get(other);
    await remarkOnce(turn, `${name}-why`, `Moved to the model "${other}". ${this.failure?.message}`);
    this.window = await fitWindow(turn, `${name}-refit`, this.window);
    return this.ask(`${name}-fallback`, `Moved to the fallback "${other}"`);
  }

  /** The calls of a cut-off reply never run: the last may be missing its end, and the others may depend on it. */
  private async continue(cut: Answer): Promise<Answer | undefined> {
    let { text } = cut.reply;
    for (let count = 1; count <= MOST_CONTINUATIONS; count++) {
      const next = await this.ask(`${this.name}-continue-${count}`, 'Asked it to continue a cut-off reply', [
        { role: 'assistant', text },
        { role: 'user', text: CONTINUE },
      ]);
      if (!next) return undefined;
      text += next.reply.text;
      if (next.reply.stop !== 'length') return { ...next, reply: { ...next.reply, text } };
    }
    this.tried.push(`Its reply was cut off, and so were ${MOST_CONTINUATIONS} continuations. Raise maxOutputTokens.`);
    return undefined;
  }

  private async ask(name: string, what: string, more: ModelMessage[] = []): Promise<Answer | undefined> {
    const { restarts, state } = this.turn.context;
    const answer = await callModel(this.turn, name, async () => {
      const window = restarts === state.restarts ? this.window : afterRestart(this.turn, this.window);
      const { request, noted } = await this.compose(window);
      return { request: { ...request, messages: [...request.messages, ...more] }, noted };
    });
    this.failure = 'failure' in answer ? answer.failure : undefined;
    if ('reply' in answer) return answer;
    this.tried.push(`${what} (${answer.tries === 1 ? '1 try' : `${answer.tries} tries`}): ${answer.failure.message}`);
    return undefined;
  }
}

/** Returns the reply with the window that it was made from. It may change `turn.model`. */
export async function consult(turn: Turn, compose: Compose): Promise<Answer & { window: Window }> {
  const { ask, state } = turn.context;
  const first = turn.model;
  let window = openWindow(turn);
  for (let go = 1; ; go++) {
    turn.model = first;
    const consultation = new Consultation(turn, go === 1 ? 'model' : `model.${go}`, compose, window);
    const answer = await consultation.run();
    window = consultation.window;
    if (answer) return { ...answer, window: answer.restarts === state.restarts ? window : afterRestart(turn, window) };

    const outage = consultation.failure?.kind === 'passing';
    await ask(`model-failed-${go}`, {
      what: [
        'The model gave no usable reply. What was tried:',
        ...consultation.tried,
        `Mend the cause and answer true to try again${outage ? ', which also happens by itself in 15 minutes' : ''}.`,
      ].join('\n'),
      answer: z.literal(true),
      ...(outage && { within: '15m', otherwise: true }),
    });
  }
}
