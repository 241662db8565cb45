// shell and run_code.
import { existsSync } from 'node:fs';
import { rmdir, symlink, unlink } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import type { ExecResult } from '../../../steps/define/context.ts';
import { MATERIALS } from '../places.ts';
import { bareEnvironment, sandboxArguments } from '../sandbox.ts';
import type { Result, Turn } from '../state.ts';
import { act, type Call, defineTool, failed, record, seekApproval } from '../tool.ts';
import { withVersions } from '../versions.ts';

const MOST_OUTPUT = 4 * 1024 * 1024;
const INTERPRETERS = { javascript: [process.execPath, '-'], python: ['python3', '-'] } as const;
const INTERRUPTED =
  'The command was interrupted by a restart, and was not run again. It may have done none, part or all of its work. ' +
  'Look at the files before you go on.';

type Command = { argv: readonly [string, ...string[]]; input: string; shown: string };

function describe({ code, stdout, stderr, limit }: ExecResult, timeout: string): Result {
  const limits = { timeout: `Stopped: it ran for over ${timeout}`, maxOutput: 'Stopped: it printed over 4 MiB' };
  const status = limit ? limits[limit] : code === null ? 'Ended by a signal' : `Exit code ${code}`;
  const text = [status, stdout.trimEnd(), stderr.trim() && `stderr:\n${stderr.trimEnd()}`].filter(Boolean).join('\n');
  return { text, error: code !== 0 || limit !== undefined };
}

async function execute(
  { context, workspace, sandbox }: Turn,
  { argv, input }: Command,
  sandboxed: boolean,
): Promise<Result> {
  const timeout = context.input.commandTimeout;
  const options = { cwd: workspace.folder, input, timeout, maxOutput: MOST_OUTPUT, check: false };
  // materials/ appears in the workspace for as long as the command runs. A crash may have left the last one's.
  const doorway = join(workspace.root, MATERIALS);
  const clear = () => workspace.materials && unlink(doorway).catch(() => rmdir(doorway).catch(() => {}));
  await clear();
  try {
    if (sandboxed) {
      const args = [...sandboxArguments(context.home, workspace, sandbox), ...argv];
      return describe(await context.exec('bwrap', args, { ...options, env: bareEnvironment() }), timeout);
    }
    if (workspace.materials) await symlink(workspace.materials, doorway).catch(() => {});
    return describe(await context.exec(argv[0], argv.slice(1), { ...options, env: bareEnvironment() }), timeout);
  } finally {
    await clear();
  }
}

async function runCommand(call: Call, command: Command): Promise<Result> {
  const { turn } = call;
  // Recorded, so that a refusal still stands if the turn starts again on a machine that has a sandbox.
  const sandboxed = await turn.context.checkpoint(`${call.name}-sandboxed`, turn.sandboxed);
  if (!sandboxed && !call.approved) {
    const what = `There is no sandbox, so this would run with the daemon's own rights, in ${turn.workspace.folder}/. Allow it?`;
    const refusal = await seekApproval(call, `${what}\n${command.shown}`);
    if (refusal) return refusal;
  }
  return act(call, () => withVersions(turn.workspace, () => execute(turn, command, sandboxed)), {
    payload: command.shown,
    // A sandboxed command can only have touched the workspace, where the model can see for itself what happened.
    ifUnknown: sandboxed ? async () => ({ result: await record(call, async () => failed(INTERRUPTED)) }) : 'ask',
  });
}

export const runShell = (call: Call, command: string): Promise<Result> =>
  runCommand(call, {
    argv: [existsSync('/bin/bash') ? '/bin/bash' : '/bin/sh', '-c', command],
    input: '',
    shown: command,
  });

export const shellTool = defineTool({
  name: 'shell',
  description: 'Run a shell command in the workspace.',
  input: z.strictObject({ command: z.string().min(1) }),
  data: true,
  streams: true,
  run: ({ command }, call) => runShell(call, command),
});

export const runCodeTool = defineTool({
  name: 'run_code',
  description: 'Run a program in the workspace, and get what it prints.',
  input: z.strictObject({ code: z.string().min(1), language: z.enum(['javascript', 'python']).default('javascript') }),
  data: true,
  streams: true,
  run: ({ code, language }, call) =>
    runCommand(call, { argv: INTERPRETERS[language], input: code, shown: `${language}:\n${code}` }),
});
