// A long task costs no more at its end than at its start.
import { statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { makeHome } from '../support/home.js';
import { cli } from '../support/process.js';
import { finish, GOAL, startScript, uses } from './harness.js';

/** The request in the order in which providers cache it, without the marks that ask them to. */
const cached = ({ body }) =>
  JSON.stringify([body.tools, body.system, body.messages], (key, value) =>
    key === 'cache_control' ? undefined : value,
  ).replace(/[\]}"]+$/, '');

test.each([
  ['a snapshot that is replaced', 'openai-compatible', 'deepseek-v4'],
  ['a history that only grows', 'anthropic', 'claude-5'],
])(
  'over 500 turns with %s, requests and the journal stay flat and the cached prefix stable',
  async (_how, kind, model) => {
    const seen = [];
    let before = '';
    const reply = (request) => {
      const text = cached(request);
      // All that the last request had, short of its snapshot unless that must stay.
      const kept = kind === 'anthropic' ? before : before.slice(0, before.lastIndexOf('\\n\\n<snapshot>'));
      const journal = statSync(home.path('state/t/journal.jsonl')).size;
      seen.push({ size: text.length, journal, stable: text.startsWith(kept), digests: script.summaries.length });
      before = text;
      return uses('glob', { pattern: '*' });
    };
    const script = await startScript([...Array(500).fill(reply), finish()]);
    const home = makeHome({
      'stepledger.config.json': { models: { main: script.model(kind, { model, contextTokens: 8000 }) } },
    });
    expect((await cli(home, ['run', 'agent', '--goal', GOAL, '--id', 't'])).code).toBe(0);

    const peak = (from) => Math.max(...seen.slice(from, from + 100).map(({ size }) => size));
    expect(peak(400)).toBeLessThan(peak(100) * 1.1);
    expect(seen[499].journal - seen[400].journal).toBeLessThan((seen[199].journal - seen[100].journal) * 1.1);
    const turnsWhere = (holds) => seen.flatMap((turn, at) => (at > 0 && holds(turn, seen[at - 1]) ? at : []));
    const compactions = turnsWhere((turn, last) => turn.digests > last.digests);
    expect(turnsWhere(({ stable }) => !stable)).toEqual(compactions);
    expect(compactions.length).toBeLessThan(50);
    expect(new Set(script.turns.map(({ body }) => JSON.stringify([body.system, body.tools]))).size).toBe(1);
  },
  300_000,
);
