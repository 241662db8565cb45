// Declares every command. A command's code is loaded only when it runs, so that `serve` starts quickly.

import { Command, InvalidArgumentError, Option } from 'commander';
import { manifest } from '../base/package.ts';
import { healthSchema, phaseSchema } from '../checkpoint/records.ts';
import type { Launcher } from '../runner/messages.ts';
import { ACTION_NAMES, ACTIONS, type ActionName } from '../steps/views/action-table.ts';
import { flagsOf } from './action-flags.ts';
import {
  databaseFlag,
  duration,
  homeFlag,
  json,
  jsonFlag,
  paceFlag,
  tagFlag,
  urlFlag,
  wholeNumber,
  withPlace,
} from './flags.ts';
import { harmless } from './terminal.ts';

/** Adds a command under `parent`. `run` gets its arguments and then its flags, and returns the exit code. */
type Declare = (parent: Command, usage: string, summary: string, examples: string[], run?: Run) => Command;
// biome-ignore lint/suspicious/noExplicitAny: commander's arguments are untyped until each command names its own
type Run = (...given: any[]) => Promise<number>;

const oneOrMore = (choices: readonly string[]) => (text: string) => {
  if (text.split(',').every((each) => choices.includes(each))) return text;
  throw new InvalidArgumentError(`Choose from ${choices.join(', ')}, with commas between several.`);
};

const withInput = (command: Command): Command =>
  command
    .option('--input <json>', "The type's input, as JSON or @file", json)
    .option('--goal <text>', 'What the task is for');

const withNewTask = (command: Command): Command =>
  withInput(command)
    .option('--id <id>', "The task's id")
    .option('--priority <number>', 'Higher starts first', wholeNumber(-1_000_000, 1_000_000))
    .option('--stall-after <duration>', 'How long without progress counts as stalled', duration)
    .option('--start-at <time>', 'Wait until this time, such as 2030-01-31T09:00:00Z')
    .option('--deadline <duration>', 'Fail if it has not ended this long after its start', duration)
    .addOption(tagFlag('Words to find it by'));

const withFilters = (command: Command): Command =>
  command
    .option('--phase <phases>', `Only these: ${phaseSchema.options.join(', ')}`, oneOrMore(phaseSchema.options))
    .option('--health <flags>', `Only these: ${healthSchema.options.join(', ')}`, oneOrMore(healthSchema.options))
    .option('--type <type>', 'Only this type')
    .option('--schedule <name>', "Only this schedule's runs")
    .addOption(tagFlag('Only those with all of these tags'))
    .option('--search <words>', 'Only those with all of these in their id or goal')
    .option('--parent <id>', "Only this task's children")
    .option('--prefix <text>', 'Only ids that start with this')
    .option('--attention', 'Only what needs a person');

function declareRunning(program: Command, declare: Declare, launcher?: Launcher): void {
  program.commandsGroup('Run tasks:');
  declare(program, 'init [dir]', 'Make a home with a working example', ['init my-home'], async (dir, flags) =>
    (await import('./commands/init.ts')).init(dir, flags),
  ).addOption(homeFlag());

  declare(program, 'serve', 'Run the daemon', ['serve', 'serve --home /srv/ledger --port 8000'], async (flags) =>
    (await import('./commands/serve.ts')).serve(flags, launcher),
  )
    .addOption(homeFlag())
    .option('--port <port>', 'The port; 0 takes a free one', wholeNumber(0, 65_535), 7420)
    .option('--host <address>', 'The address; any but loopback needs STEPLEDGER_TOKEN or users', '127.0.0.1')
    .option('--watch', 'Reload whenever a task file or the config is saved')
    .addOption(paceFlag())
    .addOption(databaseFlag())
    .option('--lease <duration>', "How long a dead daemon's tasks wait, with a database (default: 15s)", duration);

  const run = declare(
    program,
    'run <type>',
    'Run one task in the foreground; the same command again goes on where it stopped',
    ['run weekly-report --pace 500ms', `run weekly-report --input '{"folder":"team-a"}' --id week-44`],
    async (type, flags) => (await import('./commands/run.ts')).run(type, flags),
  );
  withPlace(withNewTask(run).option('--new', 'Start another task, even if there is one').addOption(paceFlag()));

  const start = declare(
    program,
    'start <type>',
    'Make a task, print its id and return',
    ['start weekly-report --id week-44'],
    async (type, flags) => (await import('./commands/start.ts')).start(type, flags),
  );
  withPlace(withNewTask(start));

  const fork = declare(
    program,
    'fork <id>',
    'Make a new task from a step of one that has ended, and print its id',
    ['fork week-44 --step write --id week-44b'],
    async (id, flags) => (await import('./commands/start.ts')).fork(id, flags),
  );
  withPlace(
    withInput(fork.requiredOption('--step <step>', 'It and its dependents run anew (required)')).option(
      '--id <id>',
      "The new task's id",
    ),
  );
}

