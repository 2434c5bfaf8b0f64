import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ModelRequest } from './request';
import type { Reply } from './script';

/** A client forgets what it has not yet read when its connection breaks. */
const READING_MS = 100;

export class Dropped extends Error {}

/** A reply made ready for a wire format to send. */
export interface Answer {
  id: string;
  model: string;
  /** The reasoning, then the text, each left out where it is empty. */
  passages: { kind: 'reasoning' | 'text'; pieces: AsyncIterable<string> }[];
  calls: { id: string; name: string; json: string }[];
  /** The stream ends only after this. It rejects with `Dropped` where the stream is to have no end. */
  beforeEnd: () => Promise<void>;
  isCutOff: boolean;
  tokens: { input: number; output: number };
}

export function answerOf(reply: Reply, request: ModelRequest): Answer {
  const { reasoning = '', text = '', calls = [], pace, until, ending } = reply;
  const tokensIn = (counted: string) => Math.ceil(counted.length / 4);
  const written = { reasoning, text };
  return {
    id: randomUUID(),
    model: request.model,
    passages: (['reasoning', 'text'] as const)
      .filter((kind) => written[kind])
      .map((kind) => ({ kind, pieces: piecesOf(written[kind], pace) })),
    calls: calls.map(({ name, args }) => ({
      id: `call_${randomUUID()}`,
      name:
        request.tools.find((offered) => offered.endsWith(`_${name}`) && name.startsWith('tower_')) ?? name,
      json: JSON.stringify(args),
    })),
    beforeEnd: async () => {
      await until;
      if (ending !== 'dropped') return;
      await sleep(READING_MS);
      throw new Dropped();
    },
    isCutOff: ending === 'cut-off',
    tokens: {
      input: reply.tokens === undefined ? tokensIn(request.prompt) : 0,
      output: reply.tokens ?? tokensIn(reasoning + text),
    },
  };
}

async function* piecesOf(text: string, pace: Reply['pace']): AsyncGenerator<string> {
  const characters = [...text];
  while (characters.length > 0) {
    if (pace) await sleep(pace.ms);
    yield characters.splice(0, pace?.chars ?? Infinity).join('');
  }
}
