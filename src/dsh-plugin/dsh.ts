/**
 * The part of DSH's plugin interface that this plugin uses. It imports nothing from DSH, so any release loads it.
 * Where releases differ, the types allow every form, and only `releases.ts` tells them apart.
 */
export interface Context {
  /** A service, or undefined where this DSH has none of that name. */
  get<K extends keyof Services>(name: K): Services[K] | undefined;
  on<K extends keyof Events>(name: K, listener: Events[K], options?: { prepend: boolean }): void;
  /** Runs `start` whenever all these services are there. */
  inject(names: string[], start: (context: Context) => void): Fiber;
  /** Runs `start` now, and what it returns when the plugin is unloaded. */
  effect(start: () => () => void): void;
}

/** A running part of a plugin. What it has registered ends with it. */
export interface Fiber {
  dispose(): Promise<void>;
}

export interface Services {
  /** `installAnchor` is the `package.json` of DSH itself. */
  profileContext: { installAnchor?: string };
  loader: { await(): Promise<void> };
  agents: {
    create(options: AgentSetup & { sessionId: string; meta: { cwd: string } }): Promise<AgentHandle>;
    resume(options: AgentSetup & { resumeSessionId: string }): Promise<AgentHandle>;
    get(id: string): Agent | undefined;
    list(): Agent[];
  };
  sessions: { flush(session: Session): Promise<void> };
  sessionPersistence: {
    list(): Promise<
      (SessionHeader | { header: SessionHeader; location?: { path?: string }; formatStatus?: string })[]
    >;
    locate?(header: SessionHeader): { path: string } | undefined;
  };
  workspaceRegistry: { list(): { path: string; sessionIds: readonly string[] }[] };
  sessionTitle: { rename(session: Session, title: string): unknown };
  permissionPresets: { set(session: Session, preset: 'read-only' | 'workspace-write'): void };
  tools: {
    register(tool: Tool): () => void;
    get(name: string): object | undefined;
    /** The tools that a conversation sees. */
    schemas?(agent: Agent): { name: string }[];
    /** Throws for a name that the conversation does not inherit. */
    restrict(filter: { allow: string[] } | { deny: string[] }): () => void;
    /** A returned text refuses the call. */
    guard(judge: (call: ToolCall) => string | undefined): void;
  };
  systemPrompt: {
    section(section: { name: string; order: number; text: string | ((target: Target) => string) }): void;
    variable(name: string, value: (target: Target) => string): void;
  };
  shellEnv: { collect(call: ToolCall): NodeJS.ProcessEnv };
  sandbox: {
    confine(argv: string[], policy: { mode: string; sessionId?: string }, ...more: unknown[]): unknown;
  };
  llm: {
    listProviders(): { id: string }[];
    listConfigurableProviders?(): { provider: string; settingsNs: string; settingsPath: string[] }[];
    listModels(provider: string): Promise<{ id: string; name: string }[]>;
    resolveModelInfo?(
      provider: string,
      model: string,
    ): Promise<{ reasoning?: { efforts: { id: string }[] } }>;
  };
  agentDefaultModel: { currentSelection(): ModelChoice };
  settings: { get?(namespace: string): unknown; describe?(): { ns: string; value: unknown }[] };
  credentials: {
    describe(variable: string): Promise<{ configured: boolean }>;
    resolve(variable: string): Promise<{ value: string; source: string } | undefined>;
  };
  launchEnvironment: { get(variable: string): { source: string } | undefined };
  tokenMeter: { measure(session: Session): { totalTokens: number } };
  commands: { register(command: Command): void };
  userQuestions: {
    ask(request: {
      agent: Agent;
      questions: { id: string; header: string; question: string; options: { label: string }[] }[];
      signal: AbortSignal;
    }): Promise<{ answers: { selected: string[] }[] }>;
  };
  goals: {
    get(agent: Agent): { id: string; revision: number; phase: string } | undefined;
    pause(agent: Agent, goal: { id: string; revision: number }): unknown;
  };
}

