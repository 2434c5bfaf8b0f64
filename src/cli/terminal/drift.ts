import { render } from '../../platform/phrase';
import { describeDrift } from '../../tower/queries/drift-wording';
import type { Drift } from '../../tower/queries/upstreams';
import type { Screen } from './screen';

/** The command that brings a base up to date. */
export function syncCommand(screen: Screen, { base }: Drift, repositoryBase?: string | null): string {
  return screen.command('sync', ...(base === repositoryBase ? [] : ['--base', base]));
}

export function showDrift(screen: Screen, drift: Drift, repositoryBase?: string | null): void {
  const sentence = `${render(describeDrift(drift))}, as last fetched.`;
  if (drift.behind === 0) screen.next(sentence);
  else screen.warn(`${sentence} Catch up: ${syncCommand(screen, drift, repositoryBase)}`);
}
