// Answers every tool call of one reply.
import { z } from 'zod';
import { clip } from '../../base/text.ts';
import type { ToolCall } from '../../steps/define/model-port.ts';
import { condenseResult } from './context/results.ts';
import { abridge, enclose } from './context/text.ts';
import { remarkOnce } from './model-call.ts';
import type { Result, Turn } from './state.ts';
import { type Call, failed, orFailure, seekApproval, type Tool } from './tool.ts';
import { watch } from './watch.ts';

const MOST_READS_AT_ONCE = 8;
const LONGEST_LOGGED = 4000;

/** `tool` is set if the call reached it. */
type Answered = { result: Result; tool?: Tool; input?: unknown };

async function answer(call: Call, { name, input }: ToolCall, tools: readonly Tool[]): Promise<Answered> {
  const { turn } = call;
  const tool = tools.find((each) => each.name === name);
  if (!tool) {
    return { result: failed(`There is no tool ${clip(name, 80)}. Use ${tools.map((each) => each.name).join(', ')}.`) };
  }
  const parsed = await orFailure(turn, () => tool.input.safeParseAsync(input));
  if ('text' in parsed) return { result: parsed };
  if (!parsed.success) {
    const why = typeof input === 'string' ? 'They are not a JSON object.' : clip(z.prettifyError(parsed.error), 1000);
    if (name === 'todo_write') await remarkOnce(turn, call.name, `Refused a todo_write, and kept the plan: ${why}`);
    return { result: failed(`Invalid arguments, so ${name} changed nothing.\n${why}`) };
  }
  const approved = Boolean(tool.approval) || turn.context.input.approve.includes(name);
  const refusal = approved && (await seekApproval(call, `Allow this call? ${name} ${JSON.stringify(input, null, 2)}`));
  if (refusal) return { result: refusal };
  return { result: await tool.run(parsed.data, { ...call, approved }), tool, input: parsed.data };
}

async function present(turn: Turn, name: string, { result, tool, input }: Answered): Promise<Result> {
  const shown =
    tool?.data && !tool.verbatim?.(input) && !turn.conclusion ? await condenseResult(turn, name, result) : result;
  const text = tool?.data ? enclose('data', shown.text) : shown.text;
  const where = `\nThe whole output is in ${shown.saved}. For exact text, give read_file an offset and a limit.`;
  return { ...shown, text: shown.saved ? text + where : text };
}

/** In order, except that neighbouring reads run together and `finish` waits for all the rest. */
export async function runRound(turn: Turn, calls: readonly ToolCall[], tools: readonly Tool[]): Promise<Result[]> {
  const ending = (index: number): number => Number(calls[index]?.name === 'finish');
  const reads = (index: number): boolean => tools.some(({ name, readOnly }) => readOnly && name === calls[index]?.name);
  const batches: number[][] = [];
  for (const index of [...calls.keys()].sort((a, b) => ending(a) - ending(b))) {
    const last = batches.at(-1);
    if (last && last.length < MOST_READS_AT_ONCE && [...last, index].every(reads)) last.push(index);
    else batches.push([index]);
  }

  const answers: Answered[] = [];
  // People see this name when an effect blocks. It also names files, so the model's spelling of it is tamed.
  const nameOf = (index: number): string => `call-${index + 1}-${calls[index]?.name.replace(/\W/g, '_').slice(0, 64)}`;
  for (const batch of batches) {
    const afterFailure = answers.some(({ result }) => result.error);
    const run = async (index: number): Promise<void> => {
      const call = { turn, name: nameOf(index), approved: false, afterFailure };
      const asked = calls[index] as ToolCall;
      watch(
        turn,
        `→ ${clip(asked.name, 80)} ${abridge(turn.context.models.redact(JSON.stringify(asked.input)), LONGEST_LOGGED)}`,
      );
      answers[index] = await answer(call, asked, tools);
      const { result, tool } = answers[index];
      watch(turn, `← ${clip(asked.name, 80)}: ${tool?.streams ? result.text.split('\n', 1)[0] : result.text}`);
    };
    await Promise.all(batch.map(run));
  }

  // Summaries come last: a later call that changed a file would void their checkpoints, and they cost money.
  const results: Result[] = [];
  for (let start = 0; start < answers.length; start += MOST_READS_AT_ONCE) {
    const some = answers.slice(start, start + MOST_READS_AT_ONCE);
    results.push(...(await Promise.all(some.map((each, index) => present(turn, nameOf(start + index), each)))));
  }
  return results;
}
