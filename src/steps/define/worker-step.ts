// A step of an outside worker, as a type's input and `add` give it.
import { z } from 'zod';

const name = z.string().trim().min(1).max(200);

export const workerStepSchema = z.union(
  [
    name,
    z.strictObject({
      name,
      instructions: z
        .string()
        .trim()
        .max(10_000)
        .optional()
        .describe('What to do, for a worker that has lost its context'),
    }),
  ],
  'Expected a name of 1 to 200 characters, or { name, instructions } with instructions of up to 10,000',
);

export type WorkerStep = z.infer<typeof workerStepSchema>;

export const nameOf = (step: WorkerStep): string => (typeof step === 'string' ? step : step.name);

/** Pairs of a name and its instructions, for the steps that have any. */
export const instructionsIn = (steps: readonly WorkerStep[]): [string, string][] =>
  steps.flatMap((step) => (typeof step !== 'string' && step.instructions ? [[step.name, step.instructions]] : []));
