import { useRef, useState } from 'preact/hooks';
import type { Output, PageItem } from '../../src/views/pages/wire';
import { useLive } from '../shared/use-live';
import { host } from './host';

const ITEMS_AT_A_TIME = 100;

/**
 * The agent's conversation and the mission's logs, live. The panel sends only the latest items. The earlier ones
 * are kept here, so that nothing goes from under the reader. The first answer reaches back to the item `from`.
 */
export function useOutput(
  agent: string | undefined,
  from: string | undefined,
): { value?: Output; error?: string; showEarlier: () => void } {
  const kept = useRef<Output | undefined>(undefined);
  const [wanted, setWanted] = useState({ agent, count: 0 });

  const ask = async (): Promise<Output> => {
    const known = kept.current?.agent === agent ? kept.current : undefined;
    const items = known?.items ?? [];
    const unsettled = items.findIndex(mayChange);
    let count = ITEMS_AT_A_TIME + (unsettled < 0 ? 0 : items.length - unsettled);
    if (wanted.agent === agent && wanted.count > items.length && known?.hasEarlier) count = wanted.count;
    for (; ; count *= 4) {
      const output = await host.request('output', { entries: count });
      const whole = output.agent === agent ? joined(known, output, from) : output;
      if (whole) return (kept.current = whole);
    }
  };
  return {
    ...useLive({ host, event: 'output', ask }, [agent, wanted]),
    showEarlier: () => setWanted({ agent, count: (kept.current?.items.length ?? 0) + ITEMS_AT_A_TIME }),
  };
}

function mayChange(item: PageItem): boolean {
  return (item.kind === 'call' && item.state === 'running') || (item.kind === 'message' && !!item.waiting);
}

/** Undefined where the latest items do not reach back to those that are wanted. */
function joined(known: Output | undefined, latest: Output, from?: string): Output | undefined {
  const before = known?.items ?? [];
  const byId = new Map(before.map((item) => [item.id, item]));
  // An item that is the same object is not drawn again.
  const items = latest.items.map((item) => {
    const same = byId.get(item.id);
    return same && JSON.stringify(same) === JSON.stringify(item) ? same : item;
  });
  const first = known ? before[0]?.id : from;
  if (!latest.hasEarlier || first === undefined || items.some(({ id }) => id === first)) {
    return { ...latest, items };
  }
  const start = before.findIndex(({ id }) => id === items[0]?.id);
  if (!known || start < 0) return undefined;
  return { ...latest, hasEarlier: known.hasEarlier, items: [...before.slice(0, start), ...items] };
}
