import { randomUUID } from 'node:crypto';
import { CodedError, type Need } from '../../platform/errors';
import type { Conversation, ConversationEvent } from '../runtime';
import type { DshRuntime } from './dsh-runtime';
import { workFolder } from './home';

/** Rejects, with the fix, unless DSH starts and has a key. It sends nothing to the model. */
export function checkDsh(dsh: DshRuntime): Promise<void> {
  return inThrowaway(dsh, () => Promise.resolve());
}

/** Sends the model one short request, and rejects unless it starts to answer. */
export function testConnection(dsh: DshRuntime, signal: AbortSignal): Promise<void> {
  let settle: (problem?: { error?: string; needs?: Need }) => void;
  const outcome = new Promise<Parameters<typeof settle>[0]>((resolve) => (settle = resolve));
  const onEvent = (event: ConversationEvent): void => {
    // The first word proves the connection, and the rest would only cost tokens.
    if (event.type === 'reasoning' || event.type === 'text') settle();
    if (event.type === 'turn-end') settle(event);
  };
  signal.addEventListener('abort', () => settle({ error: 'The test was cancelled.' }));
  const ask = async (conversation: Conversation): Promise<void> => {
    signal.throwIfAborted();
    await conversation.prompt('Answer with the one word "ready".');
    const problem = await outcome;
    if (!problem) return;
    const { error = 'The model gave no answer. Try again.', needs } = problem;
    throw new CodedError('spawn-unavailable', error, { needs });
  };
  return inThrowaway(dsh, ask, onEvent);
}

async function inThrowaway(
  dsh: DshRuntime,
  use: (conversation: Conversation) => Promise<void>,
  onEvent: (event: ConversationEvent) => void = () => undefined,
): Promise<void> {
  const cwd = workFolder((await dsh.describe()).home);
  const conversation = await dsh.open({ id: `tower-trial-${randomUUID()}`, cwd, access: 'none', onEvent });
  try {
    await use(conversation);
  } finally {
    await conversation.close();
    if ((await dsh.catalog()).canDelete) await dsh.delete(conversation.id, cwd);
  }
}
