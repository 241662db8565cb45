import { z } from 'zod';
import { durationSchema } from '../../base/duration-schema.ts';

export const limitsSchema = z.strictObject({
  turns: z.int().positive().describe('Rounds with the model'),
  time: durationSchema.describe('Time spent in models and tools; waiting for a person is free'),
  tokens: z.int().positive().describe('Input and output tokens together'),
  cost: z.number().positive().describe("In the currency of the models' prices"),
  failures: z.int().positive().describe('Rounds in a row in which nothing succeeded'),
});

const MAX_DEPTH = 2;

export const inputSchema = z.strictObject({
  model: z.string().optional().describe('A configured model; by default the first'),
  repo: z.string().optional().describe('A configured repository, of which the workspace becomes a clone'),
  mcp: z.array(z.string()).optional().describe('Configured MCP servers, whose tools are offered too'),
  verify: z
    .strictObject({
      files: z.array(z.string().min(1)).max(1000).optional().describe('Files that must be in the workspace'),
      command: z.string().trim().min(1).optional().describe('A shell command that must exit with 0'),
    })
    .optional()
    .describe('Checked when the model says that it has finished'),
  budget: limitsSchema.partial().optional().describe('Reaching one blocks the task until a person extends it'),
  strategy: z
    .enum(['none', 'per-result', 'task-aware', 'window'])
    .default('task-aware')
    .describe('How the context is kept small'),
  contextTokens: z.int().positive().optional().describe("A hard limit on a request, below the model's own"),
  tools: z.array(z.string()).optional().describe('The tools to offer besides finish; by default all'),
  approve: z.array(z.string()).default([]).describe('Tools whose every call waits for a person'),
  commandTimeout: durationSchema.default('2m').describe('How long one command or MCP call may run'),
  retries: z.int().min(0).max(20).default(3).describe('Quiet retries of a failing model call'),
  depth: z.int().min(0).max(MAX_DEPTH).default(MAX_DEPTH).describe('How many levels of delegation are left'),
});

export type Input = z.output<typeof inputSchema>;
export type Limits = Partial<z.output<typeof limitsSchema>>;
