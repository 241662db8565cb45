import { expect, onTestFinished, test } from 'vitest';
import { createMcpServers } from '../../src/mcp/index.ts';
import { createModels } from '../../src/model/index.ts';
import { agent } from '../../src/tasks/agent/index.ts';
import { probeSandbox } from '../../src/tasks/agent/sandbox.ts';
import { placesOf } from '../../src/trackers/index.ts';
import { startEngine } from '../support/engine.js';
import { makeHome } from '../support/home.js';
import { startModelServer } from '../support/model-server.js';

export const KEY = 'sk-agent-0123456789';
export const GOAL = 'Find the harbour fee';

export const call = (name, input = {}) => ({ name, input });
export const uses = (name, input) => ({ calls: [call(name, input)] });
export const finish = (summary = 'Done') => uses('finish', { summary });
export const write = (path, content) => call('write_file', { path, content });
export const plan = (...items) =>
  call('todo_write', { todos: items.map(([content, status]) => ({ content, status })) });

export const resultsOf = (request) => request.messages.filter(({ role }) => role === 'tool').map(({ text }) => text);
export const snapshotsOf = (request) =>
  request.messages.filter(({ role, text }) => role === 'user' && text.startsWith('<snapshot>')).map(({ text }) => text);

/**
 * Answers the agent's turns from a list, whose entries may be functions, and requests with no tools by `summary`.
 * The test fails unless exactly `refusals` requests broke a vendor's rule.
 */
export async function startScript(replies, summary = () => 'A summary.', refusals = 0) {
  const turns = [];
  const summaries = [];
  const server = await startModelServer((request) => {
    if (!request.tools.length) return summary(request, summaries.push(request));
    const reply = replies[turns.push(request) - 1];
    return typeof reply === 'function' ? reply(request) : reply;
  });
  onTestFinished(() => expect(server.refused).toHaveLength(refusals));
  return { ...server, turns, summaries };
}

/** An engine with the agent type and a scripted model. `model`, `spare` and `config` are settings; the rest is the engine's. */
export async function startAgent(
  replies,
  { kind, model, spare, summary, options, config = {}, files, ...engine } = {},
) {
  const script = await startScript(replies, summary);
  const models = createModels({
    main: script.model(kind, { apiKey: KEY, ...model }),
    ...(spare && { spare: script.model('anthropic', { model: 'spare', ...spare }) }),
  });
  const home = makeHome(files);
  const world = { models, repos: placesOf(home.dir, config).repos, mcp: createMcpServers(home.dir, config.mcp) };
  const rig = await startEngine(agent(options), { home, ...world, ...engine });
  return {
    ...rig,
    ...script,
    go: (input) => rig.run(input, { goal: GOAL }),
    begin: (input) => rig.engine.create({ type: 'agent', id: 't', goal: GOAL, input }),
    answer: (task, value) => rig.act('answer', { block: task.blocked[0].id, value }),
    /** What the agent has logged for people who watch it. */
    watched: () => rig.logs.filter((line) => !/^t:? /.test(line)),
    /** The tool results that the latest turn was sent. */
    results: () => resultsOf(script.turns.at(-1)),
  };
}

const sandbox = await probeSandbox();
// CI must install bubblewrap, but cannot help a kernel that forbids it.
const excused = !sandbox.available && !(process.env.CI && sandbox.reason.includes('not installed'));
if (excused) console.warn(`Skipping the tests that need a sandbox: ${sandbox.reason}`);
export const sandboxTest = test.skipIf(excused);
