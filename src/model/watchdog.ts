import { type Dispatcher, fetch as fetchThrough, type RequestInit } from 'undici';
import { formatDuration } from '../base/duration.ts';

/** Keep-alive pings show that a model is thinking, but a wedged proxy sends them too, so they buy only so long. */
const PING_PATIENCE = 5;

export interface Watchdog {
  /** Fires when the stream has gone quiet, and at `stop`, so that no connection is left open. */
  signal: AbortSignal;
  fetch: typeof fetch;
  /** Call when a part of the reply arrives. */
  fed(): void;
  stop(): void;
}

export function startWatchdog(idleMs: number, dispatcher: Dispatcher): Watchdog {
  const controller = new AbortController();
  const after = (ms: number, what: string) =>
    setTimeout(() => controller.abort(new Error(`it sent ${what} for ${formatDuration(ms)} (idleTimeout)`)), ms);
  const bytes = after(idleMs, 'nothing');
  const parts = after(idleMs * PING_PATIENCE, 'only keep-alives');

  return {
    signal: controller.signal,
    async fetch(url, init) {
      // Following a redirect would hand the key and the prompt to an address that nobody configured.
      const response = (await fetchThrough(String(url), {
        ...(init as RequestInit),
        redirect: 'manual',
        dispatcher,
      })) as unknown as Response;
      bytes.refresh();
      if (!response.ok || !response.body) return response;
      const watch = new TransformStream({
        transform(chunk, stream) {
          bytes.refresh();
          stream.enqueue(chunk);
        },
      });
      return new Response(response.body.pipeThrough(watch), response);
    },
    fed: () => void parts.refresh(),
    stop() {
      clearTimeout(bytes);
      clearTimeout(parts);
      controller.abort();
      void dispatcher.destroy();
    },
  };
}