function declareSchedules(program: Command, declare: Declare): void {
  const load = () => import('./commands/schedule.ts');
  const setExample = `schedule set friday --cron '0 17 * * 5' --type weekly-report --timezone Europe/Berlin`;
  const schedule = declare(program, 'schedule', 'Start tasks by cron', [setExample, 'schedule list']);
  const add = (usage: string, summary: string, example: string, run: Run): Command =>
    withPlace(declare(schedule, usage, summary, [example], run));

  add('list', 'List the schedules', 'schedule list', async (flags) => (await load()).list(flags)).alias('ls');
  add('show <name>', 'Show a schedule and its next slots', 'schedule show friday', async (name, flags) =>
    (await load()).show(name, flags),
  ).alias('get');
  withInput(
    add('set <name>', 'Make or replace a schedule', setExample, async (name, flags) => (await load()).set(name, flags)),
  )
    .aliases(['add', 'put'])
    .requiredOption('--cron <pattern>', 'Five fields, or six with seconds (required)')
    .requiredOption('--type <type>', 'The type of task to start (required)')
    .option('--timezone <zone>', "An IANA time zone (default: the config's)")
    .addOption(new Option('--catch-up <rule>', 'Which missed slots still run').choices(['latest', 'none', 'all']))
    .addOption(new Option('--overlap <rule>', 'If the last run is still under way').choices(['skip', 'queue', 'allow']))
    .option('--paused', 'Start no runs yet');
  add('run <name>', 'Start a run now, and print its id', 'schedule run friday', async (name, flags) =>
    (await import('./commands/start.ts')).runSchedule(name, flags),
  );
  add('pause <name>', 'Start no more runs', 'schedule pause friday', async (name, flags) =>
    (await load()).setPaused(name, true, flags),
  );
  add('resume <name>', 'Start runs again', 'schedule resume friday', async (name, flags) =>
    (await load()).setPaused(name, false, flags),
  );
  add('delete <name>', 'Delete a schedule; its runs stay', 'schedule delete friday', async (name, flags) =>
    (await load()).remove(name, flags),
  ).aliases(['remove', 'rm']);
}

