// The request that makes a task. Schedules store it as it is.
import { z } from 'zod';
import { durationSchema } from '../base/duration-schema.ts';
import { idSchema, jsonSchema } from './records.ts';

export const tagSchema = z
  .string()
  .regex(/^[\p{L}\p{N}\p{M}_.:/=@#+-]{1,100}$/u, 'A tag is one word of up to 100 letters, digits or _ . : / = @ # + -');

export const newTaskSchema = z.strictObject({
  type: z.string().min(1).describe('A name from GET /task-types'),
  input: jsonSchema.optional().describe("What the type's input schema asks for"),
  goal: z.string().trim().min(1).max(20_000).optional().describe('What the task is for'),
  id: idSchema.optional().describe('Sending the same request with the same id again makes no second task'),
  stallAfter: durationSchema.optional().describe('How long without progress counts as stalled'),
  priority: z.int().min(-1_000_000).max(1_000_000).optional().describe('Higher starts first; by default 0'),
  startAt: z.iso
    .datetime({ offset: true, error: 'Expected a time with its zone, such as 2030-01-31T09:00:00Z' })
    .optional()
    .describe('An ISO time, until which it waits'),
  deadline: durationSchema.optional().describe('How long after its start it fails, if it has not ended'),
  tags: z.array(tagSchema).max(50).optional().describe('Words to find it by'),
});

export const forkSchema = z.strictObject({
  step: z.string().min(1).describe('It and the steps that depend on it run anew; other finished steps are copied'),
  input: jsonSchema.optional().describe("In place of the source's. Steps that asked a person then ask again"),
  goal: newTaskSchema.shape.goal.describe("In place of the source's"),
  id: newTaskSchema.shape.id,
});

export type Fork = z.infer<typeof forkSchema>;
export type NewTask = z.infer<typeof newTaskSchema>;
