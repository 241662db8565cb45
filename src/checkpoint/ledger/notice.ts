import type { OpenBlock, Summary } from './schema.ts';

/** A change that a person should hear of. */
export interface Notice {
  /** The same for every report of this one change, and different from any other's, in any task. */
  key: string;
  kind: 'blocked' | 'stalled' | 'overdue' | 'failed';
  task: Summary;
  block?: OpenBlock;
  /** The question has been told of before, and its files have changed since. */
  revised?: boolean;
  /** The page on which the question can be answered. */
  link?: string;
  /** The command that moves the task on. */
  how: string;
}
