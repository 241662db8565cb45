import type { Daemon, DaemonOptions } from './daemon/daemon-api.ts';

export * from './authoring.ts';

/** Starts a daemon inside this process, and resolves once it serves. Signals are left to the caller: call `stop`. */
export async function createDaemon(options: DaemonOptions = {}): Promise<Daemon> {
  // Loaded here, so that a file which only declares a task type doesn't load a server.
  return (await import('./embedded.ts')).createDaemon(options);
}
