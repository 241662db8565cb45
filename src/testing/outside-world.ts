// What the task does to the world, kept apart from the engine so that a crash cannot make it forget.

import { NotSent, Rejected, RetryAfter } from '../base/errors.ts';
import type { Commit } from '../checkpoint/records.ts';
import type { Channel, Channels, Message } from '../steps/define/channel-port.ts';
import type { StepContext } from '../steps/define/context.ts';
import type { StepDefinition, TaskType } from '../steps/define/definition.ts';

export interface EffectRun {
  task: string;
  step: string;
  name: string;
  key: string;
  /** What the step gave as `payload`; for `send`, the channel and the message. */
  payload?: unknown;
}

export type SentMessage = Message & { channel: string };

type Outcome = { happened: boolean; result?: unknown } | 'unknown';

export class OutsideWorld {
  /** The effects that ran to their end, in that order. A resend under the same key counts once. */
  readonly effects: EffectRun[] = [];
  readonly messages: SentMessage[] = [];
  readonly #intents = new Map<string, EffectRun>();
  readonly #outcomes = new Map<string, Outcome>();
  readonly #running = new Set<Promise<unknown>>();

  /** Any channel exists, and keeps what it is sent. */
  readonly channels: Channels = { names: [], get: (name) => this.#channel(name) };

  saw(task: string, { records }: Commit): void {
    for (const record of records) {
      if (record.t !== 'intent') continue;
      // Deleted first, so that the latest intent of a step comes last.
      this.#intents.delete(record.key);
      this.#intents.set(record.key, { task, step: record.step, name: record.name, key: record.key });
    }
  }

  /** What a person who looked would find. After an effect threw, not even they can tell. */
  outcomeOf(task: string, step: string, name: string | undefined): Outcome {
    const intent = [...this.#intents.values()].findLast(
      (at) => at.task === task && at.step === step && at.name === name,
    );
    return intent ? (this.#outcomes.get(intent.key) ?? { happened: false }) : 'unknown';
  }

  /** Requests that a dead process had sent still arrive. */
  async quiet(): Promise<void> {
    await Promise.allSettled(this.#running);
  }

  /** The same type, with its effects watched. */
  watch(type: TaskType): TaskType {
    const watched = (step: StepDefinition): StepDefinition =>
      step.kind === 'outside'
        ? step
        : {
            ...step,
            run: (context) => step.run(this.#watchContext(context)),
            undo: step.undo && ((context) => step.undo?.(this.#watchContext(context))),
          };
    const { steps, finals } = type.definition;
    return {
      name: type.name,
      definition: { ...type.definition, steps: steps.map(watched), finals: finals?.map(watched) },
    };
  }

  #watchContext<Context extends StepContext>(context: Context): Context {
    const { effect, id: task, step } = context;
    context.effect = (name, run, options) => {
      if (typeof run !== 'function') return effect(name, run, options);
      const about = { task, step, name, ...(options?.payload !== undefined && { payload: options.payload }) };
      const resend = options?.ifUnknown === 'resend';
      return effect(name, (call) => this.#perform({ ...about, key: call.key }, resend, () => run(call)), options);
    };
    return context;
  }

  async #perform<T>(effect: EffectRun, resend: boolean, run: () => T | Promise<T>): Promise<T> {
    const { key } = effect;
    const running = (async () => run())();
    this.#running.add(running);
    try {
      const result = await running;
      if (!resend || !this.effects.some((earlier) => earlier.key === key)) this.effects.push(effect);
      this.#outcomes.set(key, { happened: true, result });
      return result;
    } catch (error) {
      if (!(error instanceof NotSent || error instanceof Rejected || error instanceof RetryAfter))
        this.#outcomes.set(key, 'unknown');
      throw error;
    } finally {
      this.#running.delete(running);
    }
  }

  #channel(name: string): Channel {
    return {
      name,
      kind: 'test',
      ifUnknown: 'ask',
      split: (message) => [message],
      deliver: async (part, { key, beforeSend }) => {
        await beforeSend?.();
        const message = { channel: name, ...part };
        const intent = this.#intents.get(key) ?? { task: '', step: '', name, key };
        await this.#perform({ ...intent, payload: message }, false, () => void this.messages.push(message));
      },
    };
  }
}
