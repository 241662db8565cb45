// Real files, broken at random with a fixed seed. A reader gives a result, or a message that names the cause.
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the syntax of task files
// The journal, state.json and durations are in parsers.test.js, and the report's prose and dates in test/sort/.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { roundedAt } from '../../src/base/rounded.ts';
import { Secrets } from '../../src/base/secrets.ts';
import { loadConfig } from '../../src/daemon/config.ts';
import { patternFault, slotsOf } from '../../src/schedules/cron.ts';
import { CATALOGUE } from '../../src/sentences/catalogue/index.ts';
import { recognise } from '../../src/sentences/recognise.ts';
import { parseSettings } from '../../src/tasks/weekly-report/team/settings.ts';
import { typeInYaml } from '../../src/tasks/yaml/index.ts';
import { expand } from '../../src/tasks/yaml/variables.ts';
import { decide } from '../../src/trackers/mirror/commands.ts';
import { reportOf } from '../report/offline.js';
import { makeHome } from '../support/home.js';
import { PATIENCE } from './every-fault.js';
import { holds, settings } from './properties.js';

const inRepo = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const filesIn = (folder) =>
  readdirSync(inRepo(folder), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => ({ name, path: join(parentPath, name) }))
    .sort((a, b) => a.path.localeCompare(b.path, 'en'));
const blocksIn = (page, language) =>
  [...readFileSync(inRepo(page), 'utf8').matchAll(/^```(\w+)\n(.*?)^```/gms)].flatMap(([, its, text]) =>
    its === language ? text : [],
  );

const WORDS = ['null', '0', '-1', '1e999', 'true', '[]', '{}', '""', '__proto__', 'constructor', '9999-99-99', '😀'];
const MARKS = [...'\n\t :,"\'-#$&*|>[]{}\\\0', '\r\n', '${', '\ufeff'];
const edit = fc.record({
  at: fc.nat(),
  how: fc.constantFrom('cut', 'insert', 'replace', 'replace', 'copy'),
  text: fc.constantFrom(...WORDS, ...MARKS),
  from: fc.nat(),
});

/** Edits go by whole words and quoted strings, so that much of what comes out gets past the syntax. */
const broken = (text, edits) => {
  const tokens = text.match(/"[^"\n]*"|[\p{L}\p{N}_.-]+|./gsu) ?? [];
  for (const { at, how, text: other, from } of edits) {
    const added = { cut: [], copy: [tokens[from % tokens.length]] }[how] ?? [other];
    tokens.splice(at % tokens.length, how === 'insert' ? 0 : 1, ...added);
  }
  return tokens.join('');
};
const edits = fc.array(edit, { minLength: 1, maxLength: 3 });
const variantsOf = (texts) => fc.tuple(fc.constantFrom(...texts), edits).map(([text, some]) => broken(text, some));

/** Both outcomes must come up, or the samples have stopped telling anything. */
function readsOrRefuses(samples, read, expectCause) {
  const seen = new Set();
  holds(variantsOf(samples), (text) => {
    try {
      read(text);
      seen.add('read');
    } catch (error) {
      expect(error.constructor.name, error.stack).toMatch(/^(Error|Fatal|Refusal)$/);
      expectCause(error);
      seen.add('refused');
    }
  });
  expect([...seen].sort()).toEqual(['read', 'refused']);
}

test('a task in YAML is read, or refused with a line', () => {
  const files = filesIn('examples').filter(({ path }) => /tasks.*\.yaml$/.test(path));
  const samples = [...files.map(({ path }) => readFileSync(path, 'utf8')), ...blocksIn('docs/yaml.md', 'yaml')];
  const read = (text) => typeInYaml('/tasks/a.yaml', text, () => {})?.type.definition;
  readsOrRefuses(samples, read, (error) => expect(error.line, error.message).toBeGreaterThan(0));
});

test('report.yaml is read, or refused with a line', () =>
  readsOrRefuses(
    blocksIn('docs/report-yaml.md', 'yaml'),
    (text) => parseSettings(text, 'report.yaml'),
    ({ message }) => expect(message).toMatch(/report\.yaml.*\d/),
  ));

