import * as z from 'zod';
import type { Question } from '../request';
import { plainText, type WireFormat } from './format';

const toolSchema = z.object({
  name: z.string().optional(),
  tools: z.array(z.object({ name: z.string() })).optional(),
});
const itemSchema = z.object({
  type: z.string().default('message'),
  role: z.string().default('assistant'),
  content: plainText,
  output: plainText,
  tools: z.array(toolSchema).default([]),
});
const bodySchema = z.object({
  model: z.string(),
  instructions: plainText,
  input: z.array(itemSchema),
  tools: z.array(toolSchema).default([]),
});

/** OpenAI's Responses, which Codex speaks. A call whose arguments are a text goes to a custom tool. */
export const responses: WireFormat = {
  route: '/responses',

  read(headers, json) {
    const { model, instructions, input, tools } = bodySchema.parse(json);
    return {
      model,
      apiKey: headers.authorization?.replace('Bearer ', '') ?? '',
      messages: [{ role: 'system', content: instructions }, ...input.flatMap(messagesOf)],
      tools: [...tools, ...input.flatMap((item) => item.tools)]
        .flatMap((tool) => tool.tools ?? tool)
        .flatMap(({ name }) => name ?? []),
    };
  },

  async *stream({ id, passages, calls, beforeEnd, isCutOff, tokens: { input, output } }) {
    const event = (type: string, fields: object) => ({ event: type, data: { type, ...fields } });
    yield event('response.created', { response: { id } });
    for (const { kind, pieces } of passages) {
      const item = { id: `${kind}_${id}`, ...(kind === 'text' ? MESSAGE : REASONING) };
      yield event('response.output_item.added', { item });
      let text = '';
      for await (const delta of pieces) {
        text += delta;
        yield event(`response.${DELTAS[kind]}.delta`, { item_id: item.id, summary_index: 0, delta });
      }
      const whole =
        kind === 'text'
          ? { content: [{ type: 'output_text', text }] }
          : { summary: [{ type: 'summary_text', text }] };
      yield event('response.output_item.done', { item: { ...item, ...whole } });
    }
    for (const { id: call_id, name, json } of calls) {
      const args: unknown = JSON.parse(json);
      const item =
        typeof args === 'string'
          ? { type: 'custom_tool_call', call_id, name, input: args }
          : { type: 'function_call', call_id, name, arguments: json };
      yield event('response.output_item.done', { item });
    }
    await beforeEnd();
    const usage = { input_tokens: input, output_tokens: output, total_tokens: input + output };
    const details = isCutOff && { incomplete_details: { reason: 'max_output_tokens' } };
    yield event(isCutOff ? 'response.incomplete' : 'response.completed', {
      response: { id, usage, ...details },
    });
  },

  errorBody: (message) => ({ error: { message } }),
};

const MESSAGE = { type: 'message', role: 'assistant', content: [] };
const REASONING = { type: 'reasoning', summary: [] };
const DELTAS = { reasoning: 'reasoning_summary_text', text: 'output_text' };

function messagesOf({ type, role, content, output }: z.infer<typeof itemSchema>): Question['messages'] {
  if (type.endsWith('_output')) return [{ role: 'tool', content: output }];
  return type === 'message' ? [{ role: role === 'developer' ? 'system' : role, content }] : [];
}
