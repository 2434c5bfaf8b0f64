import { type Need, toCodedError } from '../../platform/errors';
import { TRY_AGAIN } from '../model/steps';
import type { Objection } from './gate';
import type { BlockerCode } from './table/index';

/** A reason to refuse, before it is worded for its reader. */
export interface Blocker extends Objection {
  code: BlockerCode;
  needs?: Need;
}

export interface Refusal {
  ok: false;
  blockers: Blocker[];
}

export function refuse(...blockers: Blocker[]): Refusal {
  return { ok: false, blockers };
}

export function asBlocker(error: unknown): Blocker {
  const { code, detail, steps, needs } = toCodedError(error);
  return {
    code: 'operation-failed',
    detail: `${code}: ${detail}`,
    remedy: steps.length > 0 ? [...steps] : [TRY_AGAIN],
    ...(needs && { needs }),
  };
}
