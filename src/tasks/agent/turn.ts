// The life of one turn: check the budgets, get a reply, answer its calls, and hand on the state.
import { estimateMessages } from '../../steps/define/model-port.ts';
import { countFailures, holdForBudget, holdIfStuck, limitsOf, spend } from './budget.ts';
import { messagesOf } from './context/messages.ts';
import { windowTokens } from './context/window.ts';
import { inherit } from './fork.ts';
import { remarkOnce } from './model-call.ts';
import { composeRequest, needsReminder, systemPrompt } from './prompt.ts';
import { consult } from './recovery.ts';
import { runRound } from './round.ts';
import { checkOpenings } from './sandbox.ts';
import type { Conclusion, Context, Round, State, Turn } from './state.ts';
import type { Tool } from './tool.ts';
import type { AgentTool } from './tool-definition.ts';
import { runCodeTool, shellTool } from './tools/commands.ts';
import { adopt } from './tools/custom.ts';
import { mcpTools } from './tools/mcp.ts';
import { globTool, grepTool, readFileTool } from './tools/read.ts';
import { askUserTool, delegateTool, finishTool, todoWriteTool } from './tools/steer.ts';
import { editFileTool, noteTool, writeFileTool } from './tools/write.ts';
import { writeTrajectory } from './trajectory.ts';
import { Workspace } from './workspace.ts';

interface Setup extends Pick<Turn, 'type' | 'sandbox' | 'sandboxed'> {
  tools: readonly AgentTool[];
  instructions?: string;
}

const BUILT_IN = [
  ...[todoWriteTool, readFileTool, writeFileTool, editFileTool, globTool, grepTool],
  ...[shellTool, runCodeTool, noteTool, askUserTool, delegateTool, finishTool],
];
const MOST_TOLD = 200;
const NUDGE = 'You used no tool. Go on with one, or call finish if the goal is met.';

async function begin(context: Context, { type, sandbox, sandboxed }: Setup): Promise<Turn> {
  const { state, models, input, earlier } = context;
  const main = models.get(input.model);
  // The daemon may have been started otherwise since the task was made.
  checkOpenings(sandbox, context);
  return {
    context,
    type,
    sandbox,
    sandboxed,
    workspace: await Workspace.open(context, input.repo),
    model: state.onFallback && main.fallback ? models.get(main.fallback) : main,
    plan: state.planAt ? (earlier(state.planAt).plan ?? []) : [],
    spent: { ...state.spent },
    extended: state.extended,
    heard: state.heard ?? 0,
    live: false,
  };
}

function offered({ input }: Context, tools: readonly Tool[]): Tool[] {
  const wanted = (name: string): boolean => name === 'finish' || (input.tools?.includes(name) ?? true);
  return tools.filter(({ name }) => wanted(name) && (name !== 'delegate' || input.depth > 0));
}

export async function runTurn(given: Context, setup: Setup): Promise<{ again: State } | { done: Conclusion }> {
  const { context, news } = await inherit(given);
  const { state } = context;
  const turn = await begin(context, setup);
  const { tools: more, troubles, listed } = await mcpTools(turn);
  const tools = [...offered(context, [...BUILT_IN, ...setup.tools.map(adopt)]), ...more];
  const planBefore = turn.plan;
  const system =
    context.turn === 1
      ? await context.checkpoint('system', () => systemPrompt(turn, tools, setup.instructions))
      : (context.earlier(1).system ?? '');

  const { told: advice = news, ...counts } = await holdIfStuck(turn);
  await holdForBudget(turn);

  // The model comes before any evidence: a checkpoint is run again when evidence recorded before it has changed.
  const answer = await consult(turn, (sent) => composeRequest(turn, { system, tools, troubles, advice }, sent));
  const { reply, at, restarts, size, window, told = advice } = answer;
  const { text, calls, reasoning, warning } = reply;
  const shown = answer.shown && { from: window.from, texts: answer.shown };
  turn.heard = answer.heard ?? turn.heard;
  if (warning && turn.live) context.log.warn(warning);
  if (warning && !state.warned) await remarkOnce(turn, 'warning', warning);
  spend(turn, { turns: 1 });
  const peakTokens = Math.max(state.peakTokens, size);
  const showSpending = () => context.show('spending', { ...turn.spent, peakTokens, budget: limitsOf(turn) });
  const round: Round = { at, model: turn.model.name, told, shown, reasoning, text, calls, results: [], tokens: 0 };
  const made = window.digests.filter((digest) => digest.turn === context.turn);
  const own = { round, spent: turn.spent, ...(context.turn === 1 && { system }), ...(made.length > 0 && { made }) };
  // A call may wait days for a person, who will want to see what led to it.
  showSpending();
  await writeTrajectory(turn, own);

  round.results = await runRound(turn, calls, tools);
  if (!calls.length) round.nudge = NUDGE;
  const failures = countFailures(counts, round);
  round.tokens = estimateMessages(messagesOf(round));
  showSpending();
  const trajectoryBytes = await writeTrajectory(turn, own);
  if (turn.conclusion) {
    for (const server of context.input.mcp ?? [])
      if (context.mcp.names.includes(server)) context.mcp.get(server).close(context.id);
    return { done: { ...turn.conclusion, spent: turn.spent } };
  }

  const roundsBefore = needsReminder(turn, tools) ? 0 : state.roundsSincePlan;
  return {
    again: {
      ...own,
      ...failures,
      ...(turn.plan === planBefore ? { planAt: state.planAt } : { planAt: context.turn, plan: turn.plan }),
      ...(listed ? { mcpAt: context.turn, mcp: listed } : { mcpAt: state.mcpAt }),
      digestsAt: [...new Set(window.digests.map((digest) => digest.turn))],
      toldAt: told ? [...(state.toldAt ?? []), context.turn].slice(-MOST_TOLD) : state.toldAt,
      forkedAt: state.forkedAt,
      heard: turn.heard || undefined,
      warned: state.warned || Boolean(warning) || undefined,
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
