import { commandFor, type Offer } from '../ui/notifications';
import type { Target } from '../ui/target';
import type { Row } from './row';

/** Rows that each run a command, so that a remedy is in sight and one click or key away. */
export function commandRows(offers: readonly Offer[], target: Target): Row[] {
  return offers.map((offer) => {
    const onClick = commandFor(offer, target);
    return { key: offer, label: onClick.title, icon: 'arrow-right', color: 'textLink.foreground', onClick };
  });
}
