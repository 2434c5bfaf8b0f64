import { isOpen, nextToStart } from '../rules/lifecycle';
import type { Blocker } from './blockers';
import type { Facts } from './facts';
import type { Objection, Stage } from './gate';
import { CHECKOUT_GATES } from './table/checkout';
import { BLOCKERS, type GateCode, GATES } from './table/index';

/** Every gate that guards this stage and fails. */
export function judge(facts: Facts, stage: Stage = 'merge'): Blocker[] {
  const gates = GATES.filter(
    ([, { guards, applies }]) => guards.includes(stage) && (applies?.(facts.mission, facts.config) ?? true),
  );
  const blockers = gates.flatMap(([code, gate]) => blockersFrom(code, gate.judge(facts, stage)));
  if (isOpen(facts.mission)) return blockers;
  // A closed mission refuses every call that a gate would advise.
  return blockers.map((blocker) => ({ ...blocker, remedy: [nextToStart(facts.mission)] }));
}

/** For a move of the base that is not the merge of a mission. */
export function judgeCheckout(facts: Pick<Facts, 'base' | 'checkout' | 'config'>): Blocker[] {
  return Object.entries(CHECKOUT_GATES).flatMap(([code, gate]) =>
    blockersFrom(code as GateCode, gate.judge(facts)),
  );
}

/** Landing builds on the base and checks before it merges, so some blockers do not stop it from starting. */
export function isMetByLanding({ code }: Blocker): boolean {
  return BLOCKERS[code].landing !== undefined;
}

function blockersFrom(code: GateCode, objection: Objection | false | undefined): Blocker[] {
  if (!objection) return [];
  const { files, ...rest } = objection;
  return [{ code, ...rest, ...(files?.length ? { files } : {}) }];
}
