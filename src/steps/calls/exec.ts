// A child process that dies with its attempt, even when the daemon is killed with -9.
import { formatDuration, parseDuration } from '../../base/duration.ts';
import { Fatal } from '../../base/errors.ts';
import { killGroup, launch } from '../../base/launch.ts';
import type { ExecOptions, ExecResult } from '../define/context.ts';
import type { Attempt } from './attempt.ts';

const DEFAULT_MAX_OUTPUT = 16 * 1024 * 1024;
/** How long to wait for output after the command has exited, in case something that escaped its group holds the pipes. */
const PIPES_GRACE = 500;

function ownEnvironment(): NodeJS.ProcessEnv {
  const { STEPLEDGER_TOKEN: _token, STEPLEDGER_DATABASE_URL: _url, ...env } = process.env;
  return env;
}

function run(attempt: Attempt, command: string, args: readonly string[], options: ExecOptions): Promise<ExecResult> {
  const { task } = attempt;
  const cwd = task.files.absolute(options.cwd ?? '.');
  if (task.files.stat(cwd)?.kind !== 'folder')
    throw new Fatal(`exec(${command}): the folder ${options.cwd} is missing`);
  const timeout = options.timeout === undefined ? undefined : parseDuration(options.timeout);
  const child = launch(command, args, cwd, options.env ?? ownEnvironment());
  let limit: ExecResult['limit'];
  const kill = (): void => killGroup(child);
  const stopAt = (reached: ExecResult['limit']): void => {
    limit ??= reached;
    kill();
  };
  const [stdout, stderr] = [child.stdout, child.stderr].map((stream) => {
    const chunks: Buffer[] = [];
    let room = options.maxOutput ?? DEFAULT_MAX_OUTPUT;
    stream?.on('data', (chunk: Buffer) => {
      if (room > 0) chunks.push(chunk.subarray(0, room));
      room -= chunk.length;
      if (room < 0) stopAt('maxOutput');
    });
    return chunks;
  });
  // A command need not read its input.
  child.stdin?.on('error', () => {}).end(options.input);
  child.stdio[3]?.on('error', () => {});
  attempt.onEnd.add(kill);
  const cancel = timeout === undefined ? undefined : task.host.clock.after(timeout, () => stopAt('timeout'));
  let grace: NodeJS.Timeout | undefined;
  return new Promise<ExecResult>((resolve, reject) => {
    const text = (chunks: Buffer[] = []): string => Buffer.concat(chunks).toString();
    child.on('error', reject);
    child.on('exit', () => {
      kill();
      grace = setTimeout(() => setImmediate(() => child.stdio.map((stream) => stream?.destroy())), PIPES_GRACE);
    });
    child.on('close', (code) => resolve({ code, stdout: text(stdout), stderr: text(stderr), ...(limit && { limit }) }));
  }).finally(() => {
    cancel?.();
    clearTimeout(grace);
    attempt.onEnd.delete(kill);
  });
}

export function exec(
  attempt: Attempt,
  command: string,
  args: readonly string[] = [],
  options: ExecOptions = {},
): Promise<ExecResult> {
  return attempt.call(false, async () => {
    if (typeof command !== 'string' || !Array.isArray(args))
      throw new Fatal('exec takes a command and a list of arguments');
    attempt.ranProgram = true;
    const result = await run(attempt, command, args.map(String), options);
    attempt.mustBeAlive();
    if (options.check === false || (result.code === 0 && !result.limit)) return result;
    const fate = {
      timeout: `timed out after ${formatDuration(parseDuration(options.timeout ?? 0))}`,
      maxOutput: 'printed more than maxOutput allows',
      none: result.code === null ? 'was killed by a signal' : `exited with code ${result.code}`,
    }[result.limit ?? 'none'];
    const said = result.stderr.trim().slice(-1000);
    // The shell's codes for a command that is missing or cannot be run: trying again will not help.
    const Kind = result.code === 126 || result.code === 127 ? Fatal : Error;
    throw Object.assign(new Kind(`${command} ${fate}${said ? `: ${said}` : ''}`), result);
  });
}
