import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { buildProgram } from '../../dist/cli/program.js';

const below = (command) => command.commands.flatMap((each) => [each, ...below(each)]);
const nameOf = (command) => (command.parent ? `${nameOf(command.parent)} ${command.name()}` : command.name());
const page = (name) => readFileSync(new URL(`../../docs/${name}`, import.meta.url), 'utf8');

function helpOf(command) {
  let help = '';
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  return help;
}

/** Parses a line as the shell and then the program would, and runs nothing. Returns the command that it reached. */
function parse(line) {
  const [, ...args] = execFileSync('sh', ['-c', `printf '%s\\n' ${line}`], { encoding: 'utf8' })
    .trim()
    .split('\n');
  const program = buildProgram(() => {});
  let reached;
  for (const command of below(program)) command.action(() => (reached = nameOf(command)));
  program.parse(args, { from: 'user' });
  return reached;
}

test("every command's help has an example, and the command accepts it", () => {
  for (const command of below(buildProgram(() => {}))) {
    const examples = helpOf(command).match(/^ {2}stepledger .*/gm) ?? [];
    expect(examples, nameOf(command)).not.toEqual([]);
    for (const example of examples) expect(parse(example)).toContain(nameOf(command));
  }
});

test('docs/commands.md names every command and every flag', () => {
  const text = page('commands.md');
  for (const command of below(buildProgram(() => {}))) {
    const names = [`\`${nameOf(command).replace('stepledger ', '')}`, ...command.options.map(({ long }) => long)];
    expect(names.filter((name) => !text.includes(name))).toEqual([]);
  }
});

test('the help lists the actions under the headings that docs/commands.md gives them', () => {
  const [help, text] = [helpOf(buildProgram(() => {})), page('commands.md')];
  for (const heading of ['Steer a task', 'Report as an outside worker']) {
    const listed = help
      .split(`${heading}:`)[1]
      .split('\n\n')[0]
      .match(/(?<=^ {2})\w+/gm);
    const documented = text
      .split(`## ${heading}`)[1]
      .split('\n## ')[0]
      .match(/(?<=^\| `)\w+/gm);
    expect(listed.sort()).toEqual(documented.sort());
  }
});
