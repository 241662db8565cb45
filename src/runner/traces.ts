import { createRequire } from 'node:module';
import type * as Api from '@opentelemetry/api';
import { messageOf } from '../base/errors.ts';
import type { Observer } from '../steps/calls/observer.ts';

/** Where every copy of the 1.x API keeps what an SDK has registered. */
const REGISTERED = Symbol.for('opentelemetry.js.api.1');

/**
 * A span for each stretch in which a task holds a slot, and one inside it for each attempt. A task may wait for weeks
 * and outlive the process, which no span can, so a task that wakes gets a new one with the same `stepledger.task.id`.
 */
export function traceObserver(): Observer {
  const open = new Map<string, Api.Span>();
  let loaded: typeof Api | undefined;

  /** Asked each time, since an SDK may register after the daemon has started. */
  function registeredApi(): typeof Api | undefined {
    if (!(globalThis as Record<symbol, { trace?: unknown } | undefined>)[REGISTERED]?.trace) return undefined;
    loaded ??= createRequire(import.meta.url)('@opentelemetry/api');
    return loaded;
  }

  const about = (id: string, type: string) => ({ 'stepledger.task.id': id, 'stepledger.task.type': type });

  return {
    task({ id, type }) {
      const api = registeredApi();
      if (!api) return () => {};
      // A root: what happens to be active is whichever request or task woke the scheduler.
      const span = api.trace
        .getTracer('stepledger')
        .startSpan(`task ${type}`, { root: true, attributes: about(id, type) });
      open.set(id, span);
      return (phase) => {
        if (open.get(id) === span) open.delete(id);
        if (phase === 'failed') span.setStatus({ code: api.SpanStatusCode.ERROR });
        span.setAttribute('stepledger.task.phase', phase).end();
      };
    },

    attempt({ id, type, step, attempt }, run) {
      const api = registeredApi();
      if (!api) return run();
      const task = open.get(id);
      const parent = task ? api.trace.setSpan(api.ROOT_CONTEXT, task) : api.ROOT_CONTEXT;
      const attributes = { ...about(id, type), 'stepledger.step': step, 'stepledger.attempt': attempt };
      // Back ends group by a span's name, so it leaves out the item or turn.
      const name = `step ${step.replace(/[[#].*/s, '')}`;
      return api.trace.getTracer('stepledger').startActiveSpan(name, { attributes }, parent, async (span) => {
        const ending = await run();
        if (ending.kind === 'failed') {
          const message = messageOf(ending.error);
          span.recordException(ending.error instanceof Error ? ending.error : message);
          span.setStatus({ code: api.SpanStatusCode.ERROR, message });
        }
        span.setAttribute('stepledger.outcome', ending.kind).end();
        return ending;
      });
    },
  };
}
