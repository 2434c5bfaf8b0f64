import type { Exchange } from './calls';
import type { TranscriptEntry } from './entries';
import { operationOf } from './tool-input';

/** An entry in its place. For a call or a result, `exchange` has both. */
export interface Paired {
  entry: TranscriptEntry;
  exchange?: Exchange;
}

/** Takes each result out of the order of arrival, and puts it with its call. */
export function pair(entries: readonly TranscriptEntry[], isAtWork: boolean): Paired[] {
  const paired: Paired[] = [];
  let open: Exchange[] = [];
  const close = (isOver: (exchange: Exchange) => boolean): void => {
    for (const exchange of open) exchange.isOver = isOver(exchange);
    open = open.filter((exchange) => !exchange.isOver);
  };
  for (const entry of entries) {
    if (entry.kind === 'tool-call') {
      const restated = open.find(({ call }) => call && isRestatedBy(call, entry));
      const exchange = Object.assign(restated ?? {}, { call: entry });
      if (restated) continue;
      open.push(exchange);
      paired.push({ entry, exchange });
    } else if (entry.kind === 'tool-result') {
      const exchange = answeredBy(open, entry);
      if (exchange) exchange.result = entry;
      else paired.push({ entry, exchange: { result: entry } });
      open = open.filter((each) => each !== exchange);
    } else {
      // Without ids, one call that never ended would shift every later result. A model speaks once all have ended.
      if (entry.kind !== 'notice') close(({ call }) => entry.kind === 'prompt' || call?.callId === undefined);
      paired.push({ entry });
    }
  }
  close(() => !isAtWork);
  return paired;
}

function isRestatedBy(call: TranscriptEntry, later: TranscriptEntry): boolean {
  if (later.callId !== undefined) return call.callId === later.callId;
  return call.tool === later.tool && call.text === '{}' && later.text !== '{}';
}

/** Without ids, results are taken to come in the order of their calls. Tower's own can be told from the others. */
function answeredBy(open: readonly Exchange[], { callId, text }: TranscriptEntry): Exchange | undefined {
  const candidates = open.filter(({ call }) => call?.callId === callId);
  const isTowers = /^(\{"ok":|\[tower:)/.test(text);
  return candidates.find(({ call }) => Boolean(operationOf(call?.tool ?? '')) === isTowers) ?? candidates[0];
}
