// What the end of a runner means for each task that was in it.
import type { Interruption } from '../../steps/run/life.ts';
import type { Ending } from '../runners/runner.ts';
import type { Holding, Suspicion } from './holding.ts';

/**
 * Runners in a row that a task may end without finishing a step. One step that does so is blocked sooner, by the count
 * in the journal, and the others go on. This stops a list of a thousand items that each would.
 */
const CRASHES_ALLOWED = { inBody: 8, elsewhere: 3 };

export function blame(task: Holding, ending: Ending, alone: boolean): { after: Interruption; suspicion: Suspicion } {
  const { id, suspicion: before, running, stay } = task;
  const { why, died, passed, aborted, inCallback } = ending;
  const itsLimit = passed?.task === id ? passed : undefined;
  const timedOut = itsLimit?.on === 'body' ? { step: itsLimit.what, ms: itsLimit.ms } : undefined;
  // A callback that was only waiting may have been kept from its answer by a neighbour.
  const stuck = itsLimit !== undefined && (itsLimit.on === 'running' || (itsLimit.on === 'waiting' && alone));
  const guilty = inCallback === id || (died && alone);
  const inBody = guilty && inCallback !== id && stay?.started === true && running.size > 0;
  const crashes = before.crashes + Number(guilty);
  const tooMany = guilty && crashes >= CRASHES_ALLOWED[inBody ? 'inBody' : 'elsewhere'];
  const hopeless = stuck || tooMany || (inCallback === id && aborted === id);
  // A kill for a timeout or an action leaves nobody under suspicion.
  const suspect = guilty || (inCallback === undefined && (died || (passed !== undefined && passed.on !== 'body')));
  const often = tooMany ? `, ${crashes} times running` : '';
  return {
    // One that never got as far as a commit still has the interruption before this to record.
    after: task.after ?? { why, blame: inBody ? 'crash' : 'uncounted', timedOut, stalled: task.beats.state === 'told' },
    suspicion: {
      level: !suspect ? before.level : guilty || before.deaths > 0 ? 'likely' : 'maybe',
      deaths: before.deaths + Number(suspect),
      crashes,
      onTrial: suspect || before.onTrial,
      crashLoop: hopeless ? `Its code cannot be run, because ${why}${often}.` : before.crashLoop,
    },
  };
}
