import { z } from 'zod';
import { task } from '../../steps/define/task.ts';
import { nameOf, workerStepSchema } from '../../steps/define/worker-step.ts';

const steps = z
  .array(workerStepSchema)
  .min(1)
  .max(10_000)
  .superRefine((given, context) => {
    const seen = new Set<string>();
    for (const [index, name] of given.map(nameOf).entries()) {
      if (seen.has(name)) context.addIssue({ code: 'custom', path: [index], message: `"${name}" is listed twice` });
      seen.add(name);
    }
  })
  .describe('The steps in order: each a name, or { name, instructions }');

export default task('checklist', {
  description: 'A ledger for work that an outside agent or script does, and reports step by step',
  input: z.strictObject({ steps }),
  evidenceIn: ['materials', 'out'],
  goal: ({ steps }) => `Work through: ${steps.slice(0, 5).map(nameOf).join(', ')}${steps.length > 5 ? ', …' : ''}`,
}).outside('work', { steps: (input) => input.steps });
