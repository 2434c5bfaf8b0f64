import { l10n } from 'vscode';
import type { Overview } from '../../tower/queries/overview';
import { describeDrift } from '../../tower/queries/upstreams';
import { oneLine } from '../ui/plain-text';
import { translated } from '../ui/remedies';
import type { Row } from './row';

/** A row for each base that differs from its upstream. An empty tree keeps its welcome text. */
export function driftRows({ drift, missions }: Overview, checkout: string): Row[] {
  return (missions.length > 0 ? drift : []).map((each) => {
    const label = oneLine(translated(describeDrift(each)));
    return {
      checkout,
      base: each.base,
      key: `drift ${each.base}`,
      label,
      tooltip: [label, l10n.t('As last fetched. Sync fetches, and fast-forwards the base.')],
      icon: each.behind === 0 ? 'arrow-up' : each.ahead === 0 ? 'arrow-down' : 'arrow-swap',
      buttons: ['sync'],
    };
  });
}
