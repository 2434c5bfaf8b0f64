import { firstFew, phrase, type Phrase } from '../../platform/phrase';
import { isOpen } from '../rules/lifecycle';
import type { MissionView } from './results';

/** A few words for a row. Undefined for a mission that is no attempt. */
export function standingAmongAttempts(mission: MissionView): Phrase | undefined {
  const { rivals = [], chosen } = mission;
  if (chosen === undefined) return undefined;
  if (chosen) return phrase('chosen');
  return isOpen(mission) && rivals.length > 0
    ? phrase('against {0}', firstFew(rivals))
    : phrase('not chosen');
}
