import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ModelRequest } from './request';
import type { Reply } from './script';

/** The reply as the chunks of an OpenAI-style chat completion stream. */
export async function* chunksOf(reply: Reply, request: ModelRequest): AsyncGenerator<object> {
  const head = { id: randomUUID(), object: 'chat.completion.chunk', model: request.body.model };
  const chunk = (delta: object, finish_reason: string | null = null) => ({
    ...head,
    choices: [{ index: 0, delta, finish_reason }],
  });
  const { reasoning = '', text = '', calls = [], pace } = reply;

  yield chunk({ role: 'assistant' });
  for (const [field, whole] of Object.entries({ reasoning_content: reasoning, content: text })) {
    const characters = [...whole];
    while (characters.length > 0) {
      if (pace) await sleep(pace.ms);
      yield chunk({ [field]: characters.splice(0, pace?.chars ?? Infinity).join('') });
    }
  }
  for (const [index, call] of calls.entries()) {
    const name = request.tools.find((offered) => offered.endsWith(`__${call.name}`)) ?? call.name;
    const called = { name, arguments: JSON.stringify(call.args) };
    yield chunk({ tool_calls: [{ index, id: `call_${randomUUID()}`, type: 'function', function: called }] });
  }
  await reply.until;
  yield chunk({}, calls.length > 0 ? 'tool_calls' : 'stop');

  const tokensIn = (counted: string) => Math.ceil(counted.length / 4);
  const input = reply.tokens === undefined ? tokensIn(request.prompt) : 0;
  const output = reply.tokens ?? tokensIn(reasoning + text);
  const usage = { prompt_tokens: input, completion_tokens: output, total_tokens: input + output };
  yield { ...head, choices: [], usage };
}
