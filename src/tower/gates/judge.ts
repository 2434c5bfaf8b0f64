import type { Blocker } from './blockers';
import type { Facts, GitFacts } from './facts';
import type { Objection, Stage } from './gate';
import { CHECKOUT_GATES } from './table/checkout';
import { BLOCKERS, type GateCode, GATES } from './table/index';

/** Every gate that guards this stage and fails. */
export function judge(facts: Facts, stage: Stage = 'merge'): Blocker[] {
  const gates = GATES.filter(
    ([, { guards, applies }]) => guards.includes(stage) && (applies?.(facts.mission, facts.config) ?? true),
  );
  return gates.flatMap(([code, gate]) => blockersFrom(code, gate.judge(facts, stage)));
}

/** For a write to the user's checkout that is not the merge of one mission. */
export function judgeCheckout(facts: Pick<GitFacts, 'base' | 'checkout'>): Blocker[] {
  return Object.entries(CHECKOUT_GATES).flatMap(([code, gate]) =>
    blockersFrom(code as GateCode, gate.judge(facts)),
  );
}

/** Landing rebases and checks before it merges, so some blockers do not stop it from starting. */
export function isMetByLanding({ code }: Blocker): boolean {
  return BLOCKERS[code].landing !== undefined;
}

function blockersFrom(code: GateCode, objection: Objection | false | undefined): Blocker[] {
  if (!objection) return [];
  const { files, ...rest } = objection;
  return [{ code, ...rest, ...(files?.length ? { files } : {}) }];
}
