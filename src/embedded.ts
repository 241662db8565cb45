// A daemon whose runner is in the caller's process too, so that it can run types that are passed as values.
import * as authoring from './authoring.ts';
import { systemClock } from './base/clock.ts';
import { realDisk } from './checkpoint/store/disk.ts';
import { createLog } from './daemon/log.ts';
import { type InnerDaemon, type InnerOptions, startDaemon } from './daemon/start-daemon.ts';
import { inlineLauncher } from './runner/inline.ts';
import { typeLoader } from './runner/load-types.ts';
import { routeStrayErrors } from './runner/stray-errors.ts';
import { surroundingsOf } from './runner/surroundings.ts';

export async function createDaemon(options: InnerOptions = {}): Promise<InnerDaemon> {
  const { clock = systemClock, disk = realDisk, log = createLog() } = options;
  const types = typeLoader({ ...authoring, createDaemon }, options.tasks);
  const launcher = inlineLauncher(
    {
      clock,
      disk,
      log,
      types,
      captures: true,
      surroundings: ({ home, config }) => surroundingsOf(home, config, clock),
    },
    routeStrayErrors,
  );
  return startDaemon({ ...options, log }, launcher);
}
