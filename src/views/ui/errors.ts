import { CodedError, type ErrorCode, messageOf, needOf } from '../../platform/errors';
import type { CommandName } from '../contributions/commands';
import { tell } from './notifications';
import { offerSetUp } from './offer-set-up';
import { commandsForActions } from './remedies';
import type { Target } from './target';

const WAYS_OUT: Partial<Record<ErrorCode, CommandName[]>> = {
  'state-locked': ['repair'],
  'workspace-busy': ['repair'],
  'state-corrupt': ['recover'],
  'state-unsupported': ['recover'],
  'config-invalid': ['openConfig', 'openSettings'],
  'worker-limit': ['openSettings'],
  'forge-sign-in': ['signIn'],
  'git-failed': ['doctor', 'showLog'],
  'git-timeout': ['doctor', 'showLog'],
  'tool-internal': ['doctor', 'showLog'],
};

/** The buttons for an error: its own actions, or else what usually helps with its code. */
export function waysOutOf(error: unknown, missionId?: string): CommandName[] {
  if (!(error instanceof CodedError)) return ['showLog'];
  const own = commandsForActions(error.actions, missionId);
  const usual = WAYS_OUT[error.code] ?? [];
  return own.every((name) => usual.includes(name)) ? usual : own;
}

export function showError(error: unknown, target: Target): void {
  if (needOf(error)) offerSetUp(messageOf(error));
  else tell('error', messageOf(error), waysOutOf(error, target.missionId), target);
}
