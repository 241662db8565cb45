// Tries each configured model as an agent would use it: a tool call, and then a turn with its result.
import { randomInt } from 'node:crypto';
import { messageOf } from '../base/errors.ts';
import type { Model, ModelMessage, ModelReply } from '../steps/define/model-port.ts';
import type { ModelsConfig } from './config.ts';
import { createModels } from './index.ts';

const PATIENCE = 180_000;
const TOOL = {
  name: 'read_meter',
  description: 'Read a meter.',
  input: { type: 'object', properties: { meter: { type: 'string' } }, required: ['meter'] },
};

async function tryModel(model: Model): Promise<string> {
  const signal = AbortSignal.timeout(PATIENCE);
  const messages: ModelMessage[] = [{ role: 'user', text: 'Read the meter "main", then tell me the number.' }];
  const ask = async (when: string): Promise<ModelReply> => {
    const reply = await model.generate({ system: 'Use the tools.', messages, tools: [TOOL], signal }).catch((error) => {
      throw new Error(`${when}: ${signal.aborted ? `Model "${model.name}" took over 3 minutes.` : messageOf(error)}`);
    });
    if (reply.stop !== 'length') return reply;
    throw new Error(`${when}: the reply of model "${model.name}" was cut off. Raise its maxOutputTokens.`);
  };

  const { text, calls, reasoning } = await ask('In the first turn');
  if (!calls.some(({ name, input }) => name === TOOL.name && typeof Object(input).meter === 'string')) {
    throw new Error(
      `Model "${model.name}" ${calls.length ? 'made a malformed tool call' : 'called no tool'}, so it cannot run an agent. ` +
        'Turn tool calls on in its server (for llama-server, with --jinja), or name another model.',
    );
  }
  const reading = String(randomInt(100, 1000));
  messages.push(
    { role: 'assistant', text, calls, reasoning, model: model.name },
    ...calls.map(({ id, name }) => ({ role: 'tool' as const, id, name, text: `The meter shows ${reading}.` })),
    { role: 'user', text: 'Answer in digits.' },
  );
  if (!(await ask("In the turn with the tool's result")).text.includes(reading)) {
    throw new Error(`Model "${model.name}" did not repeat a tool's result. Its chat template may drop results.`);
  }
  return `Model "${model.name}" called a tool and read its result${reasoning ? ', and took its reasoning back' : ''}.`;
}

export function checkModels(config: ModelsConfig | undefined): Promise<{ works: boolean; what: string }[]> {
  const models = createModels(config);
  // With none configured, `get` throws what to add.
  const all = models.names.length ? models.names.map((name) => models.get(name)) : [models.get()];
  const outcomeOf = (model: Model) =>
    tryModel(model).then(
      (what) => ({ works: true, what }),
      (error) => ({ works: false, what: messageOf(error) }),
    );
  return Promise.all(all.map(outcomeOf));
}
