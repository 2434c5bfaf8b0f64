import type { Need } from '../platform/errors';
import type { Confinement } from '../platform/confinement';

/** The agents that Tower knows how to run. As the only word of a request's `command`, each stands for its preset. */
export const AGENT_IDS = ['claude', 'codex', 'gemini', 'opencode', 'qwen', 'dsh'] as const;
export type AgentId = (typeof AGENT_IDS)[number];

/** The name under which an agent knows the bridge. */
export const MCP_SERVER = 'tower';

/** The port through which Tower and Scout run conversations, whatever agent is behind them. */
export interface AgentRuntime {
  /** Rejects with `spawn-unavailable`, and the fix, where the agent cannot run. Sends no prompt. */
  open(request: ConversationRequest): Promise<Conversation>;
  /** Ends every conversation and process of this runtime. */
  dispose(): Promise<void>;
}

/** A runtime that also keeps conversations on disk, and can list and delete them. */
export interface StoringRuntime extends AgentRuntime {
  /** The folder in which the agent keeps its own data. */
  readonly home: string;
  catalog(): Promise<Catalog>;
  /** The ids of all conversations in a folder: workspace slots, live ones and stored ones together. */
  list(cwd: string): Promise<string[]>;
  /** Deletes the log of a conversation that is not open. One that is gone already counts as deleted. */
  delete(id: string, cwd: string): Promise<void>;
}

export interface Catalog {
  models: { provider: string; model: string; name: string; efforts: string[] }[];
  defaultModel?: { provider: string; model: string; reasoningEffort?: string };
  canDelete: boolean;
  /** The version of the DSH that really runs, such as `0.1.0-rc.8`. */
  release: string;
}

export interface ConversationRequest {
  /** A runtime that names conversations itself ignores this id for a new one. */
  id: string;
  resume?: boolean;
  cwd: string;
  /** The agent's own tools: none; read, glob and grep; or those with write, edit and shell, sandboxed to `cwd`. */
  access: 'none' | 'read' | 'write';
  /** Standing instructions. Plain text, never a template. */
  instructions?: string;
  /** Variables for the agent's shell commands. One that is undefined is unset. */
  env?: Record<string, string | undefined>;
  provider?: string;
  model?: string;
  reasoningEffort?: string;
  /** What is left to spend, in US dollars, for an agent that can stop itself there. */
  maxCost?: number;
  /** The last `totals` that were reported for the conversation that is resumed. */
  totals?: Totals;
  /** The command line that starts the agent, where the configuration names one. */
  command?: string[];
  /** Given where the agent is to run in Tower's sandbox. The runtime adds what the agent itself must write. */
  sandbox?: Confinement;
  tools?: ToolBox;
  /** Asks a person. Without it, every request is denied. The signal fires when the answer is no longer wanted. */
  approve?: (request: PermissionRequest, signal: AbortSignal) => Promise<PermissionAnswer>;
  onEvent: (event: ConversationEvent) => void;
}

/** The caller's tools, offered both ways: a runtime calls them directly or points its agent at the MCP server. */
export interface ToolBox {
  list: ToolDescription[];
  call(name: string, args: unknown): Promise<ToolResult>;
  mcp: { url: string; token: string };
}

export interface ToolDescription {
  name: string;
  description: string;
  inputSchema: { type: 'object'; [keyword: string]: unknown };
}

export interface ToolResult {
  text: string;
  isError: boolean;
}

export interface PermissionRequest {
  title: string;
  detail: string;
  /** What exactly is asked for, where the agent says so. Only such a request can be allowed for good. */
  subject?: { kind: 'command' | 'read' | 'write' | 'tool'; value: string };
}

export interface PermissionAnswer {
  allowed: boolean;
  /** Why not, for the agent. */
  reason?: string;
}

/** What was spent since the last report. An amount is negative where it takes back an estimate. */
export interface Usage {
  tokens: number;
  /** How many of those tokens are estimates. */
  estimated?: number;
  /** In US dollars, where the agent reports it. */
  cost?: number;
  /** The model in use, where the agent names it. */
  model?: string;
  totals?: Totals;
}

/** Where an agent's own count of a conversation will go on from when it is resumed. */
export interface Totals {
  tokens: number;
  cost: number;
}

export const TOOL_KINDS = ['command', 'read', 'edit', 'search', 'fetch'] as const;
export type ToolKind = (typeof TOOL_KINDS)[number];

/** A file, or a part of one, before and after an edit. */
export interface FileChange {
  path: string;
  before: string;
  after: string;
}

export type ConversationEvent =
  | { type: 'reasoning' | 'text'; text: string }
  /** It comes again, with the same id, where the input has changed. Optional fields are set where the agent tells. */
  | {
      type: 'tool-call';
      id: string;
      name: string;
      input: string;
      kind?: ToolKind;
      path?: string;
      changes?: FileChange[];
    }
  | {
      type: 'tool-result';
      id: string;
      text: string;
      isError: boolean;
      exitCode?: number;
      changes?: FileChange[];
    }
  | ({ type: 'usage' } & Usage)
  /** For the transcript: the agent's plan, or something that happened to it. */
  | { type: 'notice'; text: string }
  /**
   * The model's request failed, and the agent will ask again. The reasoning and text since that request began are
   * void, though their tokens were spent. It comes before any back-off and before the next try's first chunk, also
   * where nothing had streamed. `reason` is one short line for a person. A `usage` just before it counts the
   * failed request, if that cost anything, and no later one takes that back.
   */
  | {
      type: 'retry';
      reason: string;
      /** The length of the void reasoning and text. Without it, all back to a prompt, tool or dropped try. */
      droppedChars?: number;
    }
  /** The agent has begun to work without a prompt. A `turn-end` follows. */
  | { type: 'turn-start' }
  /** Exactly one for each turn, also where the agent's process dies. */
  | {
      type: 'turn-end';
      outcome: 'completed' | 'aborted' | 'error';
      error?: string;
      needs?: Need;
      /** The model stopped because it reached its output limit. The outcome is then `error`. */
      isCutOff?: true;
    }
  /** The agent's process is gone. It follows any `turn-end`; open the conversation again with `resume`. */
  | { type: 'lost'; reason: string }
  /** The same, on purpose: a turn that was cut short took the process with it, so that no command runs on. */
  | { type: 'released' };

/** What a caller should know of the agent that it got. */
export interface Traits {
  /** Its product's name. */
  name?: string;
  isSandboxed: boolean;
  reportsCost?: boolean;
}

export interface Conversation {
  readonly id: string;
  readonly traits: Traits;
  /** Starts a turn. Call it only while none is running. */
  prompt(text: string): Promise<void>;
  /** Adds to the running turn where the agent allows that, and never starts one. */
  steer(text: string): Promise<void>;
  cancel(): Promise<void>;
  rename(title: string): Promise<void>;
  /** Cancels any turn, flushes the log and releases the conversation. The log stays. */
  close(): Promise<void>;
}
