import { isInSharedFolder } from '../config/committed';
import { asBlocker, type Refusal, refuse } from '../gates/blockers';
import { FactFinder, type Facts } from '../gates/facts';
import { isMetByLanding, judge } from '../gates/judge';
import type { Mission } from '../model/records';
import { assertNoIntent } from '../rules/lifecycle';
import type { Context } from '../runtime/context';
import { afterThose } from './advance';
import { buildCandidate, type Candidate, isBuildable } from './candidate';
import { type Habits, readHabits } from './commit';
import { closeSurvey, refuseUnexpected } from './merge';
import { reconcile } from './reconcile';

export interface LandRequest {
  /** By mission: the commit that the caller was shown, or its first characters. */
  expectedTips?: Readonly<Record<string, string>>;
  message?: string;
}

export interface Built {
  base: string;
  chain: Candidate[];
  /** Those that needed no commit: surveys, and missions whose work the base holds. */
  closed: string[];
  refused: Map<string, Refusal>;
}

interface Selection extends LandRequest {
  /** In order. The first decides the base. */
  ids: readonly string[];
  longest: number;
  /** Those that may only be the first of a chain. */
  alone: ReadonlySet<string>;
}

/** Builds a candidate for one mission after another. The gates that cost nothing come before any command runs. */
export async function buildChain(context: Context, selection: Selection): Promise<Built> {
  const ledger = await context.store.read();
  const all = selection.ids.map((id) => ledger.mission(id));
  const base = ledger.baseOf(all[0] ?? {});
  const missions = all.filter((mission) => ledger.baseOf(mission) === base);
  const finder = new FactFinder(context, ledger, missions);
  const asked = new Map<string, Promise<Facts>>();
  const factsOf = (id: string): Promise<Facts> => {
    const facts = asked.get(id) ?? finder.factsOf(id);
    // Its failure counts only once it is that mission's turn.
    facts.catch(() => undefined);
    asked.set(id, facts);
    return facts;
  };
  if (missions[0]) void factsOf(missions[0].id);
  const habits = await readHabits(context);
  const built: Built = { base, chain: [], closed: [], refused: new Map() };
  for (const [index, mission] of missions.entries()) {
    const { id } = mission;
    if (context.signal.aborted || built.chain.length >= selection.longest) break;
    if (built.chain.length > 0 && selection.alone.has(id)) continue;
    const facts = factsOf(id);
    // Git reads the next mission's worktree while this one is built.
    const next = built.chain.length + 1 < selection.longest && missions[index + 1];
    if (next && !selection.alone.has(next.id)) void factsOf(next.id);
    const result = await buildLink(context, facts, mission, {
      ...selection,
      habits,
      chain: built.chain,
    }).catch((error: unknown) => refuse(asBlocker(error)));
    if (result === 'closed') built.closed.push(id);
    else if (result.ok) built.chain.push(result);
    else built.refused.set(id, result);
    // What became of it changes the facts of the others, and no work is lost by looking again.
    if (built.chain.length === 0) break;
    // The missions after it must pass the gates and checks that it brings.
    if (built.chain.at(-1)?.changes.some(({ path }) => isInSharedFolder(path))) break;
  }
  await Promise.allSettled(asked.values());
  return built;
}

async function buildLink(
  context: Context,
  found: Promise<Facts>,
  mission: Mission,
  { chain, habits, expectedTips, message }: LandRequest & { chain: readonly Candidate[]; habits: Habits },
): Promise<Candidate | Refusal | 'closed'> {
  if (mission.status === 'merged') return 'closed';
  assertNoIntent(mission);
  const facts = afterThose(await found, chain);
  const unexpected = refuseUnexpected(facts, expectedTips?.[mission.id]);
  if (unexpected) return unexpected;
  if (facts.branch && (await reconcile(context, mission, facts.baseTip, facts.branch.tip))) return 'closed';
  const lasting = judge(facts).filter((blocker) => !isMetByLanding(blocker));
  if (lasting.length > 0 || !isBuildable(facts)) return refuse(...lasting);
  if (mission.kind === 'survey') return (await closeSurvey(context, facts)) ?? 'closed';

  const candidate = await buildCandidate(context, facts, {
    onto: chain.at(-1)?.commit ?? facts.baseTip,
    habits,
    message,
  });
  // The missions before it bring all of its work. It needs no blocker: a refusal behind others only makes it wait.
  return candidate.ok && chain.length > 0 && candidate.changes.length === 0 ? refuse() : candidate;
}
