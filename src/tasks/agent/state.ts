// What one turn hands to the next. Every turn stores its state, so anything bulky is held only by the turn that
// made it, and later turns reach back for it by number. That keeps the journal linear in the number of turns.
import type { PlanItem } from '../../checkpoint/records.ts';
import type { TurnContext } from '../../steps/define/context.ts';
import type { McpTool } from '../../steps/define/mcp-port.ts';
import type { Model, Reasoning, ToolCall } from '../../steps/define/model-port.ts';
import type { Input, Limits } from './input.ts';
import type { SandboxOptions } from './sandbox.ts';
import type { Workspace } from './workspace.ts';

export type Spent = { turns: number; ms: number; inputTokens: number; outputTokens: number; cost: number };

/** `saved` is the file with the whole output, when `text` holds less. */
export type Result = { text: string; error?: boolean; saved?: string };

export type Round = {
  at: string;
  model: string;
  /** What a person said before the model's reply. */
  told?: string;
  /** The snapshot and reminder of its request, kept if thinking is bound to them. `from` is where the window began. */
  shown?: { from: number; texts: string[] };
  reasoning?: Reasoning;
  text: string;
  calls: ToolCall[];
  /** One for each call. */
  results: Result[];
  /** The answer to a reply with no calls. */
  nudge?: string;
  tokens: number;
};

export type Fact = { kind: 'failed' | 'file' | 'said' | 'number'; text: string };

/** Stands in for the rounds `from` to `to`. It was made in `turn`, and is never compressed again. */
export type Digest = { turn: number; from: number; to: number; text: string; kept: Fact[] };

/** A call that failed `count` times with the same error. `call` and `error` are hashes. */
export type Repeat = { call: string; error: string; count: number };

export type State = {
  /** Only in the first turn's state. */
  system?: string;
  round?: Round;
  plan?: PlanItem[];
  made?: Digest[];
  /** The tools of MCP servers, by server. */
  mcp?: Record<string, McpTool[]>;

  /** The turn that holds the plan, or 0. */
  planAt: number;
  /** The turn that holds the MCP servers' tools. */
  mcpAt?: number;
  /** The turns that hold the digests in use. */
  digestsAt: number[];
  /** The turns whose rounds hold what a person said. */
  toldAt?: number[];
  /** How many `message` events the model has been given. */
  heard?: number;
  /** In a fork, from its first turn on: when it was made. */
  forkedAt?: string;
  /** Whether the history has a warning about the model's server. */
  warned?: boolean;
  /** The first round that is still sent whole. */
  from: number;
  /** The tokens of the last request beyond its rounds and digests. */
  overhead: number;
  peakTokens: number;
  /** The restarts of the daemon that the context has been cut for. */
  restarts: number;
  roundsSincePlan: number;
  onFallback: boolean;
  spent: Spent;
  /** Limits that a person raised. */
  extended: Limits;
  failures: number;
  repeats: Repeat[];
  /** The call that has now failed too often, in words. */
  stuck?: string;
  trajectoryBytes: number;
};

export const START: State = {
  planAt: 0,
  digestsAt: [],
  from: 1,
  overhead: 0,
  peakTokens: 0,
  restarts: 0,
  roundsSincePlan: 0,
  onFallback: false,
  spent: { turns: 0, ms: 0, inputTokens: 0, outputTokens: 0, cost: 0 },
  extended: {},
  failures: 0,
  repeats: [],
  trajectoryBytes: 0,
};

export type Context = TurnContext<Input, unknown, State>;

/** `branch` and `patch` are there if it worked on a repository. */
export type Conclusion = { summary: string; files: string[]; branch?: string; patch?: string; spent: Spent };

/**
 * One run of one turn. A turn starts again from its top after a wait or a crash, so what changes here must follow
 * from the state and from what checkpoints, effects and answers return.
 */
export interface Turn {
  readonly context: Context;
  readonly workspace: Workspace;
  /** The name of this task type, for children. */
  readonly type: string;
  readonly sandbox: SandboxOptions;
  sandboxed(): Promise<boolean>;
  model: Model;
  plan: PlanItem[];
  spent: Spent;
  extended: Limits;
  heard: number;
  /** True from the first thing that this run does afresh. What it only replays is not logged again. */
  live: boolean;
  conclusion?: Omit<Conclusion, 'spent'>;
}

/** The tokens that a request to the turn's model may have. */
export const roomOf = ({ model, context }: Turn): number =>
  Math.min(model.contextTokens, context.input.contextTokens ?? Number.POSITIVE_INFINITY);
