import { randomUUID } from 'node:crypto';
import type { ToolDescription, ToolResult } from '../agents/runtime';
import type { Block, Tool, ToolCall, UserMessage } from './dsh';

/** The source is always the user, which every release accepts. */
export function userMessage(text: string, attachments: readonly Block[] = []): UserMessage {
  const content = [...attachments, ...(text ? [{ type: 'text', text }] : [])];
  return { id: randomUUID(), role: 'user', content, source: { kind: 'user' } };
}

export function dshTool(
  { name, description, inputSchema }: ToolDescription,
  run: (args: unknown, call: ToolCall) => Promise<ToolResult>,
): Tool {
  return {
    name,
    description,
    parameters: inputSchema,
    output: { schema: { type: 'string' }, render: (_args, text) => [{ type: 'text', text }] },
    async execute(args, call) {
      const { text, isError } = await run(args, call);
      if (isError) throw new Error(text);
      return text;
    },
  };
}
