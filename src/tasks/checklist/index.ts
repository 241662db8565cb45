import { z } from 'zod';
import { task } from '../../steps/define/task.ts';

const steps = z
  .array(z.string().trim().min(1).max(200))
  .min(1)
  .max(10_000)
  .superRefine((names, context) => {
    const seen = new Set<string>();
    for (const [index, name] of names.entries()) {
      if (seen.has(name)) context.addIssue({ code: 'custom', path: [index], message: `"${name}" is listed twice` });
      seen.add(name);
    }
  })
  .describe('The names of the steps, in order');

export default task('checklist', {
  description: 'A ledger for work that an outside agent or script does, and reports step by step',
  input: z.strictObject({ steps }),
  evidenceIn: ['materials', 'out'],
  goal: ({ steps }) => `Work through: ${steps.slice(0, 5).join(', ')}${steps.length > 5 ? ', …' : ''}`,
}).outside('work', { steps: (input) => input.steps });
