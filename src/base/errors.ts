import { type Duration, timeLeft } from './duration.ts';

/** The names of its class and of those that it extends. */
function lineageOf(value: object): string[] {
  const kind = Object.getPrototypeOf(value);
  return kind ? [kind.constructor?.name, ...lineageOf(kind)] : [];
}

/**
 * A library in the home may throw these from its own copy of stepledger, of any release. So a class is known by its name,
 * and told from a stranger of that name by what it extends and by its `field`.
 */
class KnownByName extends Error {
  protected static readonly field: string = 'name';

  static override [Symbol.hasInstance](value: unknown): boolean {
    // biome-ignore lint/complexity/noThisInStatic: it is the class that was asked about
    const { name, prototype, field } = this;
    if (!(value instanceof Error && field in value)) return false;
    const found = [KnownByName.name, ...lineageOf(value)];
    return [name, ...lineageOf(prototype)].every((each) => found.includes(each));
  }
}

/** Fails the step at once, with no retry. */
export class Fatal extends KnownByName {
  override readonly name: string = 'Fatal';
}

/** A child task failed or was cancelled. `details` holds what it had last given to `show`. */
export class ChildFailed extends Fatal {
  override readonly name = 'ChildFailed';

  constructor(
    message: string,
    readonly child: string,
    readonly details: Record<string, unknown>,
  ) {
    super(message);
  }
}

/** Thrown inside an effect: it ran and is known to have failed. The step fails, and a retry uses a new key. */
export class Rejected extends Fatal {
  override readonly name = 'Rejected';
}

/** Nothing happened; try the step again after this long. With `count: false`, that uses up no retry. */
export class RetryAfter extends KnownByName {
  protected static override readonly field = 'ms';
  override readonly name = 'RetryAfter';
  readonly ms: number;
  readonly count: boolean;

  constructor(delay: Duration, options?: RetryAfterOptions);
  constructor(delay: Duration, message?: string, options?: RetryAfterOptions);
  constructor(delay: Duration, second?: string | RetryAfterOptions, third?: RetryAfterOptions) {
    const [message, options] = typeof second === 'object' && second ? [undefined, second] : [second, third];
    super(message ?? `Asked to try again after ${typeof delay === 'number' ? `${delay}ms` : delay}`, options);
    this.ms = timeLeft(delay);
    this.count = options?.count ?? true;
  }
}

type RetryAfterOptions = ErrorOptions & { count?: boolean };

/** How long a service may keep saying "not so fast" before that counts as failing. */
export const LONGEST_THROTTLE = 86_400_000;

/** Marks a service's "not so fast", whether or not it says for how long. */
export const asThrottle = <Kind extends Error>(error: Kind): Kind => Object.assign(error, { throttle: true });
export const isThrottle = (error: unknown): boolean => error instanceof Error && 'throttle' in error;

/** Thrown inside an effect: it certainly did not happen. The step is retried, unless `retry` is false. */
export class NotSent extends KnownByName {
  protected static override readonly field = 'retry';
  override readonly name = 'NotSent';
  readonly retry: boolean;

  constructor(message = 'Nothing was sent', options?: ErrorOptions & { retry?: boolean }) {
    super(message, options);
    this.retry = options?.retry ?? true;
  }
}

export interface FieldError {
  field: string;
  message: string;
}

export interface RefusalDetails {
  errors?: FieldError[];
  /** Those that do fit. */
  actions?: string[];
  /** The question had been settled, so. */
  answered?: { by?: string; at: string; value?: unknown };
  /** The question or its files are no longer what the digest was made of. */
  changed?: boolean;
  /** The user has already said true to it. */
  voted?: boolean;
  /** The task that has the id or the Idempotency-Key already. */
  task?: string;
}

/** A request that was turned down and changed nothing. The message names the cause; `remedy`, what to do now. */
export class Refusal extends Error {
  override readonly name = 'Refusal';

  constructor(
    /** The HTTP status that fits. */
    readonly status: number,
    message: string,
    readonly remedy: string,
    readonly details: RefusalDetails = {},
  ) {
    super(message);
  }
}

const MOST_CAUSES = 20;

