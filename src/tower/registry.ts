import type * as z from 'zod';
import { CodedError } from '../platform/errors';
import type { Operation } from './operation';
import { adopt } from './operations/adopt';
import { check } from './operations/check';
import { commit } from './operations/commit';
import { complete } from './operations/complete';
import { diff } from './operations/diff';
import { discard } from './operations/discard';
import { doctor } from './operations/doctor';
import { finding } from './operations/finding';
import { findings } from './operations/findings';
import { inbox } from './operations/inbox';
import { init } from './operations/init';
import { interrupt } from './operations/interrupt';
import { land } from './operations/land';
import { merge } from './operations/merge';
import { mission } from './operations/mission';
import { plan } from './operations/plan';
import { preflight } from './operations/preflight';
import { propose } from './operations/propose';
import { push } from './operations/push';
import { rebase } from './operations/rebase';
import { review } from './operations/review';
import { roster } from './operations/roster';
import { run } from './operations/run';
import { send } from './operations/send';
import { spawn } from './operations/spawn';
import { status } from './operations/status';
import { teardown } from './operations/teardown';
import { undo } from './operations/undo';
import { wait } from './operations/wait';
import { nearest } from './parameters';

const registry = {
  init,
  plan,
  propose,
  mission,
  status,
  spawn,
  run,
  roster,
  adopt,
  interrupt,
  send,
  inbox,
  wait,
  diff,
  commit,
  discard,
  complete,
  finding,
  findings,
  review,
  check,
  preflight,
  rebase,
  merge,
  land,
  push,
  undo,
  teardown,
  doctor,
};

type Registry = typeof registry;
export type OperationName = keyof Registry;
export type InputOf<Name extends OperationName> = z.input<Registry[Name]['input']>;
export type OutputOf<Name extends OperationName> = Awaited<
  ReturnType<ReturnType<Registry[Name]['prepare']>['run']>
>;

export const OPERATIONS: Readonly<Record<OperationName, Operation>> = registry;
export const OPERATION_NAMES = Object.keys(registry) as OperationName[];

/** Accepts `plan` and `tower_plan` alike. */
export function operationNamed(given: string): OperationName {
  const bare = given.toLowerCase().replace(/^tower[_-]/, '');
  const name = OPERATION_NAMES.find((known) => known === bare);
  if (name) return name;
  throw new CodedError(
    'invalid-argument',
    `There is no operation ${given.slice(0, 100)}. The nearest is tower_${nearest(bare, OPERATION_NAMES)}.`,
  );
}
