// Gives what a step prints, with `console` or otherwise, to its task's log.
import type { Host } from '../steps/calls/host.ts';

type Callback = (error?: Error | null) => void;

/** It also goes where it was going, masked, unless a person is following the log of that task. Returns what undoes this. */
export function capturePrinting({
  scopes,
  secrets,
  followed,
}: Pick<Host, 'scopes' | 'secrets' | 'followed'>): () => void {
  let capturing = true;
  const undo = (['stdout', 'stderr'] as const).map((name) => {
    const stream = process[name];
    const original = stream.write;
    const write = (chunk: string | Uint8Array, ...rest: unknown[]): boolean => {
      const pass = (...given: unknown[]): boolean => Reflect.apply(original, stream, given);
      const owner = capturing ? scopes.getStore()?.owner : undefined;
      // What a program that has the daemon inside it prints is its own affair.
      if (!owner) return pass(chunk, ...rest);
      const { printer } = owner;
      if (!printer) return pass(typeof chunk === 'string' ? secrets.mask(chunk) : chunk, ...rest);
      const encoding = rest.find((each) => typeof each === 'string') as BufferEncoding | undefined;
      const text = (typeof chunk === 'string' ? Buffer.from(chunk, encoding) : Buffer.from(chunk)).toString();
      const shown = printer.print(name, text);
      const done = rest.find((each): each is Callback => typeof each === 'function');
      return pass(printer.id === followed ? '' : shown === text && typeof chunk !== 'string' ? chunk : shown, done);
    };
    stream.write = write;
    return (): void => {
      if (stream.write === write) stream.write = original;
    };
  });
  return () => {
    capturing = false;
    for (const restore of undo) restore();
  };
}
