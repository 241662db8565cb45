// What a task file imports from `stepledger`, less the means to start a daemon.
export { z } from 'zod';
export type { Clock } from './base/clock.ts';
export type { Duration } from './base/duration.ts';
export { ChildFailed, Fatal, NotSent, Refusal, Rejected, RetryAfter } from './base/errors.ts';
export type { Log } from './base/log.ts';
export type { BlockedEntry, Ledger, Summary } from './checkpoint/ledger/schema.ts';
export type { Evidence, Health, Json, Phase, PlanItem, Reason } from './checkpoint/records.ts';
export { type Connection, connect } from './connect.ts';
export { type Daemon, type DaemonOptions, type StartOptions, TaskEnded, type TaskHandle } from './daemon/daemon-api.ts';
export type { Channel, Channels, Message } from './steps/define/channel-port.ts';
export type {
  AskOptions,
  EffectOptions,
  ExecOptions,
  ExecResult,
  FinallyContext,
  ItemContext,
  StepContext,
  Stored,
  TurnContext,
  UndoContext,
} from './steps/define/context.ts';
export type { PrepareContext, StepOptions, TaskType, TypeOptions } from './steps/define/definition.ts';
export type { McpRequest, McpServer, McpTool } from './steps/define/mcp-port.ts';
export type { Model, ModelMessage, ModelReply, ModelRequest, Models, Reasoning } from './steps/define/model-port.ts';
export { ContextOverflow, estimateTokens } from './steps/define/model-port.ts';
export { type TaskChain, task } from './steps/define/task.ts';
export type { HistoryEntry, StepView, TaskView } from './steps/views/schema.ts';
export { type AgentOptions, type AgentTool, agent, type ToolContext, tool } from './tasks/agent/index.ts';
