import { join } from 'node:path';
import { z } from 'zod';
import type { StepContext } from '../../../steps/define/context.ts';
import type { Asked, Expected, Input } from '../input.ts';
import { filesNow, pathOf } from '../materials.ts';

type Question = Asked & { name: string; patterns: string[] };

/** A pattern with no slash matches a file's name in any subfolder. Letter case never matters. */
export async function missingFrom(files: string[], expected: Expected[]): Promise<Expected[]> {
  if (expected.length === 0) return [];
  const { default: picomatch } = await import('picomatch');
  return expected.filter(({ pattern }) => {
    const matches = picomatch(pattern.normalize(), { nocase: true });
    return !files.some((file) => matches((pattern.includes('/') ? file : file.replace(/^.*\//s, '')).normalize()));
  });
}

/** One question for each person and deadline. Its name changes with the patterns that it is about. */
async function questionsNow(input: Input, home: string): Promise<Question[]> {
  const missing = await missingFrom(await filesNow(join(home, pathOf(input.folder))), input.expect);
  const questions = new Map<string, Question>();
  for (const entry of missing) {
    const { pattern, ...asked } = entry;
    const key = JSON.stringify([asked.who, asked.within]);
    const { name, patterns } = questions.get(key) ?? { name: 'missing', patterns: [] };
    questions.set(key, {
      ...asked,
      name: `${name}-${input.expect.indexOf(entry) + 1}`,
      patterns: [...patterns, pattern],
    });
  }
  return [...questions.values()];
}

export async function hasArrived({
  input,
  home,
  waits,
}: {
  input: Input;
  home: string;
  waits: readonly string[];
}): Promise<boolean> {
  const questions = await questionsNow(input, home);
  return waits.some((wait) => !questions.some(({ name }) => name === wait));
}

/** Waits until each expected file is there, or a person says to go on without it. */
export async function expectFiles({ input, home, ask }: StepContext<Input, unknown>): Promise<{ without: string[] }> {
  const questions = await questionsNow(input, home);
  await Promise.all(
    questions.map(({ name, patterns, who, within }) =>
      ask(name, {
        who,
        within,
        what: `Missing from ${pathOf(input.folder)}/: ${patterns.join(', ')}. Put it there and the report goes on by itself, or answer true to go on without it.`,
        answer: z.union([z.literal(true), z.string()]),
      }),
    ),
  );
  return { without: questions.flatMap(({ patterns }) => patterns) };
}
