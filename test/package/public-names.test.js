// Users' programs and scripts are written against the names in released-names.json. More may be added; none may go.
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { makeHome } from '../support/home.js';
import { serve } from '../support/process.js';
import { commands, compile, exportedValues, served } from './public-names.js';

const root = fileURLToPath(new URL('../..', import.meta.url));
const released = JSON.parse(readFileSync(new URL('released-names.json', import.meta.url), 'utf8'));
const words = (text) => text.split(' ').filter(Boolean);

function missing(promised, found) {
  return Object.entries(promised).flatMap(([place, names]) =>
    found[place] ? words(names).flatMap((name) => (found[place].includes(name) ? [] : `${place}: ${name}`)) : place,
  );
}

test('both entries export every released value', async () => {
  expect(missing(released.values, await exportedValues(root))).toEqual([]);
});

test('every released type is there with its members: the context, the options and the keys of the config', () => {
  const lines = Object.entries(released.types).map(
    ([type, names], index) => `export const names${index}: (${type})[] = ${JSON.stringify(words(names))};`,
  );
  expect(compile(root, makeHome(), lines)).toEqual({ status: 0, output: '' });
});

test('every released command is there, with its aliases, arguments and flags', async () => {
  expect(missing(released.commands, await commands(root))).toEqual([]);
});

test('the daemon has every released route, parameter, field, MCP tool, built-in type and metric', async () => {
  expect(missing(released.served, await served(await serve(makeHome())))).toEqual([]);
});
