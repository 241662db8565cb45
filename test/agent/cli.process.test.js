// `doctor --models` and `say`.
import { expect, test } from 'vitest';
import { makeHome } from '../support/home.js';
import { startModelServer } from '../support/model-server.js';
import { cli, serve } from '../support/process.js';
import { finish, GOAL, KEY, resultsOf, startScript, uses } from './harness.js';

test('doctor --models makes two turns with each model, and says what is wrong with each that fails', async () => {
  const server = await startModelServer((request) => {
    const [result] = resultsOf(request);
    if (request.model === 'locked') return { status: 401, error: `Bad key ${KEY}` };
    if (request.model === 'chatty') return 'I have no meter.';
    if (!result) return uses(request.tools[0], { meter: 'main' });
    return request.model === 'picky' ? { status: 400, error: 'Conversation roles must alternate' } : result;
  });
  const kinds = { 'deepseek-v4': undefined, 'claude-5': 'anthropic', 'gpt-5': 'openai', 'gemini-3': 'google' };
  const homeWith = (names) => {
    const models = names.map((model) => [model, server.model(kinds[model], { model, apiKey: KEY })]);
    return makeHome({ 'stepledger.config.json': { models: Object.fromEntries(models) } });
  };
  const good = homeWith(Object.keys(kinds));
  expect([(await cli(good, ['doctor'])).code, server.requests.length]).toEqual([0, 0]);
  const { code, stdout } = await cli(good, ['doctor', '--models']);
  expect([code, stdout.match(/took its reasoning back/g).length, server.requests.length]).toEqual([0, 4, 8]);

  const bad = await cli(homeWith(['locked', 'chatty', 'picky']), ['doctor', '--models', '--json']);
  const findings = JSON.parse(bad.stdout).checks.filter(({ check }) => check === 'models');
  expect([bad.code, ...findings.map(({ level, what }) => `${level} ${what}`)]).toEqual([
    1,
    expect.stringMatching(/problem.*first turn.*"locked".*401.*\[redacted\].*apiKey/),
    expect.stringMatching(/problem.*"chatty" called no tool/),
    expect.stringMatching(/problem.*tool's result.*"picky".*chat template/),
  ]);
});

test('say reaches the next turn, and an empty message is refused', async () => {
  const say = (text) => cli(home, ['say', 't', text]);
  const codes = [];
  const meanwhile = async () => {
    codes.push((await say(' ')).code, (await say('Use "euros"; $HOME')).code);
    return uses('glob', { pattern: '*' });
  };
  const script = await startScript([meanwhile, finish()]);
  const home = makeHome({ 'stepledger.config.json': { models: { main: script.model() } } });
  const daemon = await serve(home);
  await daemon.post('/tasks', { type: 'agent', id: 't', goal: GOAL });
  await daemon.until('t', { phase: 'done' });
  expect([codes, script.turns[1].text]).toEqual([
    [2, 0],
    expect.stringContaining('<user>\nUse "euros"; $HOME\n</user>'),
  ]);
});
