import type { ModelRequest } from './request';

/** One answer of the model. Its parts are streamed in this order. */
export interface Reply {
  reasoning?: string;
  text?: string;
  /** A name also finds the tool behind an MCP prefix, so one script serves every kind of agent. */
  calls?: { name: string; args: unknown }[];
  /** Keeps the stream open until this settles or the agent hangs up. */
  until?: Promise<unknown>;
  /** How it ends, if not well: with a broken connection and no usage, or at the model's output limit. */
  ending?: 'dropped' | 'cut-off';
  /** The usage to report. By default a token for every four characters. */
  tokens?: number;
  /** Streams reasoning and text in pieces of this size, with this pause before each. */
  pace?: { chars: number; ms: number };
  /** Answers with an HTTP error in place of a stream. */
  error?: { status: number; message: string; retryAfterSeconds?: number };
}

export type Step = Reply | ((request: ModelRequest) => Reply | Promise<Reply>);

/** Text or a pattern to find in the request's `prompt`, or any test of the request. */
export type Match = string | RegExp | ((request: ModelRequest) => boolean);

export const say = (text: string): Reply => ({ text });

export const call = (name: string, args: unknown = {}): Reply => ({ calls: [{ name, args }] });

/** Runs a command with DSH's shell tool. */
export const bash = (command: string, more: object = {}): Reply =>
  call('bash', { command, description: 'Run a command', ...more });

/** Streams the reply and never finishes, so the turn runs until it is cancelled. */
export const hang = (reply: Reply = { reasoning: 'Thinking.' }): Reply => ({
  ...reply,
  until: new Promise(() => undefined),
});

/** DSH tries again after 429 and 5xx, and each try takes the next step. */
export const fail = (message: string, status = 400): Reply => ({ error: { status, message } });

/** A 429. DSH waits as long as it is told to, and its next try takes the next step. */
export const rateLimit = (message = 'Rate limit reached.', retryAfterSeconds?: number): Reply => ({
  error: { status: 429, message, retryAfterSeconds },
});

/** Streams the reply, then breaks the connection. DSH's next try takes the next step. */
export const drop = (reply: Reply): Reply => ({ ...reply, ending: 'dropped' });

/** Streams the reply, and ends it as a model does that has reached its output limit. */
export const cutOff = (reply: Reply): Reply => ({ ...reply, ending: 'cut-off' });

export function matches(match: Match, request: ModelRequest): boolean {
  if (typeof match === 'function') return match(request);
  return typeof match === 'string' ? request.prompt.includes(match) : match.test(request.prompt);
}

/** Steps that each matching conversation walks through by itself, one for each request. */
export class Script {
  private readonly taken = new Map<string, number>();

  constructor(
    readonly match: Match,
    private readonly steps: Step[],
  ) {}

  /** Undefined once the conversation has had every step. */
  next(conversation: string): Step | undefined {
    const index = this.taken.get(conversation) ?? 0;
    this.taken.set(conversation, index + 1);
    return this.steps[index];
  }
}
