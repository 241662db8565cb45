// Scores the weekly report, as built in dist/, against the labels.json of each folder:
// [{ "file": "notes/monday.md", "phrase": "words from one line", "section": "done", "key": true }].
// A section may be "noise", and `key` marks a fact that must be on the first page.
import { readFile } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';

const USAGE = 'Usage: npm run eval:report -- <folder with labels.json>... [--week all] [--bar 85] [--json]';
const SECTIONS = ['done', 'in_progress', 'next', 'risks', 'decisions', 'noise'];
/** In percent: the most in a wrong section, and the fewest key facts on the first page. */
const [WRONG_BAR, PAGE_BAR] = [5, 80];

async function loadProduct() {
  try {
    const parts = ['sources/sort-file', 'entries/period', 'compose'];
    return Object.assign(
      {},
      ...(await Promise.all(parts.map((part) => import(`../dist/tasks/weekly-report/${part}.js`)))),
    );
  } catch (error) {
    throw new Error(`Can't load the build (${error.message}). Run npm run build first.`);
  }
}

async function readLabels(folder) {
  const path = join(folder, 'labels.json');
  let labels;
  try {
    labels = JSON.parse(await readFile(path, 'utf8'));
  } catch (error) {
    throw new Error(`Can't read ${path}: ${error.message}\n${USAGE}`);
  }
  if (!Array.isArray(labels) || labels.length === 0) throw new Error(`${path} must be a list of at least one label.`);
  const filled = (value) => typeof value === 'string' && value.trim() !== '';
  const bad = labels.findIndex(
    (label) => !filled(label?.file) || !filled(label.phrase) || !SECTIONS.includes(label.section),
  );
  if (bad >= 0)
    throw new Error(`Label ${bad + 1} of ${path} needs a file, a phrase and a section (${SECTIONS.join(', ')}).`);
  return labels;
}

const plain = (text) => text.toLowerCase().replace(/[\s*`\\]/g, '');

/** One report is made of a folder's labelled files. A phrase is right only if each item that holds it is in its section. */
async function judge(folder, week) {
  const labels = await readLabels(folder);
  const { sortFile, pinPeriod, compose } = await loadProduct();
  const today = new Date().toISOString().slice(0, 10);
  const results = [];
  for (const file of new Set(labels.map((label) => label.file))) {
    const bytes = await readFile(join(folder, file)).catch(() => undefined);
    results.push(bytes ? await sortFile({ file, bytes, today }) : { file, problem: { reason: 'not-a-file' } });
  }
  const input = { folder: '.', ...pinPeriod({ week }, today), today, expect: [] };
  const report = await compose({ input, results, candidates: [], settings: {} });
  return labels.map((label) => {
    const holds = (text) => plain(text).includes(plain(label.phrase));
    const cited = ({ source, also = [] }) => [source, ...also].filter(({ file }) => file === label.file);
    const quotes = (line) => cited(line).some(({ quote }) => holds(quote));
    // Quotes first: an item's text may repeat its parent's words.
    const quoted = report.items.filter(quotes);
    const items =
      quoted.length > 0 ? quoted : report.items.filter((item) => cited(item).length > 0 && holds(item.text));
    const sections = [...new Set(items.map((item) => item.section))];
    const unreadable = report.coverage.unreadable.find(({ file }) => file === label.file);
    const none = label.section !== 'noise' && report.check.some(quotes) ? 'check' : 'noise';
    const got = unreadable ? `unreadable: ${unreadable.reason}` : sections.join(' and ') || none;
    return {
      ...label,
      folder: basename(folder),
      got,
      right: got === label.section,
      // Noise that is reported counts too: it stands in a section where it doesn't belong.
      wrong: sections.some((section) => section !== label.section),
      onPage: items.some(({ page }) => page),
      planAsDone: label.section === 'next' && sections.includes('done'),
    };
  });
}

function summarise(verdicts, bar) {
  const tally = (some) => ({ right: some.filter(({ right }) => right).length, of: some.length });
  const total = tally(verdicts);
  const plansAsDone = verdicts.filter(({ planAsDone }) => planAsDone).length;
  const wrong = verdicts.filter((verdict) => verdict.wrong).length;
  const facts = verdicts.filter(({ key }) => key);
  const offPage = facts.filter(({ onPage }) => !onPage).map(({ folder, file, phrase }) => ({ folder, file, phrase }));
  const keyFacts = { right: facts.length - offPage.length, of: facts.length };
  return {
    ...total,
    wrong,
    keyFacts,
    offPage,
    plansAsDone,
    passed:
      total.right * 100 >= bar * total.of &&
      wrong * 100 <= WRONG_BAR * total.of &&
      keyFacts.right * 100 >= PAGE_BAR * keyFacts.of &&
      plansAsDone === 0,
    sections: Object.fromEntries(
      SECTIONS.map((name) => [name, tally(verdicts.filter(({ section }) => section === name))]),
    ),
    misses: verdicts
      .filter(({ right }) => !right)
      .map(({ folder, file, phrase, section, got }) => ({ folder, file, phrase, section, got })),
  };
}

function print(summary, bar) {
  const row = (name, { right, of }) =>
    `${name.padEnd(28)} ${`${right}/${of}`.padStart(9)} ${of ? `${((100 * right) / of).toFixed(1)}%`.padStart(7) : ''}`;
  for (const [name, score] of Object.entries(summary.sections)) console.log(row(name, score));
  console.log(row('Phrases right', summary));
  console.log(row('In a wrong section', { right: summary.wrong, of: summary.of }));
  console.log(row('Key facts on the first page', summary.keyFacts));
  console.log(`Plans shown as done: ${summary.plansAsDone}`);
  if (summary.misses.length > 0) console.log('\nMisses:');
  for (const { folder, file, phrase, section, got } of summary.misses) {
    console.log(`  ${folder}/${file}: "${phrase}" is ${section}, got ${got === 'noise' ? 'no item' : got}`);
  }
  if (summary.offPage.length > 0) console.log('\nNot on the first page:');
  for (const { folder, file, phrase } of summary.offPage) console.log(`  ${folder}/${file}: "${phrase}"`);
  const bars = `${bar}% right, ${WRONG_BAR}% in a wrong section, ${PAGE_BAR}% of key facts, and no plan shown as done`;
  console.log(`\n${summary.passed ? 'Passed' : 'Failed'}: the bars are ${bars}.`);
}

try {
  const options = {
    bar: { type: 'string', default: '85' },
    week: { type: 'string', default: 'all' },
    json: { type: 'boolean' },
  };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const bar = Number(values.bar);
  if (positionals.length === 0 || !(bar >= 0 && bar <= 100)) throw new Error(USAGE);
  // npm runs scripts in the package's folder, and says in INIT_CWD where it was called.
  const folders = positionals.map((folder) => resolve(process.env.INIT_CWD ?? '.', folder));
  const summary = summarise((await Promise.all(folders.map((folder) => judge(folder, values.week)))).flat(), bar);
  if (values.json) console.log(JSON.stringify(summary, null, 2));
  else print(summary, bar);
  process.exitCode = summary.passed ? 0 : 1;
} catch (error) {
  console.error(error.message);
  process.exitCode = 2;
}
