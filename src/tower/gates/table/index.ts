import type { BlockerTraits, Gate } from '../gate';
import { CHECKOUT_GATES } from './checkout';
import { CHOICE_GATES } from './choice';
import { CLEARANCE_GATES } from './clearance';
import { FAILURES } from './failures';
import { PULL_REQUEST_GATES } from './pull-request';
import { WORK_GATES } from './work';

const gates = {
  ...WORK_GATES,
  ...CHECKOUT_GATES,
  ...CLEARANCE_GATES,
  ...CHOICE_GATES,
  ...PULL_REQUEST_GATES,
};

export type GateCode = keyof typeof gates;
export type BlockerCode = GateCode | keyof typeof FAILURES;

/** Every gate, in the order in which blockers are listed. */
export const GATES = Object.entries(gates) as [GateCode, Gate][];

/** Every reason for which Tower refuses. Programs match on these codes, so none may go. */
export const BLOCKERS: Record<BlockerCode, BlockerTraits> = { ...gates, ...FAILURES };
