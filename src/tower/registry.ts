import type * as z from 'zod';
import { CodedError } from '../platform/errors';
import type { Operation } from './calls/operation';
import type { Caller, Role } from './model/callers';
import { nearest } from './model/spelling';

/** Each is loaded when first called: a command runs one, and should not wait for the schemas of all. */
const registry = {
  init: async () => (await import('./operations/init')).init,
  plan: async () => (await import('./operations/plan')).plan,
  propose: async () => (await import('./operations/propose')).propose,
  mission: async () => (await import('./operations/mission')).mission,
  attempt: async () => (await import('./operations/attempt')).attempt,
  compare: async () => (await import('./operations/compare')).compare,
  choose: async () => (await import('./operations/choose')).choose,
  status: async () => (await import('./operations/status')).status,
  spawn: async () => (await import('./operations/spawn')).spawn,
  run: async () => (await import('./operations/run')).run,
  roster: async () => (await import('./operations/roster')).roster,
  spending: async () => (await import('./operations/spending')).spending,
  permit: async () => (await import('./operations/permit')).permit,
  adopt: async () => (await import('./operations/adopt')).adopt,
  interrupt: async () => (await import('./operations/interrupt')).interrupt,
  send: async () => (await import('./operations/send')).send,
  inbox: async () => (await import('./operations/inbox')).inbox,
  wait: async () => (await import('./operations/wait')).wait,
  diff: async () => (await import('./operations/diff')).diff,
  commit: async () => (await import('./operations/commit')).commit,
  discard: async () => (await import('./operations/discard')).discard,
  complete: async () => (await import('./operations/complete')).complete,
  finding: async () => (await import('./operations/finding')).finding,
  findings: async () => (await import('./operations/findings')).findings,
  review: async () => (await import('./operations/review')).review,
  check: async () => (await import('./operations/check')).check,
  preflight: async () => (await import('./operations/preflight')).preflight,
  rebase: async () => (await import('./operations/rebase')).rebase,
  merge: async () => (await import('./operations/merge')).merge,
  land: async () => (await import('./operations/land')).land,
  push: async () => (await import('./operations/push')).push,
  sync: async () => (await import('./operations/sync')).sync,
  pr: async () => (await import('./operations/pr')).pr,
  undo: async () => (await import('./operations/undo')).undo,
  teardown: async () => (await import('./operations/teardown')).teardown,
  config: async () => (await import('./operations/config')).config,
  trust: async () => (await import('./operations/trust')).trust,
  doctor: async () => (await import('./operations/doctor')).doctor,
  import: async () => (await import('./operations/import')).importDshTower,
};

export type OperationName = keyof typeof registry;
type Declared<Name extends OperationName> = Awaited<ReturnType<(typeof registry)[Name]>>;
export type InputOf<Name extends OperationName> = z.input<Declared<Name>['input']>;
export type OutputOf<Name extends OperationName> = z.output<Declared<Name>['output']>;

export const OPERATION_NAMES = Object.keys(registry) as OperationName[];

export function loadOperation(name: OperationName): Promise<Operation> {
  return registry[name]();
}

export async function findOperation(name: string): Promise<Operation | undefined> {
  const known = OPERATION_NAMES.find((each) => each === name);
  return known && loadOperation(known);
}

export async function operationsFor(role: Role): Promise<OperationName[]> {
  const operations = await Promise.all(OPERATION_NAMES.map(loadOperation));
  return OPERATION_NAMES.filter((_, index) => operations[index]?.roles.includes(role));
}

/** Accepts `plan` and `tower_plan` alike. */
export async function operationNamed(given: string, { role }: Caller): Promise<OperationName> {
  const bare = given.toLowerCase().replace(/^tower[_-]/, '');
  const name = OPERATION_NAMES.find((known) => known === bare);
  if (name) return name;
  const prefix = bare.length < given.length ? 'tower_' : '';
  throw new CodedError(
    'invalid-argument',
    `There is no operation ${given.slice(0, 100)}. The nearest is ${prefix}${nearest(bare, await operationsFor(role))}.`,
  );
}
