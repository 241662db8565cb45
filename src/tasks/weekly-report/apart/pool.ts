// Runs jobs in child processes. A thread would share the daemon's fate when memory runs out, and leave its pages resident.
import { type ChildProcess, fork } from 'node:child_process';
import type { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { LIMITS, Unreadable } from '../sources/files/unreadable.ts';
import type { JobInput, JobName, JobResult, Reply } from './jobs.ts';

export type PoolLimits = Record<'memoryBytes' | 'heapBytes' | 'readMs', number>;

const AT_ONCE = 2;
/** Starting a process costs more than reading most files, so one is kept for the next step. */
const KEEP_MS = 1500;
const KEEP_BYTES = 180 * 1024 * 1024;

function start({ memoryBytes, heapBytes }: PoolLimits): ChildProcess {
  const execArgv = [`--max-old-space-size=${heapBytes >> 20}`, '--max-semi-space-size=2', '--optimize-for-size'];
  const child = fork(new URL('./child.js', import.meta.url), [String(memoryBytes), String(process.pid)], {
    execArgv,
    cwd: tmpdir(),
    // It parses what strangers wrote, so it gets none of the daemon's secrets.
    env: { LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH },
    serialization: 'advanced',
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
  });
  child.on('error', () => {}); // Between jobs there is nobody to tell.
  return child;
}

function exchange(child: ChildProcess, job: object, ms: number, signal: AbortSignal): Promise<Reply> {
  return new Promise<Reply>((resolve, reject) => {
    let stderr = '';
    const onData = (data: Buffer): void => {
      stderr = (stderr + data).slice(-16_384);
    };
    const finish = (outcome: Reply | Error): void => {
      clearTimeout(timer);
      signal.removeEventListener('abort', onAbort);
      child.off('message', finish).off('close', onClose).off('error', finish).stderr?.off('data', onData);
      if (outcome instanceof Error) reject(outcome);
      else resolve(outcome);
    };
    const onAbort = (): void => finish(new Error('The step was aborted', { cause: signal.reason }));
    // An end that the job did not cause is a plain error: the step is retried, and the file is not blamed.
    const onClose = (code: number | null, by: string | null): void =>
      finish(
        /out of memory|invalid size error/i.test(stderr)
          ? new Unreadable('out-of-memory')
          : new Error(`The report's reading process ended (${by ?? `exit code ${code}`}). ${stderr.slice(-500)}`),
      );
    const timer = setTimeout(() => finish(new Unreadable('too-slow')), ms);
    signal.addEventListener('abort', onAbort);
    child.on('message', finish).on('close', onClose).on('error', finish).stderr?.on('data', onData);
    child.send?.(job, () => {});
  });
}

export class Pool {
  readonly #idle = new Map<ChildProcess, NodeJS.Timeout>();
  readonly #waiting: (() => void)[] = [];
  #busy = 0;

  constructor(private readonly limits: PoolLimits = LIMITS) {}

  /** Throws Unreadable if the job passes the limit on time or memory. */
  async run<Name extends JobName>(name: Name, input: JobInput<Name>, signal: AbortSignal): Promise<JobResult<Name>> {
    if (this.#busy < AT_ONCE) this.#busy++;
    else await new Promise<void>((resolve) => this.#waiting.push(resolve));
    let child: ChildProcess | undefined;
    try {
      signal.throwIfAborted();
      child = this.#take(name === 'read');
      const { result, error, rss } = await exchange(child, { name, input }, this.limits.readMs, signal);
      if (error !== undefined) throw new Error(error);
      if (name === 'read' && rss < KEEP_BYTES) this.#keep(child);
      return result as JobResult<Name>;
    } finally {
      if (child && !this.#idle.has(child)) child.kill('SIGKILL');
      // The place passes straight to whoever waits, so that a newcomer cannot take it in between.
      const next = this.#waiting.shift();
      if (next) next();
      else this.#busy--;
    }
  }

  /** Only reading reuses a process. The other jobs hold a whole report, and would add it to every parser's pages. */
  #take(reuse: boolean): ChildProcess {
    for (const [child, timer] of this.#idle) {
      clearTimeout(timer);
      this.#idle.delete(child);
      if (reuse && child.connected) return child;
      child.kill('SIGKILL');
    }
    return start(this.limits);
  }

  #keep(child: ChildProcess): void {
    const end = (): void => {
      this.#idle.delete(child);
      child.kill('SIGKILL');
    };
    this.#idle.set(child, setTimeout(end, KEEP_MS).unref());
    // An idle child must not keep the daemon from exiting. During a job, the job's timer does.
    for (const handle of [child, child.channel, child.stderr as Socket | null]) handle?.unref();
  }
}