function declareLooking(program: Command, declare: Declare): void {
  program.commandsGroup('Look:');
  const add = (usage: string, summary: string, examples: string[], run: Run): Command =>
    withPlace(declare(program, usage, summary, examples, run));

  withFilters(
    add('list', 'List tasks, newest first', ['list --phase blocked,failed'], async (flags) =>
      (await import('./commands/list.ts')).list(flags),
    ),
  )
    .option('--limit <number>', 'How many', wholeNumber(1, 1_000_000), 50)
    .option('--cursor <cursor>', 'Go on from an earlier page');
  add('status [id]', 'Show where a task stands, or the whole home', ['status', 'status week-44'], async (id, flags) =>
    (await import('./commands/status.ts')).status(id, flags),
  ).option('--brief', "Print the task's handover brief, in Markdown");
  add('watch <id>', 'Follow a task until it ends', ['watch week-44'], async (id, flags) =>
    (await import('./commands/watch.ts')).watch(id, flags),
  );
  add('history <id>', 'Show who did what, when and why', ['history week-44 --limit 20'], async (id, flags) =>
    (await import('./commands/history.ts')).history(id, flags),
  ).option('--limit <number>', 'Only the latest entries', wholeNumber(1, 1_000_000));
  add('logs <id>', "Print what a task's steps and commands wrote", ['logs week-44 --step load -f'], async (id, flags) =>
    (await import('./commands/logs.ts')).logs(id, flags),
  )
    .option('--step <step>', 'Only this step, with its items or turns')
    .option('--limit <number>', 'Only the latest lines', wholeNumber(1, 10_000))
    .option('-f, --follow', 'Go on printing until the task ends');
  add('check', 'Print what needs a person, and exit 3 if anything does', ['check --quiet'], async (flags) =>
    (await import('./commands/check.ts')).check(flags),
  ).option('--quiet', 'Print nothing when all is well');
  add('whoami', 'Show whose token STEPLEDGER_TOKEN is, and its role', ['whoami'], async (flags) =>
    (await import('./commands/people.ts')).whoami(flags),
  );
  add('types', 'List the task types and their input', ['types'], async (flags) =>
    (await import('./commands/types.ts')).types(flags),
  );
}

function declareActions(program: Command, declare: Declare): void {
  const load = () => import('./commands/act.ts');
  // A worker may refresh and complete too, but they are how a person steers any task.
  const isWorkers = (name: ActionName) => ACTIONS[name].needs === 'work' && name !== 'refresh' && name !== 'complete';
  for (const worker of [false, true]) {
    program.commandsGroup(worker ? 'Report as an outside worker:' : 'Steer a task:');
    for (const name of ACTION_NAMES.filter((each) => isWorkers(each) === worker)) {
      const { summary, example } = ACTIONS[name];
      const command = declare(program, `${name} <id>`, summary, [`${name} week-44 ${example}`], async (id, flags) =>
        (await load()).act(name, id, flags),
      );
      // Its route is spelt /events.
      if (name === 'event') command.alias('events');
      for (const flag of flagsOf(name)) command.addOption(flag);
      withPlace(command);
    }
    if (worker) continue;
    declareBulk(program, declare);
    withPlace(
      declare(
        program,
        'say <id> <text>',
        'Tell a working agent something, for its next turn',
        [`say fix-login 'Leave the tests alone'`],
        async (id, text, flags) => (await load()).say(id, text, flags),
      ),
    );
    const summary = 'Delete a finished or damaged task; its files in out/ stay';
    withPlace(
      declare(program, 'delete <id>', summary, ['delete week-44'], async (id, flags) =>
        (await load()).remove(id, flags),
      ),
    );
  }
}

function declareBulk(program: Command, declare: Declare): void {
  const summary = 'Cancel, retry, pause, resume or delete every task that matches';
  const examples = ['bulk retry --phase failed --tag nightly --dry-run'];
  const run: Run = async (action, flags) => (await import('./commands/bulk.ts')).bulk(action, flags);
  withPlace(withFilters(declare(program, 'bulk <action>', summary, examples, run)))
    .option('--dry-run', 'Only say what matches')
    .option('--by <text>', 'Who is acting, for the history')
    .option('--note <text>', 'Why, for the history');
}

