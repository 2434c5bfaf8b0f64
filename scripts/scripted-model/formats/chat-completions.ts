import * as z from 'zod';
import { plainText, type WireFormat } from './format';

const bodySchema = z.object({
  model: z.string(),
  reasoning_effort: z.string().optional(),
  messages: z.array(z.object({ role: z.string(), content: plainText })),
  tools: z.array(z.object({ function: z.object({ name: z.string() }) })).default([]),
});

const FIELDS = { reasoning: 'reasoning_content', text: 'content' };

/** OpenAI's Chat Completions, with DeepSeek's field for reasoning. */
export const chatCompletions: WireFormat = {
  route: '/chat/completions',

  read(headers, body) {
    const { model, reasoning_effort: effort, messages, tools } = bodySchema.parse(body);
    const apiKey = headers.authorization?.replace('Bearer ', '') ?? '';
    return { model, effort, apiKey, messages, tools: tools.map((tool) => tool.function.name) };
  },

  async *stream({ id, model, passages, calls, beforeEnd, isCutOff, tokens: { input, output } }) {
    const head = { id, object: 'chat.completion.chunk', model };
    const chunk = (delta: object, finish_reason: string | null = null) => ({
      data: { ...head, choices: [{ index: 0, delta, finish_reason }] },
    });

    yield chunk({ role: 'assistant' });
    for (const { kind, pieces } of passages) {
      for await (const piece of pieces) yield chunk({ [FIELDS[kind]]: piece });
    }
    for (const [index, call] of calls.entries()) {
      const called = { name: call.name, arguments: call.json };
      yield chunk({ tool_calls: [{ index, id: call.id, type: 'function', function: called }] });
    }
    await beforeEnd();
    const reason = calls.length > 0 ? 'tool_calls' : 'stop';
    yield chunk({}, isCutOff ? 'length' : reason);
    const usage = { prompt_tokens: input, completion_tokens: output, total_tokens: input + output };
    yield { data: { ...head, choices: [], usage } };
    yield { data: '[DONE]' };
  },

  errorBody: (message) => ({ error: { message } }),
};
