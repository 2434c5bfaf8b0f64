import type { IncomingHttpHeaders } from 'node:http';
import * as z from 'zod';

const content = z
  .union([z.string(), z.array(z.object({ text: z.string().optional() }))])
  .nullish()
  .transform((value) =>
    Array.isArray(value) ? value.map((part) => part.text ?? '').join('\n') : (value ?? ''),
  );

const bodySchema = z.looseObject({
  model: z.string(),
  messages: z.array(z.object({ role: z.string(), content })),
  tools: z.array(z.object({ function: z.looseObject({ name: z.string() }) })).default([]),
});

/** What an agent asked of the model, and what became of the answer. */
export interface ModelRequest {
  /** DSH's conversation id. An agent that sends none is told apart by its first message. */
  conversation: string;
  body: z.infer<typeof bodySchema>;
  apiKey: string;
  /** The system prompt and every user message so far. */
  prompt: string;
  /** The names of the tools on offer. */
  tools: string[];
  /** The text of every tool result so far, oldest first. */
  results: string[];
  state: 'streaming' | 'answered' | 'aborted';
}

export function parseRequest(headers: IncomingHttpHeaders, json: unknown): ModelRequest {
  const body = bodySchema.parse(json);
  const textsOf = (...roles: string[]) =>
    body.messages.filter(({ role }) => roles.includes(role)).map((message) => message.content);
  return {
    conversation: String(headers['x-deepseek-harness-session-id'] ?? textsOf('user')[0]),
    body,
    apiKey: headers.authorization?.replace('Bearer ', '') ?? '',
    prompt: textsOf('system', 'user').join('\n'),
    tools: body.tools.map((tool) => tool.function.name),
    results: textsOf('tool'),
    state: 'streaming',
  };
}
