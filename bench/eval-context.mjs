// npm run eval:context [-- --home DIR] [--model NAME] [--scripted] [--json]
// Six documents, one needed number in each, and a context too small for them: what does each strategy keep?
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { createDaemon } from '../dist/bundle/index.js';
import { loadConfig } from '../dist/daemon/config.js';
import { openModelServer } from '../test/support/model-wire.js';
import { withHome } from './rig/daemon.mjs';

const STRATEGIES = ['none', 'per-result', 'task-aware', 'window'];
const CONTEXT_TOKENS = 12_000;
const FEES = {
  Aldmere: 48_173,
  Brackwater: 59_264,
  Corvane: 37_915,
  Dunhollow: 82_641,
  Eskerby: 71_358,
  Farrowgate: 26_489,
};
const PATHS = Object.keys(FEES).map((port) => `materials/${port.toLowerCase()}.md`);
const GOAL =
  `Read these files whole, one in each turn: ${PATHS.join(', ')}. ` +
  'Then finish with a summary that gives the annual mooring fee of each harbour.';
const TOPICS = ['dredging', 'crane repairs', 'pilot training', 'lighting', 'insurance', 'fencing', 'the ferry ramp'];

/** About 10,000 characters that are full of other numbers. The needed one is at another depth in each. */
function documentOf(port, fee, index) {
  const paragraphs = Array.from({ length: 52 }, (_, at) => {
    const topic = TOPICS[(at + index) % TOPICS.length];
    return (
      `The ${port} committee went over ${topic} at sitting ${at + 1} and set aside ${1000 + ((at * 613 + index * 97) % 8000)} crowns. ` +
      'Members asked the clerk to gather further quotations and to report back before the season opens.'
    );
  });
  paragraphs.splice(10 + index * 6, 0, `The annual mooring fee at ${port} is ${fee} crowns.`);
  return `# Minutes of ${port}\n${paragraphs.join('\n')}\n`;
}

/** Stands in for a model: it reads each file and reports the fees still in view. It shows the mechanics only. */
function scriptedModel() {
  let turn = 0;
  return ({ tools, text }) => {
    if (tools.length) {
      const path = PATHS[turn++];
      const summary = text.match(/The annual mooring fee at \w+ is \d+/g)?.join('. ') ?? 'None found';
      return { calls: [path ? { name: 'read_file', input: { path } } : { name: 'finish', input: { summary } }] };
    }
    // Its summary is the three sentences that share the most words with the request; with none shared, the first.
    const [asked, material] = text.split('<data>');
    const wanted = new Set(
      /^Goal: .*/
        .exec(asked)?.[0]
        .replace(/materials\S+/g, '')
        .match(/[a-z]{5,}/g),
    );
    const score = (sentence) => sentence.split(' ').filter((word) => wanted.has(word)).length;
    const sentences = material.split(/\n|(?<=\.) /).filter((sentence) => sentence.endsWith('.'));
    return sentences
      .toSorted((a, b) => score(b) - score(a))
      .slice(0, 3)
      .join(' ');
  };
}

function trial(strategy, models, model) {
  const files = Object.fromEntries(
    Object.entries(FEES).map(([port, fee], at) => [PATHS[at], documentOf(port, fee, at)]),
  );
  return withHome(files, async (home) => {
    const log = { debug() {}, info() {}, warn() {}, error() {} };
    // An empty databaseUrl keeps the trial out of a database that the environment names.
    const daemon = await createDaemon({ home, port: 0, log, config: { models }, databaseUrl: '' });
    try {
      // With grep or notes a model could get round the context, which is what is being measured.
      const input = { model, strategy, contextTokens: CONTEXT_TOKENS, tools: ['read_file'], budget: { turns: 20 } };
      const task = await (await daemon.start('agent', input, { goal: GOAL })).wait('30m');
      const { peakTokens = 0, inputTokens = 0, outputTokens = 0 } = task.details?.spending ?? {};
      const answer = (task.result?.summary ?? '').replace(/(?<=\d)[,. ](?=\d{3})/g, '');
      return {
        strategy,
        kept: Object.values(FEES).filter((fee) => answer.includes(fee)).length,
        peakTokens,
        totalTokens: inputTokens + outputTokens,
        ended: [task.phase, task.blocked[0]?.what.split('\n').slice(0, 2).join(' '), task.error?.message]
          .filter(Boolean)
          .join(': '),
      };
    } finally {
      await daemon.stop(0);
    }
  });
}

async function scriptedTrial(strategy) {
  const server = await openModelServer(scriptedModel());
  return trial(strategy, { scripted: server.model() }).finally(server.close);
}

async function main() {
  const [text, flag] = [{ type: 'string' }, { type: 'boolean' }];
  const { values } = parseArgs({ options: { home: text, model: text, scripted: flag, json: flag } });
  const home = resolve(process.env.INIT_CWD ?? '.', values.home ?? '.');
  const { models = {} } = values.scripted ? {} : await loadConfig(home);
  const model = values.model ?? Object.keys(models)[0];
  const rows = [];
  for (const strategy of STRATEGIES)
    rows.push(await (model ? trial(strategy, models, model) : scriptedTrial(strategy)));

  if (values.json) return console.log(JSON.stringify({ model: model ?? null, rows }));
  console.log(
    model
      ? `Model "${model}" (${models[model].model}), with a context of ${CONTEXT_TOKENS} tokens.`
      : 'A scripted server stands in for a model, so these figures show the mechanics only.\n' +
          'To measure a real model, add it to stepledger.config.json and give its folder with --home.',
  );
  const line = (name, ...cells) =>
    console.log(
      `${name.padEnd(12)}${cells
        .slice(0, 3)
        .map((cell) => `${cell}`.padStart(14))
        .join('')}  ${cells[3]}`,
    );
  line('strategy', 'numbers kept', 'peak context', 'total tokens', 'ended');
  for (const { strategy, kept, peakTokens, totalTokens, ended } of rows) {
    line(strategy, `${kept} of ${PATHS.length}`, peakTokens, totalTokens, ended);
  }
}

await main().catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
