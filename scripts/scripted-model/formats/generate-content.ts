import * as z from 'zod';
import type { Question } from '../request';
import type { WireFormat } from './format';

const contentSchema = z.object({
  role: z.string().optional(),
  parts: z.array(
    z.object({
      text: z.string().optional(),
      functionResponse: z.object({ response: z.record(z.string(), z.unknown()) }).optional(),
    }),
  ),
});
const bodySchema = z.object({
  systemInstruction: contentSchema.optional(),
  contents: z.array(contentSchema),
  tools: z
    .array(z.object({ functionDeclarations: z.array(z.object({ name: z.string() })).default([]) }))
    .default([]),
});

/** Google's Generate Content, which Gemini CLI speaks. The model's name is in the path. */
export const generateContent: WireFormat = {
  route: ':streamGenerateContent',

  read(headers, json, path) {
    const { systemInstruction, contents, tools } = bodySchema.parse(json);
    const system = systemInstruction ? [{ ...systemInstruction, role: 'system' }] : [];
    return {
      model: /models\/([^:]+)/.exec(path)?.[1] ?? '',
      apiKey: String(headers['x-goog-api-key'] ?? ''),
      messages: [...system, ...contents].flatMap(messagesOf),
      tools: tools.flatMap(({ functionDeclarations }) => functionDeclarations.map(({ name }) => name)),
    };
  },

  async *stream({ model, passages, calls, beforeEnd, isCutOff, tokens: { input, output } }) {
    const chunk = (parts: object[], end: object = {}, usageMetadata?: object) => ({
      data: {
        modelVersion: model,
        candidates: [{ content: { role: 'model', parts }, ...end }],
        usageMetadata,
      },
    });
    for (const { kind, pieces } of passages) {
      for await (const text of pieces) yield chunk([{ text, thought: kind === 'reasoning' }]);
    }
    await beforeEnd();
    yield chunk(
      calls.map(({ id, name, json }) => ({ functionCall: { id, name, args: JSON.parse(json) } })),
      { finishReason: isCutOff ? 'MAX_TOKENS' : 'STOP' },
      { promptTokenCount: input, candidatesTokenCount: output, totalTokenCount: input + output },
    );
  },

  errorBody: (message) => ({ error: { message } }),
};

function messagesOf({ role = 'user', parts }: z.infer<typeof contentSchema>): Question['messages'] {
  return parts.flatMap(({ text, functionResponse }) => {
    if (functionResponse) {
      return { role: 'tool', content: Object.values(functionResponse.response).join('\n') };
    }
    return text === undefined ? [] : { role: role === 'model' ? 'assistant' : role, content: text };
  });
}