test('the config is read, or refused by its name', () => {
  const home = makeHome();
  const pages = filesIn('docs').filter(({ name }) => name.endsWith('.md'));
  const samples = pages
    .flatMap(({ name }) => blocksIn(`docs/${name}`, 'json'))
    .filter((text) => /^\{\s*"(channels|models|schedules|limits|users|hooks|trackers|concurrency|mcp)"/.test(text));
  const env = new Proxy(
    {},
    { get: () => 'https://example.com/x', getOwnPropertyDescriptor: () => ({ configurable: true }) },
  );
  const read = (text) => {
    home.write('stepledger.config.json', text);
    loadConfig(home.dir, undefined, env);
  };
  readsOrRefuses(samples, read, ({ message }) => expect(message).toContain('stepledger.config.json'));
});

test('a broken export, mail or page is read or named, and the report is still made', PATIENCE, () => {
  const files = [...filesIn('materials'), ...filesIn('test/report/cases')]
    .filter(({ name }) => /\.(csv|json|eml|txt|html|md)$/.test(name) && name !== 'expect.json')
    .map(({ name, path }) => [name, readFileSync(path, 'utf8')]);
  const property = fc.asyncProperty(fc.constantFrom(...files), edits, async ([name, text], some) => {
    const made = JSON.stringify(await reportOf({ [name]: broken(text, some) }));
    expect(made).not.toMatch(/Cannot read prop|is not a function|is not iterable|Invalid time value|\[object Object]/);
  });
  return fc.assert(property, settings(300));
});

test('a cron pattern that is accepted has slots in order', () =>
  holds(variantsOf(['0 9 * * MON', '*/15 2-4 1,15 * *', '@daily', '0 0 12 L * 5#2']), (pattern) => {
    const fault = patternFault(pattern);
    if (fault !== undefined) return void expect(fault).toContain(JSON.stringify(pattern));
    const slots = slotsOf(pattern, 'Europe/Berlin').next(3, 0);
    expect(slots.filter((slot, at) => slot > (slots[at - 1] ?? 0))).toHaveLength(3);
  }));

test('a comment is the command that it begins with, or is refused', () => {
  const told = [{ key: 'b1', comment: 1, reason: 'question', version: 'digest' }];
  const task = { blocked: [{ id: 'b1', step: 'ask', schema: { type: 'object' } }] };
  const samples = ['/answer b1 {"n": 1}\nA note', '/answer\n```json\n[1]\n```', '/event "a b" 7', '/cancel Too late'];
  const read = (body) => {
    const decision = decide({ id: 2, body }, told, task);
    expect(body.trimStart().toLowerCase()).toMatch(new RegExp(`^/${decision.action}(\\s|$)`));
    if (decision.action === 'answer') expect(decision.body).toMatchObject({ block: 'b1', digest: 'digest' });
  };
  readsOrRefuses(samples, read, ({ status }) => expect(status).toBe(400));
});

test('a sentence that is recognised has no values but parts of its own text', () => {
  const forms = Object.values(CATALOGUE.refusal).flat();
  const textsIn = ({ values }) =>
    Object.values(values).flatMap((one) => (one.code ? [one.text, ...textsIn(one)] : one));
  let recognised = 0;
  holds(variantsOf(forms.map((form) => form.replace(/\{.+?\}/g, '7'))), (text) => {
    const said = recognise(text, 'refusal');
    if (said) recognised++;
    for (const value of said ? textsIn(said) : []) expect(text).toContain(String(value));
  });
  expect(recognised).toBeGreaterThan(0);
});

const bits = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 30 });

test("a variable's value is never read for variables itself", () =>
  holds(bits('$A', '${A}', '$', '&', '1', ' '), (value) => {
    expect(expand('<$A|${B}|$C>', { A: value, B: value })).toBe(`<${value}|${value}|$C>`);
  }));

test('secrets are masked the same wherever the text is split', () =>
  holds(fc.array(bits('ab', 'c', '.', 'x'), { maxLength: 6 }), (pieces) => {
    const secrets = new Secrets(['abc.ab', 'c.x', 'abc']);
    const stream = secrets.stream();
    expect(pieces.map((piece) => stream(piece)).join('') + stream('', true)).toBe(secrets.mask(pieces.join('')));
  }));

test('an integer is refused just when JSON would change its digits, and never inside a string', () =>
  holds(fc.bigInt(-(10n ** 20n), 10n ** 20n), fc.string(), (number, key) => {
    const json = `{${JSON.stringify(`${key}${number}`)}:${number}}`;
    expect(roundedAt(json) !== undefined).toBe(String(Number(number)) !== String(number));
  }));