function declareFiles(program: Command, declare: Declare): void {
  const load = () => import('./commands/files.ts');
  const putExample = 'files put notes/monday.md ./monday.md';
  const files = declare(program, 'files', "Read and write materials/, or a task's out/<id>/", [
    putExample,
    'files list',
  ]);
  const add = (usage: string, summary: string, example: string, run: Run): Command =>
    withPlace(declare(files, usage, summary, [example], run));
  const ofTask = ['--task <id>', "This task's out/<id>/, in place of materials/"] as const;
  const ifMatch = ['--if-match <sha256>', 'Only if the file still has this hash'] as const;

  add('list', 'List the files', 'files list --task week-44', async (flags) => (await load()).list(flags)).option(
    ...ofTask,
  );
  add('get <path>', 'Print a file', 'files get report.md --task week-44', async (path, flags) =>
    (await load()).get(path, flags),
  ).option(...ofTask);
  add('put <path> [source]', 'Write a file, from another or from stdin', putExample, async (path, source, flags) =>
    (await load()).put(path, source, flags),
  )
    .option(...ofTask)
    .option(...ifMatch);
  add('delete <path>', 'Delete a file of materials/', 'files delete notes/monday.md', async (path, flags) =>
    (await load()).remove(path, flags),
  ).option(...ifMatch);
}

function declareUpkeep(program: Command, declare: Declare): void {
  program.commandsGroup('Look after a home:');
  const add = (usage: string, summary: string, example: string, run: Run): Command =>
    declare(program, usage, summary, [example], run).addOption(homeFlag()).addOption(databaseFlag());
  const transfer = () => import('./commands/transfer.ts');

  add('doctor', 'Check the config, the lock, the journals, the disk and the sandbox', 'doctor', async (flags) =>
    (await import('./commands/doctor.ts')).doctor(flags),
  )
    .option('--models', 'Also make a small tool call to each model, at your cost')
    .addOption(jsonFlag());
  add(
    'export [file]',
    'Write all tasks and schedules to a file, or to stdout',
    'export all.jsonl',
    async (file, flags) => (await transfer()).exportTasks(file, flags),
  ).addOption(jsonFlag());
  add('import [file]', 'Add what an export holds, from a file or from stdin', 'import all.jsonl', async (file, flags) =>
    (await transfer()).importTasks(file, flags),
  ).addOption(jsonFlag());
  add('reload', 'Have the daemon read the task files and the config again', 'reload', async (flags) =>
    (await import('./commands/reload.ts')).reload(flags),
  )
    .addOption(urlFlag())
    .addOption(jsonFlag());
  add(
    'rotate [kind]',
    'Void all answer links (answers), event URLs (events), or both',
    'rotate answers --resend',
    async (kind, flags) => (await import('./commands/people.ts')).rotate(kind, flags),
  )
    .option('--resend', 'Send the notice of each open question again, with its new link')
    .addOption(urlFlag())
    .addOption(jsonFlag());
  add('mcp', 'Serve MCP on stdin and stdout', 'mcp --home /srv/ledger', async (flags) =>
    (await import('./commands/mcp.ts')).mcp(flags),
  ).addOption(urlFlag());
}

export function buildProgram(setExitCode: (code: number) => void, launcher?: Launcher): Command {
  const { version, description } = manifest;
  const program = new Command('stepledger')
    .description(description)
    .version(version)
    .enablePositionalOptions()
    .helpCommand(false)
    .exitOverride()
    .configureOutput({ outputError: (text, write) => write(harmless(text)) })
    .showHelpAfterError('Add --help to see what it takes.')
    .addHelpText('after', '\nExample:\n  stepledger init my-home && cd my-home && stepledger run digest');

  const declare: Declare = (parent, usage, summary, examples, run) => {
    const lines = examples.map((example) => `  stepledger ${example.trim()}`).join('\n');
    const command = parent
      .command(usage, { isDefault: parent !== program && usage === 'list' })
      .description(summary)
      .addHelpText('after', `\nExample${examples.length > 1 ? 's' : ''}:\n${lines}`);
    return run ? command.action(async (...given) => setExitCode(await run(...given))) : command;
  };
  for (const add of [declareRunning, declareSchedules, declareLooking, declareActions, declareUpkeep, declareFiles]) {
    add(program, declare, launcher);
  }
  return program;
}
