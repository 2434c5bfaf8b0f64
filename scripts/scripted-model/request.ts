/** A request in the terms that every wire format shares. */
export interface Question {
  model: string;
  effort?: string;
  apiKey: string;
  /** Oldest first. The roles are `system`, `user`, `assistant` and `tool`. */
  messages: { role: string; content: string }[];
  /** The names of the tools on offer. */
  tools: string[];
}

/** What an agent asked of the model, and what became of the answer. */
export interface ModelRequest extends Question {
  /** DSH's conversation id. An agent that sends none is told apart by its first message. */
  conversation: string;
  path: string;
  headers: Record<string, string | string[] | undefined>;
  /** As it was sent. */
  body: Record<string, unknown>;
  /** The system prompt and every user message so far. */
  prompt: string;
  /** The text of every tool result so far, oldest first. */
  results: string[];
  /** The usage that its answer reported. Zero until the answer is whole. */
  tokens: number;
  /** The agent hung up on an `aborted` one, and the model on a `dropped` one. */
  state: 'streaming' | 'answered' | 'aborted' | 'dropped';
}

export function modelRequest(
  question: Question,
  sent: Pick<ModelRequest, 'path' | 'headers' | 'body'>,
): ModelRequest {
  const textsOf = (...roles: string[]) =>
    question.messages.filter(({ role }) => roles.includes(role)).map((message) => message.content);
  return {
    ...question,
    ...sent,
    conversation: String(sent.headers['x-deepseek-harness-session-id'] ?? textsOf('user')[0]),
    prompt: textsOf('system', 'user').join('\n'),
    results: textsOf('tool'),
    tokens: 0,
    state: 'streaming',
  };
}