/** Its `cause` or the errors that it gathers, then theirs, and so on. */
export function causesOf(error: unknown): unknown[] {
  const all = new Set([error]);
  for (const each of all) {
    if (!isError(each)) continue;
    const { cause, errors, error: last, suppressed } = each as Error & Record<string, unknown>;
    const gathered = Array.isArray(errors)
      ? errors.slice(0, MOST_CAUSES).filter((one) => each.name === 'AggregateError' || isError(one))
      : [];
    for (const inner of [...gathered, cause, ...(each.name === 'SuppressedError' ? [last, suppressed] : [])]) {
      if (inner !== undefined && inner !== null && all.size <= MOST_CAUSES) all.add(inner);
    }
  }
  return [...all].slice(1);
}

/** Also one from another realm, such as a `vm` context. */
const isError = (value: unknown): value is Error =>
  value instanceof Error || Object.prototype.toString.call(value) === '[object Error]';

function ownMessage(error: unknown): string {
  if (isError(error)) return String(error.message || codeOf(error) || error.name);
  try {
    return typeof error === 'string' ? error : (JSON.stringify(error) ?? String(error));
  } catch {
    const { message } = Object(error);
    return typeof message === 'string' ? message : typeof error === 'object' ? 'An object was thrown' : String(error);
  }
}

/** With the message of each cause that it does not already quote. */
export function messageOf(error: unknown): string {
  const own = ownMessage(error);
  // A cause that is no error may be a whole request, with its headers.
  const said = causesOf(error).map((cause) =>
    typeof cause === 'object' && !isError(cause) ? Object(cause).message : ownMessage(cause),
  );
  const news = [...new Set(said)].filter((text) => typeof text === 'string' && !own.includes(text));
  const distinct = news.filter((text, index) => !news.slice(0, index).some((before) => before.includes(text)));
  return distinct.length > 0 ? `${own}: ${distinct.join('; ')}` : own;
}

interface Issue {
  path: PropertyKey[];
  message: string;
  /** Of a union: what each member found. */
  errors?: Issue[][];
}

/** zod says only "Invalid input" of a union. If the value is of one member's kind, that member knows the field. */
function narrowed(issue: Issue): Issue[] {
  const [meant, other] = issue.errors?.filter((found) => found.every(({ path }) => path.length > 0)) ?? [];
  if (!meant?.length || other || issue.message !== 'Invalid input') return [issue];
  return meant.flatMap((inner) => narrowed({ ...inner, path: [...issue.path, ...inner.path] }));
}

/** A 400 that names each field that a schema refused. `within` is the path to the value that was checked. */
export function invalid(issues: readonly Issue[], remedy: string, within?: string): Refusal {
  const errors = issues
    .flatMap(narrowed)
    .slice(0, 20)
    .map(({ path, message }) => ({
      field: [...(within ? [within] : []), ...path.map(String)].join('.') || 'body',
      message,
    }));
  return new Refusal(400, errors.map(({ field, message }) => `${field}: ${message}`).join('; '), remedy, { errors });
}

/** The store cannot be reached or written now (a full disk, a database that is down). It may be later. */
export class StoreUnavailable extends Error {
  override readonly name = 'StoreUnavailable';
}

/** Another daemon has taken the task: this one must commit nothing more to it. */
export class HoldLost extends Error {
  override readonly name = 'HoldLost';
}

/** A task's stored records cannot be trusted, or are of a newer format. The message names the file and the fault. */
export class Damaged extends Error {
  override readonly name = 'Damaged';
}

export const codeOf = (error: unknown): string | undefined => (error as NodeJS.ErrnoException | undefined)?.code;

export const OUT_OF_FILES = 'Too many files are open: raise the limit (ulimit -n, or LimitNOFILE under systemd).';

export const isOutOfFiles = (error: unknown): boolean =>
  [error, (error as Error | undefined)?.cause].some((each) => codeOf(each) === 'EMFILE' || codeOf(each) === 'ENFILE');

/** For a word to another task, which may be finished, deleted or damaged, and then there is nothing to tell it. */
export function unlessRefused(error: unknown): void {
  if (!(error instanceof Refusal) || error.status >= 500) throw error;
}

/** A callback of a task type passed its time limit. */
export class TimedOut extends Error {}

/** A callback of a task type left an exception or a rejection that nothing caught. */
export class StrayError extends Error {}
