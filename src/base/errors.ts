import { type Duration, parseDuration } from './duration.ts';

/** Fails the step at once, with no retry. */
export class Fatal extends Error {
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

/** Nothing happened; try the step again after this long. */
export class RetryAfter extends Error {
  override readonly name = 'RetryAfter';
  readonly ms: number;

  constructor(delay: Duration, message?: string, options?: ErrorOptions) {
    super(message ?? `Asked to try again after ${typeof delay === 'number' ? `${delay}ms` : delay}`, options);
    this.ms = parseDuration(delay);
  }
}

/** Thrown inside an effect: it certainly did not happen. The step is retried, unless `retry` is false. */
export class NotSent extends Error {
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

/** A request that was turned down and changed nothing. The message names the cause; `remedy`, what to do now. */
export class Refusal extends Error {
  override readonly name = 'Refusal';

  constructor(
    /** The HTTP status that fits. */
    readonly status: number,
    message: string,
    readonly remedy: string,
    /** `actions` names those that do fit. */
    readonly details: { errors?: FieldError[]; actions?: string[] } = {},
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  if (error instanceof Error) {
    const cause =
      error.cause instanceof Error && !error.message.includes(error.cause.message) ? error.cause : undefined;
    return `${error.message || error.name}${cause ? `: ${cause.message}` : ''}`;
  }
  try {
    return typeof error === 'string' ? error : (JSON.stringify(error) ?? String(error));
  } catch {
    return String(error);
  }
}

/** A 400 that names each field that a schema refused. `within` is the path to the value that was checked. */
export function invalid(
  issues: readonly { path: PropertyKey[]; message: string }[],
  remedy: string,
  within?: string,
): Refusal {
  const errors = issues.slice(0, 20).map(({ path, message }) => ({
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
