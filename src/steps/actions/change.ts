import type { TaskView } from '../views/schema.ts';

/** An action that has been found to fit. Nothing is awaited between that finding and `apply`, so of two rivals one wins. */
export interface Change {
  step?: string;
  /** The task is revalidated before it goes on, and before the reply. */
  check?: boolean;
  /** It finishes a step in place of an answer to its question. */
  override?: boolean;
  /** It gets no line of its own in the history. */
  silent?: boolean;
  // biome-ignore lint/suspicious/noConfusingVoidType: most changes add nothing to the reply
  apply(): Pick<TaskView, 'effect'> | void;
  /** Called once the task has moved on. It throws if what then ran has turned the change down. */
  verdict?(): Promise<void>;
}
