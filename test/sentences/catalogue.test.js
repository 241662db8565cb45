import { expect, test } from 'vitest';
import { ADVICE } from '../../src/sentences/advice.ts';
import { CATALOGUE } from '../../src/sentences/catalogue/index.ts';
import { recognise } from '../../src/sentences/recognise.ts';
import { SENTENCES } from '../../src/sentences/zh/index.ts';
import { englishLiterals } from './literals.js';

const SLOT = /\{(\w+)(?::([\w-]+)(\?)?)?\}/g;
const GROUPS = Object.keys(CATALOGUE);
const ENTRIES = Object.entries(CATALOGUE).flatMap(([group, sentences]) =>
  Object.entries(sentences).map(([name, forms]) => ({ group, name, code: `${group}.${name}`, forms: [forms].flat() })),
);
const namesIn = (template) => [...new Set([...template.matchAll(SLOT)].map(([, name]) => name))].sort();

test('every sentence in the source that can reach the page has a code', () => {
  const known = ENTRIES.flatMap(({ forms }) => forms).join('\0');
  const isQuoted = (part) => known.includes(part.replace(/^\W+|\W+$/g, ''));
  const fits = (text) =>
    GROUPS.map((group) => recognise(text, group)).some(
      (said) => said && Object.values(said.values).every((value) => !/\s/.test(value.code ?? value)),
    );
  const literals = englishLiterals();
  const missing = literals.filter(({ parts }) => !parts.every(isQuoted) && !fits(parts.join('1')));
  expect(literals.length).toBeGreaterThan(500);
  expect(
    missing.map(({ file, parts }) => `${file}: ${parts.join('…')}`),
    'Add each to src/sentences/catalogue/ and its Chinese to src/sentences/zh/, or list it in elsewhere.js',
  ).toEqual([]);
});

const SHAPED = { number: '7', word: 'w', path: 'p', file: 'out/f', program: 'git', member: '.m' };

/** The template with something in each slot. */
function sampleOf(template) {
  return template.replace(SLOT, (_slot, name, kind, open) => {
    if (open || !CATALOGUE[kind]) return SHAPED[kind] ?? `<${name}>`;
    const forms = Object.values(CATALOGUE[kind]).flat();
    return sampleOf(
      forms.find((form) => [...form.matchAll(SLOT)].every(([, , inner, free]) => free || !CATALOGUE[inner])),
    );
  });
}

test('each form of a sentence is read back as its own code, with all its values', () => {
  const misread = ENTRIES.flatMap(({ group, code, forms }) =>
    forms.flatMap((form) => {
      const said = recognise(sampleOf(form), group);
      const whole = said?.code === code && String(Object.keys(said.values).sort()) === String(namesIn(form));
      return whole ? [] : `${code} as ${JSON.stringify(said)}`;
    }),
  );
  expect(misread).toEqual([]);
});

test('a slot names a kind that exists', () => {
  const kinds = ENTRIES.flatMap(({ forms }) => [...forms.join().matchAll(SLOT)].flatMap(([, , kind]) => kind ?? []));
  expect(kinds.filter((kind) => ![...GROUPS, ...Object.keys(SHAPED)].includes(kind))).toEqual([]);
});

test('the Chinese of each code is Chinese, and loses no value unless the advice is another', () => {
  const faults = ENTRIES.flatMap(({ group, name, code, forms }) => {
    const [chinese, advice] = [SENTENCES[group][name], ADVICE[group]?.[name]];
    const given = namesIn(forms[0]).filter((value) => forms.every((form) => namesIn(form).includes(value)));
    const untranslated = /[a-z]/.test(chinese.replace(SLOT, '')) && !/\p{Script=Han}|^Token/u.test(chinese);
    const used = namesIn(`${chinese} ${advice}`);
    const lost = advice || group === 'zod' ? [] : given.filter((value) => !used.includes(value));
    const unknown = used.filter((value) => !given.includes(value));
    return untranslated || lost.length + unknown.length > 0 ? `${code}: ${[...lost, ...unknown]}` : [];
  });
  expect(faults).toEqual([]);
});

test('in neither language does the page send its reader to a terminal or to the API', () => {
  const TERMINAL =
    /stepledger (?:cancel|delete|list|reload|retry|schedule|status|doctor)|\b(?:GET|POST|PUT|DELETE) \/|--(?:goal|effects)|[Aa]nswer true|ETag/;
  const shown = ENTRIES.flatMap(({ group, name, forms }) => [SENTENCES[group][name], ADVICE[group]?.[name] ?? forms]);
  expect(shown.flat().filter((text) => TERMINAL.test(text))).toEqual([]);
});
