// What a person who follows the task's logs sees: the model's text, each call, and its output.
import type { Turn } from './state.ts';

export function watch({ context, live }: Turn, text: string): void {
  if (live) context.log.info(context.models.redact(text));
}
