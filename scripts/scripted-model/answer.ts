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
  const beforeEnd = async () => {
    await until;
    if (ending !== 'dropped') return;
    await sleep(READING_MS);
    throw new Dropped();
  };
  const kinds = (['reasoning', 'text'] as const).filter((kind) => written[kind]);
  // A connection breaks in the middle of a passage. Some agents would keep one that had been closed.
  const broken = ending === 'dropped' && calls.length === 0 ? kinds.at(-1) : undefined;
  return {
    id: randomUUID(),
    model: request.model,
    passages: kinds.map((kind) => ({
      kind,
      pieces: piecesOf(written[kind], pace, kind === broken ? beforeEnd : undefined),
    })),
    calls: calls.map(({ name, args }) => ({
      id: `call_${randomUUID()}`,
      name:
        request.tools.find((offered) => offered.endsWith(`_${name}`) && name.startsWith('tower_')) ?? name,
      json: JSON.stringify(args),
    })),
    beforeEnd,
    isCutOff: ending === 'cut-off',
    tokens: {
      input: reply.tokens === undefined ? tokensIn(request.prompt) : 0,
      output: reply.tokens ?? tokensIn(reasoning + text),
    },
  };
}

async function* piecesOf(
  text: string,
  pace: Reply['pace'],
  after?: () => Promise<void>,
): AsyncGenerator<string> {
  const characters = [...text];
  while (characters.length > 0) {
    if (pace) await sleep(pace.ms);
    yield characters.splice(0, pace?.chars ?? Infinity).join('');
  }
  await after?.();
}
