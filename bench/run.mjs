// npm run bench [-- NAME... | all]. Run it with nothing else running, after a build.
import { cpus } from 'node:os';

const USUAL = ['steps', 'home', 'report', 'agent'];
const ALL = [...USUAL, 'loops', 'logs', 'growth'];

const asked = process.argv.slice(2);
const names = asked.length === 0 ? USUAL : asked.includes('all') ? ALL : asked;
const unknown = names.find((name) => !ALL.includes(name));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". Choose from: ${ALL.join(', ')}, all.`);
  process.exit(2);
}

const figure = (value) =>
  typeof value === 'number' ? value.toLocaleString('en', { maximumFractionDigits: value < 10 ? 2 : 0 }) : value;
console.log(`Node ${process.version}, ${cpus().length} x ${cpus()[0]?.model}`);
let missed = 0;
for (const name of names) {
  console.log(`\n${name}`);
  const { default: measure } = await import(`./${name}.mjs`);
  for (const { name: label, value, unit, target, met } of await measure()) {
    const verdict = target === undefined ? '' : `${met ? 'met   ' : 'MISSED'} ${target}`;
    console.log(`  ${label.padEnd(58)}${figure(value).padStart(9)} ${(unit ?? '').padEnd(9)}${verdict}`.trimEnd());
    if (target !== undefined && !met) missed++;
  }
}
console.log(missed === 0 ? '\nEvery target was met.' : `\nTargets missed: ${missed}.`);