interface Events {
  'session/event': (session: Session, event: SessionEvent) => void;
  'agent/assistant-stream': (payload: { frame: { type: string; chunk?: Chunk } }) => void;
  'agent/request': (payload: unknown, next: () => Promise<object>) => Promise<object>;
  /** A listener that does not call `next` answers in the model's place. */
  'llm/stream': (request: { sessionId?: string }, next: () => AsyncIterable<object>) => AsyncIterable<object>;
  'agent/created': (payload: { agent: Agent }) => Promise<void>;
  'agent/disposed': (payload: { agent: Agent }) => void;
  'approval/request': (request: ApprovalRequest) => Promise<'allowed-once' | 'rejected'>;
  'system-prompt/assemble': (
    draft: Assembly,
    target: Target,
    next: () => Promise<Assembly>,
  ) => Promise<Assembly>;
}

export interface ModelChoice {
  provider: string;
  model: string;
  reasoningEffort?: string;
}

export interface AgentSetup {
  agentOptions: ModelChoice;
  setup(context: Context, agent?: Agent): void;
}

export interface AgentHandle {
  agent: Agent;
  dispose(): Promise<void>;
}

export interface Agent {
  id: string;
  session: Session;
  status: 'idle' | 'running';
  /** What is registered through this context applies to this conversation alone. */
  ctx: Context;
  model?: { select(choice: ModelChoice): unknown };
  /** Starts a turn, now or after the running one. */
  followup(message: UserMessage): void;
  /** Adds to the next step, and starts no turn. */
  inject(message: UserMessage): void;
  cancel(cause: { kind: 'user' }): void;
  whenIdle(): Promise<void>;
}

export interface Session {
  header: SessionHeader;
  /** Undefined until the conversation's first request to the model. */
  requestHeader(): object | undefined;
}

export interface SessionHeader {
  id: string;
  cwd?: string;
  parentSession?: string;
  origin?: 'subagent';
}

export interface UserMessage {
  id: string;
  role: 'user';
  content: Block[];
  source: { kind: 'user' };
}

export interface Block {
  type: string;
  text?: string;
}

export interface Chunk extends Block {
  /** Of a `tool-call-delta`. */
  argumentsDelta?: string;
  /** Of a `usage` chunk. */
  usage?: Usage;
  /** Of the `finish` chunk, which ends every request that is not cancelled. */
  reason?: { failure?: Failure };
}

export interface Failure {
  code: string;
  message: string;
}

export interface Usage {
  inputTokens: number;
  outputTokens: number;
  cacheReadTokens?: number;
  cacheWriteTokens?: number;
}

export interface TurnEndReason {
  kind: string;
  error?: Failure;
}

/** DSH has many more kinds, which the plugin lets pass. */
export type SessionEvent =
  | { type: 'assistant/chunk'; data: { chunk: Chunk } }
  | { type: 'assistant/message'; data: { usage?: Usage } }
  | { type: 'llm/retry'; data: { failure: Failure } }
  | { type: 'tool/call'; data: { callId: string; name: string; arguments: string } }
  | { type: 'tool/result'; data: { message: ToolOutcome | { content: [ToolOutcome] }; meta?: unknown } }
  | { type: 'turn/start' }
  | { type: 'turn/end'; data: { reason: TurnEndReason } };

export interface ToolOutcome {
  toolCallId: string;
  content: Block[];
  isError?: boolean;
}

export interface ToolCall {
  name: string;
  arguments?: unknown;
  agent?: Agent;
  signal: AbortSignal;
}

export interface Tool {
  name: string;
  description: string;
  parameters: object;
  output: { schema: object; render(args: unknown, value: string): Block[] };
  execute(args: unknown, call: ToolCall): Promise<string>;
}

export interface ApprovalRequest {
  toolName: string;
  callId?: string;
  reason?: string;
  signal?: AbortSignal;
}

/** Whom a prompt is being assembled for. */
export interface Target {
  agent?: Agent;
}

export interface Assembly {
  sections: { name: string; text: string }[];
  tools?: { name: string }[];
}

export interface Command {
  name: string;
  description: string;
  input: { hint: string; attachments: boolean };
  handler(invocation: {
    agent: Agent;
    rawInput: string;
    attachments?: readonly Block[];
  }): Promise<{ kind: 'success' | 'error'; text: string }>;
}
