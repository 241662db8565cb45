// Apart from duration.ts, so that a runner can be started before zod has loaded.
import { z } from 'zod';
import { durationFault } from './duration.ts';

/** Checks a duration and keeps it as text. */
export const durationSchema = z
  .string()
  .refine((text) => durationFault(text) === undefined, { error: ({ input }) => durationFault(String(input)) });
