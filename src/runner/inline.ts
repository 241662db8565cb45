// Runners in the caller's own process: for `createDaemon`, for tests, and for the daemon's dealings with no code.
import { Scopes } from './host.ts';
import type { Launcher } from './messages.ts';
import { createRunner, type RunnerParts } from './runner.ts';

/** `routeErrors` is given each runner's `blame`, and returns what stops the routing. */
export function inlineLauncher(
  parts: RunnerParts,
  routeErrors?: (blame: (error: unknown) => boolean) => () => void,
): Launcher {
  return {
    inline: true,
    launch(daemon) {
      const scopes = new Scopes();
      const runner = createRunner(daemon, scopes, parts);
      const stopRouting = routeErrors?.((error) => scopes.blame(error));
      let exit = (_how: string): void => {};
      const exited = new Promise<string>((resolve) => {
        exit = resolve;
      });
      const end = (): void => {
        runner.end();
        stopRouting?.();
        exit('was ended');
      };
      return { pid: process.pid, calls: { ...runner, end }, exited, kill: end };
    },
  };
}
