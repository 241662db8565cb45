// Routes an error that nothing caught to the step that caused it, and leaves every other error to the program that
// hosts the daemon. Node acts on whether an event has listeners at all, so this listens only where that changes nothing.

const OURS = Symbol.for('stepledger.listener');

/** `blame` returns true for a step's error. Returns a function that stops the routing. */
export function routeStrayErrors(blame: (error: unknown) => boolean): () => void {
  // The monitor hears of an error just before Node looks for a handler, and ends the process if there is none.
  const monitor = (error: unknown): void => {
    if (blame(error)) process.once('uncaughtException', () => {});
  };

  // With no listener, a rejection becomes an uncaught exception and reaches the monitor. With the host's, it doesn't.
  const onRejection = Object.assign((reason: unknown) => void blame(reason), { [OURS]: true });
  const mirror = (hostListens: boolean): void => {
    if (hostListens === process.listeners('unhandledRejection').includes(onRejection)) return;
    if (hostListens) process.on('unhandledRejection', onRejection);
    else process.off('unhandledRejection', onRejection);
  };
  const hostListens = (): boolean => process.listeners('unhandledRejection').some((listener) => !(OURS in listener));
  const onAdded = (event: string | symbol, listener: object): void => {
    if (event === 'unhandledRejection' && !(OURS in listener)) mirror(true);
  };
  const onRemoved = (event: string | symbol): void => {
    if (event === 'unhandledRejection') mirror(hostListens());
  };

  const events: NodeJS.EventEmitter = process;
  events.on('uncaughtExceptionMonitor', monitor).on('newListener', onAdded).on('removeListener', onRemoved);
  mirror(hostListens());
  return () => {
    events.off('uncaughtExceptionMonitor', monitor).off('newListener', onAdded).off('removeListener', onRemoved);
    mirror(false);
  };
}
