import { randomUUID } from 'node:crypto';
import { CodedError } from '../../platform/errors';
import type { Caller } from '../model/callers';
import type { Context } from '../runtime/context';
import { rolePrompt } from './briefing';
import { commandFor, type Hosting, runtimeFor } from './hosting';
import { describeToolCall } from './transcript';
import type { TurnEnd } from './turns';

/** Runs one turn of a read-only agent in the checkout, and returns its last words. */
export async function runPlanner(
  context: Context,
  hosting: Hosting,
  caller: Caller,
  token: string,
  prompt: string,
): Promise<string> {
  const { config, signal } = context;
  const runtime = config['spawn.runtime'] === 'acp' ? 'acp' : 'dsh';
  let words = '';
  let tokens = 0;
  let finish: (end: TurnEnd) => void = () => undefined;
  const ended = new Promise<TurnEnd>((resolve) => (finish = resolve));
  const cancel = (): void => finish({ type: 'turn-end', outcome: 'aborted' });

  const conversation = await runtimeFor(hosting, runtime).open({
    id: randomUUID(),
    cwd: context.repository.checkout,
    access: 'read',
    instructions: await rolePrompt(context, 'planner'),
    model: config['spawn.workerModel'] || undefined,
    command: commandFor(config, runtime),
    tools: { ...(await hosting.toolsOf(caller)), mcp: { url: hosting.mcpUrl, token } },
    onEvent: (event) => {
      if (event.type === 'text') words += event.text;
      if (event.type === 'turn-end') finish(event);
      if (event.type === 'usage' && (tokens += event.tokens) >= (config['spawn.maxTokens'] ?? Infinity)) {
        finish({ type: 'turn-end', outcome: 'error', error: 'It reached spawn.maxTokens' });
      }
      if (event.type === 'tool-call') {
        words = '';
        context.progress(describeToolCall(event));
      }
    },
  });
  signal.addEventListener('abort', cancel);
  try {
    if (signal.aborted) return '';
    await conversation.prompt(prompt);
    const { outcome, error, needs } = await ended;
    if (outcome !== 'error') return words.trim();
    throw new CodedError(
      'spawn-unavailable',
      `The planner failed: ${error ?? 'no reason given'}. Fix that, then try again.`,
      { needs },
    );
  } finally {
    signal.removeEventListener('abort', cancel);
    await conversation.close();
  }
}
