import { randomUUID } from 'node:crypto';
import { Readable } from 'node:stream';
import type { Context } from '../dsh';
import { service } from '../services';
import { userMessage } from '../shapes';
import { Feed } from './feed';
import type { Storage } from './storage';

/** No adapter serves this provider, so the turn cannot reach a real model even if the listener is passed over. */
const NO_MODEL = { provider: 'tower-trial', model: 'none' };

const ANSWER = [
  { type: 'block-start', index: 0, blockType: 'text' },
  { type: 'text-delta', index: 0, text: 'Ready.' },
  { type: 'block-end', index: 0, block: { type: 'text', text: 'Ready.' } },
  { type: 'finish', reason: { kind: 'stop' } },
];

/** Takes an ordinary conversation through one turn, with every loaded plugin. It needs no key and costs nothing. */
export async function runTrialTurn(context: Context, storage: Storage): Promise<void> {
  const [id, cwd] = [`tower-trial-${randomUUID()}`, process.cwd()];
  context.on('llm/stream', ({ sessionId }, next) => (sessionId === id ? Readable.from(ANSWER) : next()), {
    prepend: true,
  });
  const feed = new Feed(() => undefined);
  const handle = await service(context, 'agents').create({
    sessionId: id,
    meta: { cwd },
    agentOptions: NO_MODEL,
    setup: (agentContext) => feed.listen(agentContext),
  });
  try {
    handle.agent.followup(userMessage('Are you ready?'));
    await handle.agent.whenIdle();
    await service(context, 'sessions').flush(handle.agent.session);
  } finally {
    await handle.dispose();
    if (await storage.canDelete()) await storage.delete(id, cwd);
  }
  const { outcome, error = 'It was cancelled.' } = feed.takeTurnEnd();
  if (outcome !== 'completed') throw new Error(error);
}
