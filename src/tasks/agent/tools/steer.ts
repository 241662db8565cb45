// The tools that move the task itself: todo_write, ask_user, delegate and finish.
import { stat } from 'node:fs/promises';
import { z } from 'zod';
import { ChildFailed, Fatal } from '../../../base/errors.ts';
import { clip } from '../../../base/text.ts';
import { remaining, spend } from '../budget.ts';
import { enclose } from '../context/text.ts';
import { PATCH } from '../places.ts';
import type { Conclusion, Spent, Turn } from '../state.ts';
import { hasUnheard } from '../steering.ts';
import { defineTool, failed, look, orFailure, recordFiles } from '../tool.ts';
import { runShell } from './commands.ts';

const todoSchema = z.strictObject({
  content: z.string().trim().min(1, 'Must not be empty'),
  status: z.enum(['pending', 'in_progress', 'completed']),
});

export const todoWriteTool = defineTool({
  name: 'todo_write',
  description: 'Replace the whole plan. People follow your progress by it.',
  input: z.strictObject({ todos: z.array(todoSchema).max(50) }),
  async run({ todos }, { turn, name }) {
    turn.plan = todos;
    await turn.context.checkpoint(name, () => turn.context.plan(todos));
    return { text: JSON.stringify({ todos }) };
  },
});

export const askUserTool = defineTool({
  name: 'ask_user',
  description: 'Ask the user something that you cannot find out or decide. The answer may take days.',
  input: z.strictObject({ question: z.string().trim().min(1).max(4000) }),
  async run({ question }, call) {
    const answer = await call.turn.context.ask(`${call.name}-question`, { what: question });
    const text = `The user answered: ${typeof answer === 'string' ? answer : JSON.stringify(answer)}`;
    return look(call, async () => ({ text }), true);
  },
});

export const delegateTool = defineTool({
  name: 'delegate',
  description:
    'Give a self-contained goal to a new agent, and get only its conclusion. It sees materials/, but neither your ' +
    'files nor this conversation.',
  input: z.strictObject({ goal: z.string().trim().min(1).max(20_000) }),
  data: true,
  async run({ goal }, call) {
    const { turn } = call;
    const { verify: _, ...input } = turn.context.input;
    const budget = remaining(turn);
    if (!budget) return failed('No budget is left to give to another agent.');
    try {
      const given = { ...input, budget, depth: input.depth - 1 };
      // A person who completes the child by hand may give any result.
      const result = await turn.context.child<Partial<Conclusion> | null>(`${call.name}-child`, turn.type, given, {
        goal,
      });
      spend(turn, result?.spent ?? {});
      const apart = result?.patch ? '\nIt had a clone of its own, so nothing that it changed is in yours.' : '';
      return await look(call, async () => ({ text: (result?.summary ?? JSON.stringify(result)) + apart }));
    } catch (error) {
      if (!(error instanceof Fatal)) throw error;
      if (error instanceof ChildFailed) spend(turn, (error.details.spending as Spent | undefined) ?? {});
      return look(call, async () => failed(`The other agent did not finish. ${error.message}`));
    }
  },
});

async function missingFiles({ context, workspace }: Turn): Promise<string[]> {
  const missing: string[] = [];
  for (const path of context.input.verify?.files ?? []) {
    const found = await workspace
      .locate(path, 'write')
      .then(({ real }) => stat(real))
      .catch(() => undefined);
    if (!found?.isFile()) missing.push(path);
  }
  return missing;
}

/** Of a repository, only the files that changed are the task's work. */
async function deliver(turn: Turn, summary: string): Promise<Pick<Conclusion, 'files' | 'branch' | 'patch'>> {
  const { context, workspace } = turn;
  const { repository, folder } = workspace;
  const subject = clip(context.goal.trim().split('\n')[0] ?? '', 72);
  const changed = repository && new Set(await repository.commit(`${subject}\n\n${summary}\n`));
  const names = (await workspace.list()).filter((name) => changed?.has(name) ?? true);
  await recordFiles(turn, repository ? [...names, PATCH] : names);
  const files = names.map((name) => `${folder}/${name}`);
  return { files, ...(repository && { branch: repository.facts.branch, patch: `${folder}/${PATCH}` }) };
}

export const finishTool = defineTool({
  name: 'finish',
  description: 'End the task, once every item of the plan is completed. summary is the result that the user gets.',
  input: z.strictObject({ summary: z.string().trim().min(1) }),
  async run({ summary }, call) {
    const { turn } = call;
    const { context } = turn;
    if (turn.conclusion) return { text: 'Finished.' };
    const refuse = (reasons: string[]) => failed(`The task is not finished.\n${reasons.join('\n')}`);
    const open = turn.plan.filter(({ status }) => status !== 'completed');
    const reasons = open.map(({ content }) => `Unfinished item of the plan: ${content}`);
    if (call.afterFailure) reasons.push('Another call of this reply failed. Read its result first.');

    const command = context.input.verify?.command;
    const checked = command && !reasons.length ? await runShell(call, command) : undefined;
    if (checked?.error) reasons.push(`The check failed: ${command}\n${enclose('data', checked.text)}`);
    // After the command, which may make or remove them.
    reasons.push(...(await missingFiles(turn)).map((path) => `A required file is missing: ${path}`));
    if (reasons.length) return { ...refuse(reasons), ...(checked?.saved && { saved: checked.saved }) };

    const made = await orFailure(turn, () => deliver(turn, summary));
    if ('text' in made) return refuse([made.text]);
    // Last of all, since a task that is done takes no more turns.
    if (hasUnheard(turn)) return refuse(['The user has just sent a message. Read it first.']);
    turn.conclusion = { summary, ...made };
    return { text: 'Finished.' };
  },
});
