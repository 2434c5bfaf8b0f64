import { CodedError, type ErrorCode, messageOf } from '../../platform/errors';
import { ImportNeeded } from '../../tower/model/dsh-tower';
import type { CommandName } from '../contributions/commands';
import { tell } from './notifications';
import { offerSetUp } from './offer-set-up';
import type { Target } from './target';

const WAYS_OUT: Partial<Record<ErrorCode, CommandName[]>> = {
  'state-locked': ['repair'],
  'workspace-busy': ['repair'],
  'state-corrupt': ['recover'],
  'state-unsupported': ['recover'],
  'config-invalid': ['openConfig', 'openSettings'],
  'worker-limit': ['openSettings'],
  'git-failed': ['doctor', 'showLog'],
  'git-timeout': ['doctor', 'showLog'],
  'tool-internal': ['doctor', 'showLog'],
};

export function waysOutOf(error: unknown): CommandName[] {
  if (error instanceof ImportNeeded) return ['import'];
  return error instanceof CodedError ? (WAYS_OUT[error.code] ?? []) : ['showLog'];
}

export function showError(error: unknown, target: Target): void {
  if (!offerSetUp(messageOf(error))) tell('error', messageOf(error), waysOutOf(error), target);
}
