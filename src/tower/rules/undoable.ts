import { CodedError } from '../../platform/errors';
import { step } from '../../platform/remedy';
import type { Config } from '../config/schema';
import type { Mission } from '../model/records';
import { isOpen } from './lifecycle';

/** Undo refuses by this rule, and the editor offers Undo by it. */
export function whyNotUndoable(mission: Mission, config: Pick<Config, 'merge.via'>): CodedError | undefined {
  const { id, status, undoneBy, landed } = mission;
  if (isOpen(mission)) {
    return new CodedError(
      'invalid-transition',
      `${id} is ${status}. Only a merged or abandoned mission can be undone.`,
    );
  }
  if (undoneBy) {
    return new CodedError('invalid-transition', `${id} was undone already. Its work is in ${undoneBy}.`);
  }
  // A revert that only this clone has would keep the base from ever being synced again.
  if (landed && config['merge.via'] !== 'local') {
    return new CodedError(
      'invalid-transition',
      `The base changes only through pull requests, so Tower does not revert ${id} here.`,
      { steps: [step('Revert it on the forge, or plan a mission that does so.')] },
    );
  }
  return undefined;
}
