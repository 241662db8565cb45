// Runs a script. Nobody knows what it does, so it is an effect unless it says that it is repeatable.
import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { messageOf, NotSent } from '../../base/errors.ts';
import { commandEnvironment } from '../../base/launch.ts';
import { lastLines } from '../../base/text.ts';
import type { ExecResult } from '../../steps/define/context.ts';
import { type Context, expand, namesIn, type Variables } from './variables.ts';

export const RESULT_BYTES = 64 * 1024;
/** Linux takes 128 KiB for one variable, and macOS 1 MiB for all. */
const LONGEST_VARIABLE = 100 * 1024;
const ALL_VARIABLES = 512 * 1024;
/** How a shell reports that a signal ended the program that it ran. Programs use the other codes for ordinary failures. */
const SIGNALS: Record<number, string> = {
  130: 'SIGINT',
  131: 'SIGQUIT',
  134: 'SIGABRT',
  137: 'SIGKILL',
  139: 'SIGSEGV',
  143: 'SIGTERM',
};

export interface Command {
  run: string;
  repeatable?: boolean;
  timeout?: string;
  cwd?: string;
  env?: Record<string, string>;
}

/** Those that do not fit in an environment come as files, under `<NAME>_FILE`. `folder` makes the place for them. */
function fitted(variables: Variables, script: string, folder: () => string): Variables {
  const all: Variables = {};
  let room = ALL_VARIABLES;
  const bySize = Object.entries(variables).sort(([, a = ''], [, b = '']) => a.length - b.length);
  for (const [name, value = ''] of bySize) {
    const bytes = Buffer.byteLength(value);
    if (bytes <= Math.min(room, LONGEST_VARIABLE) && !value.includes('\0')) {
      room -= bytes;
      all[name] = value;
      continue;
    }
    // It would read as empty, and the script would carry on.
    if (namesIn(script).includes(name) && !script.includes(`${name}_FILE`)) {
      throw new Error(`$${name} (${bytes} bytes) does not fit in a variable. Read the file at $${name}_FILE instead`);
    }
    const path = join(folder(), name);
    writeFileSync(path, value);
    Object.assign(all, { [name]: undefined, [`${name}_FILE`]: path });
  }
  return all;
}

async function execute(
  context: Context,
  { run, timeout, cwd = '.', env = {} }: Command,
  variables: Variables,
): Promise<ExecResult> {
  let folder: string | undefined;
  try {
    const place = resolve(context.home, expand(cwd, variables));
    const inherited = commandEnvironment(place);
    const own: Variables = { ...variables };
    for (const [name, value] of Object.entries(env)) own[name] = expand(value, { ...inherited, ...own });
    const given = fitted(own, run, () => (folder ??= mkdtempSync(join(tmpdir(), 'stepledger-'))));
    const options = { cwd: place, env: { ...inherited, ...given }, timeout, tail: RESULT_BYTES, check: false };
    return await context.exec('sh', ['-e', '-c', run], options);
  } catch (error) {
    if (context.signal.aborted) throw error;
    throw new NotSent(`The command could not be started: ${messageOf(error)}`, { retry: false });
  } finally {
    if (folder) rmSync(folder, { recursive: true, force: true });
  }
}

/** In an effect, `NotSent` fails the step and keeps the key, and any other error leaves the outcome unknown. */
function outcomeOf(
  { code, signal = SIGNALS[code ?? 0], limit, stdout, stderr }: ExecResult,
  { timeout }: Command,
): string {
  if (code === 0 && !limit) return stdout.trim();
  const fate = limit ? `timed out after ${timeout}` : signal ? `was killed by ${signal}` : `exited with code ${code}`;
  const said = lastLines(stderr.trim() || stdout);
  const message = `The command ${fate}${said && `: ${said}`}`;
  // The stack goes to the log, which has what the command said.
  throw Object.assign(limit || signal ? new Error(message) : new NotSent(message), { stack: `The command ${fate}` });
}

export async function runCommand(context: Context, command: Command, variables: Variables): Promise<unknown> {
  const attempt = async ({ key }: { key: string }): Promise<string> =>
    outcomeOf(await execute(context, command, { ...variables, STEPLEDGER_KEY: key }), command);
  if (!command.repeatable) return (await context.effect('run', attempt, { shown: command.run })) ?? '';
  // As an effect, it would not run again when its evidence has gone stale.
  return attempt({ key: await context.checkpoint('key', () => randomBytes(16).toString('hex')) });
}
