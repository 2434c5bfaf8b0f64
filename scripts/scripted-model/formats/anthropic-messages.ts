import * as z from 'zod';
import type { Question } from '../request';
import { plainText, type WireFormat } from './format';

const blockSchema = z.object({
  type: z.string(),
  text: z.string().optional(),
  content: plainText,
  tool: z.object({ name: z.string() }).optional(),
});
const blocksSchema = z.union([
  z.string().transform((text) => [blockSchema.parse({ type: 'text', text })]),
  z.array(blockSchema),
]);
const bodySchema = z.object({
  model: z.string(),
  system: plainText,
  output_config: z.object({ effort: z.string().optional() }).optional(),
  messages: z.array(z.object({ role: z.string(), content: blocksSchema })),
  tools: z.array(z.object({ name: z.string() })).default([]),
});
type Body = z.infer<typeof bodySchema>;

const FIELDS = { reasoning: 'thinking', text: 'text' };

/** Anthropic's Messages, which DSH speaks from 0.1.7. */
export const anthropicMessages: WireFormat = {
  route: '/v1/messages',

  read(headers, json) {
    const body = bodySchema.parse(json);
    return {
      model: body.model,
      effort: body.output_config?.effort,
      apiKey: String(headers['x-api-key'] ?? ''),
      messages: messagesOf(body),
      tools: toolsOf(body),
    };
  },

  async *stream({ id, model, passages, calls, beforeEnd, isCutOff, tokens }) {
    const event = (type: string, fields: object = {}) => ({ event: type, data: { type, ...fields } });
    const usage = { input_tokens: tokens.input, output_tokens: 0 };
    yield event('message_start', {
      message: { id, type: 'message', role: 'assistant', model, content: [], usage },
    });

    let index = 0;
    for (const { kind, pieces } of passages) {
      const field = FIELDS[kind];
      yield event('content_block_start', { index, content_block: { type: field, [field]: '' } });
      for await (const piece of pieces) {
        yield event('content_block_delta', { index, delta: { type: `${field}_delta`, [field]: piece } });
      }
      yield event('content_block_stop', { index: index++ });
    }
    for (const call of calls) {
      const block = { type: 'tool_use', id: call.id, name: call.name, input: {} };
      const delta = { type: 'input_json_delta', partial_json: call.json };
      yield event('content_block_start', { index, content_block: block });
      yield event('content_block_delta', { index, delta });
      yield event('content_block_stop', { index: index++ });
    }
    await beforeEnd();
    const reason = calls.length > 0 ? 'tool_use' : 'end_turn';
    yield event('message_delta', {
      delta: { stop_reason: isCutOff ? 'max_tokens' : reason },
      usage: { output_tokens: tokens.output },
    });
    yield event('message_stop');
  },

  errorBody: (message) => ({ type: 'error', error: { type: 'api_error', message } }),
};

/**
 * Tool results travel inside user messages. Each becomes a message of its own here. A system
 * message in the history replaces the system prompt.
 */
function messagesOf({ system, messages }: Body): Question['messages'] {
  const spoken = messages.flatMap(({ role, content }) =>
    content.flatMap((block) => {
      if (block.type === 'tool_result') return { role: 'tool', content: block.content };
      return block.text === undefined ? [] : { role, content: block.text };
    }),
  );
  const latest = spoken.findLast(({ role }) => role === 'system') ?? { role: 'system', content: system };
  return [latest, ...spoken.filter(({ role }) => role !== 'system')];
}

/** DSH keeps a withdrawn tool in `tools`, for the provider's cache, and says in the history that it is gone. */
function toolsOf({ tools, messages }: Body): string[] {
  const changes = messages.flatMap(({ content }) => content).filter(({ tool }) => tool);
  return tools
    .map(({ name }) => name)
    .filter((name) => changes.findLast(({ tool }) => tool?.name === name)?.type !== 'tool_removal');
}
