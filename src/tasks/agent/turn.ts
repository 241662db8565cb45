// The life of one turn: check the budgets, get a reply, answer its calls, and hand on the state.
import { estimateTokens } from '../../steps/define/model-port.ts';
import { countFailures, holdForBudget, holdIfStuck, limitsOf, spend } from './budget.ts';
import { messagesOf, windowTokens } from './context/window.ts';
import { composeRequest, needsReminder, systemPrompt } from './prompt.ts';
import { consult } from './recovery.ts';
import { runRound } from './round.ts';
import type { Conclusion, Context, Round, State, Turn } from './state.ts';
import type { Tool } from './tool.ts';
import { writeTrajectory } from './trajectory.ts';
import { Workspace } from './workspace.ts';

export interface Setup extends Pick<Turn, 'type' | 'sandboxed'> {
  tools: readonly Tool[];
  instructions?: string;
}

const NUDGE = 'You used no tool. Go on with one, or call finish if the goal is met.';

async function begin(context: Context, { type, sandboxed }: Setup): Promise<Turn> {
  const { state, models, input, earlier } = context;
  const main = models.get(input.model);
  return {
    context,
    type,
    sandboxed,
    workspace: await Workspace.open(context.home, context.id),
    model: state.onFallback && main.fallback ? models.get(main.fallback) : main,
    plan: state.planAt ? (earlier(state.planAt).plan ?? []) : [],
    spent: { ...state.spent },
    extended: state.extended,
  };
}

function offered({ input }: Context, tools: readonly Tool[]): Tool[] {
  const wanted = (name: string): boolean => name === 'finish' || (input.tools?.includes(name) ?? true);
  return tools.filter(({ name }) => wanted(name) && (name !== 'delegate' || input.depth > 0));
}

export async function runTurn(context: Context, setup: Setup): Promise<{ again: State } | { done: Conclusion }> {
  const { state } = context;
  const turn = await begin(context, setup);
  const tools = offered(context, setup.tools);
  const planBefore = turn.plan;
  const system =
    context.turn === 1
      ? await context.checkpoint('system', () => systemPrompt(turn, tools, setup.instructions))
      : (context.earlier(1).system ?? '');

  const { told, ...counts } = await holdIfStuck(turn);
  await holdForBudget(turn);

  // The model comes before any evidence: a checkpoint is run again when evidence recorded before it has changed.
  const { reply, at, restarts, size, window } = await consult(turn, (sent) =>
    composeRequest(turn, { system, tools, told }, sent),
  );
  const { text, calls } = reply;
  spend(turn, { turns: 1 });
  const peakTokens = Math.max(state.peakTokens, size);
  const showSpending = () => context.show('spending', { ...turn.spent, peakTokens, budget: limitsOf(turn) });
  const round: Round = { at, model: turn.model.name, told, text, calls, results: [], tokens: 0 };
  const made = window.digests.filter((digest) => digest.turn === context.turn);
  const own = { round, spent: turn.spent, ...(context.turn === 1 && { system }), ...(made.length > 0 && { made }) };
  // A call may wait days for a person, who will want to see what led to it.
  showSpending();
  await writeTrajectory(turn, own);

  round.results = await runRound(turn, calls, tools);
  if (!calls.length) round.nudge = NUDGE;
  const failures = countFailures(counts, round);
  round.tokens = estimateTokens(JSON.stringify(messagesOf(round)));
  showSpending();
  const trajectoryBytes = await writeTrajectory(turn, own);
  if (turn.conclusion) return { done: { ...turn.conclusion, spent: turn.spent } };

  const roundsBefore = needsReminder(turn, tools) ? 0 : state.roundsSincePlan;
  return {
    again: {
      ...own,
      ...failures,
      ...(turn.plan === planBefore ? { planAt: state.planAt } : { planAt: context.turn, plan: turn.plan }),
      digestsAt: [...new Set(window.digests.map((digest) => digest.turn))],
      from: window.from,
      overhead: Math.max(0, size - windowTokens(window)),
      peakTokens,
      restarts,
      roundsSincePlan: calls.some(({ name }) => name === 'todo_write') ? 0 : roundsBefore + Math.sign(calls.length),
      onFallback: turn.model.name !== context.models.get(context.input.model).name,
      extended: turn.extended,
      trajectoryBytes,
    },
  };
}
