// A child process that ends with its attempt, even when the daemon is killed with -9. What it prints goes to the log.
import type { Readable } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import { formatDuration, timeLeft } from '../../base/duration.ts';
import { codeOf, Fatal } from '../../base/errors.ts';
import { SHORTEST_SECRET } from '../../base/headers.ts';
import { commandEnvironment, launch } from '../../base/launch.ts';
import { lastLines } from '../../base/text.ts';
import type { ExecOptions, ExecResult } from '../define/context.ts';
import type { Attempt } from './attempt.ts';

const DEFAULT_MAX_OUTPUT = 16 * 1024 * 1024;
/** How long to wait for output after the command has gone, in case something that escaped its group holds the pipes. */
const PIPES_GRACE = 500;
/** What a shell makes of a command that cannot be started. Trying again will not help. */
const UNSTARTED: Record<string, { code: number; why: string }> = {
  ENOENT: { code: 127, why: 'not found' },
  EACCES: { code: 126, why: 'permission denied' },
};

/** Logs a stream as it comes, and resolves with what is kept of it. */
function collect(
  attempt: Attempt,
  name: 'stdout' | 'stderr',
  stream: Readable | null,
  { maxOutput = DEFAULT_MAX_OUTPUT, tail, quiet }: ExecOptions,
  overflow: () => void,
): Promise<string> {
  const decoder = new StringDecoder();
  const mask = attempt.task.host.secrets.stream();
  const writer = quiet ? { write: mask, end: () => mask('', true) } : attempt.log.writer(name);
  const chunks: Buffer[] = [];
  let room = maxOutput;
  let end = '';
  stream?.on('data', (chunk: Buffer) => {
    attempt.progress();
    const masked = writer.write(decoder.write(chunk));
    if (tail !== undefined) {
      end += masked;
      if (end.length > 2 * tail) end = end.slice(end.length - tail);
      return;
    }
    if (room > 0) chunks.push(chunk.subarray(0, room));
    room -= chunk.length;
    if (room < 0) overflow();
  });
  const closed = new Promise((resolve) => stream?.on('error', () => {}).on('close', resolve) ?? resolve(undefined));
  return closed.then(() => {
    const bytes = Buffer.from(end + writer.write(decoder.end()) + writer.end());
    if (tail === undefined) return Buffer.concat(chunks).toString();
    return bytes.length > tail ? bytes.toString('utf8', bytes.length - tail).replace(/^\uFFFD+/, '') : bytes.toString();
  });
}

/** A token that the step passes under a name of its own choosing is meant for the command. */
function withoutTokens(env: NodeJS.ProcessEnv, tokens: readonly string[]): NodeJS.ProcessEnv {
  const holdsOne = (value: string): boolean =>
    tokens.some((token) => (token.length < SHORTEST_SECRET ? value.trim() === token : value.includes(token)));
  return Object.fromEntries(
    Object.entries(env).filter(([name, value = '']) => !(holdsOne(value) && process.env[name] === value)),
  );
}

async function run(attempt: Attempt, command: string, args: string[], options: ExecOptions): Promise<ExecResult> {
  const { task } = attempt;
  const cwd = task.files.absolute(options.cwd ?? '.');
  if (task.files.stat(cwd)?.kind !== 'folder')
    throw new Fatal(`exec(${command}): the folder ${options.cwd} is missing`);
  const timeout = options.timeout === undefined ? undefined : timeLeft(options.timeout);
  const check = (): void => attempt.mustBeAlive();
  const env = options.env ? { ...options.env, PATH: options.env.PATH ?? process.env.PATH } : commandEnvironment(cwd);
  const { child, output, stop } = await launch(command, args, {
    stdin: options.input === undefined ? 'ignore' : 'pipe',
    cwd,
    env: withoutTokens(env, task.host.tokens),
    check,
  });
  // A command need not read its input.
  child.stdin?.on('error', () => {}).end(options.input);
  let limit: ExecResult['limit'];
  const stopAt = (reached: ExecResult['limit']): void => {
    limit ??= reached;
    void stop();
  };
  const texts = Promise.all([
    collect(attempt, 'stdout', output[0], options, () => stopAt('maxOutput')),
    collect(attempt, 'stderr', output[1], options, () => stopAt('maxOutput')),
  ]);
  const cancel = timeout === undefined ? undefined : task.host.clock.after(timeout, () => stopAt('timeout'));
  const ended = new Promise<{ code: number | null; signal?: string | null; error?: Error }>((resolve) => {
    child
      .on('error', (error) => resolve({ code: null, error }))
      .on('exit', (code, signal) => resolve({ code, signal }));
  }).then(async (ending) => {
    cancel?.();
    // What it left running is stopped too. If it ended by itself, its step need not wait for that.
    const gone = stop();
    if (limit || attempt.over) await gone;
    const grace = setTimeout(() => setImmediate(() => output.map((stream) => stream?.destroy())), PIPES_GRACE);
    const [stdout, stderr] = await texts;
    clearTimeout(grace);
    attempt.onEnd.delete(abort);
    return { ...ending, stdout, stderr };
  });
  const abort = (): void => task.outlast(stop().then(() => ended));
  attempt.onEnd.add(abort);
  if (attempt.over) abort();

  const { code, signal, error, stdout, stderr } = await ended;
  if (!error) return { code, stdout, stderr, ...(signal && { signal }), ...(limit && { limit }) };
  const unstarted = UNSTARTED[codeOf(error) ?? ''];
  if (!unstarted) throw error;
  return { code: unstarted.code, stdout, stderr: `${command}: ${unstarted.why}\n` };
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
    const { code, signal, limit, stdout, stderr } = result;
    if (options.check === false || (code === 0 && !limit)) return result;
    const fate = {
      timeout: `timed out after ${formatDuration(timeLeft(options.timeout ?? 0))}`,
      maxOutput: 'printed more than maxOutput allows',
      none: code === null ? `was killed by ${signal}` : `exited with code ${code}`,
    }[limit ?? 'none'];
    // Masked first, or half a secret could be left at the cut.
    const said = lastLines(attempt.task.host.secrets.mask(stderr.trim() || (options.quiet ? '' : stdout)));
    const Kind = code === 126 || code === 127 ? Fatal : Error;
    const error = Object.assign(new Kind(`${command} ${fate}${said && `: ${said}`}`), result);
    // The stack goes to the log, which has what the command said.
    if (said && !options.quiet) error.stack = error.stack?.replace(error.message, () => `${command} ${fate}`);
    throw error;
  });
}
