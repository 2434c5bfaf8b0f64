import type { Text } from '../../platform/phrase';
import type { Config } from '../config/schema';
import type { Change } from '../git/changes';
import { requireBase, type Tip } from '../git/history';
import { operationUnderWay, pathsOf, readStatus } from '../git/status';
import type { Mission, Review } from '../model/records';
import { workerNameOf } from '../rules/lifecycle';
import type { Context } from '../runtime/context';
import { isRunning, type Ledger } from '../store/ledger';
import { readReceipt } from '../store/receipts';
import { gitDirOf, gitIn, isPresent } from '../worktrees/location';
import { type CheckoutFacts, checkoutFacts, type CheckoutState, readCheckout } from './checkout-facts';

export interface RecordFacts {
  mission: Mission;
  reviews: readonly Review[];
  openDeps: readonly string[];
  runningAgents: readonly string[];
  /** The name under which a person does the work. Undefined where an agent that Tower runs does it. */
  manualWorker?: string;
}

export interface GitFacts {
  base: string;
  baseTip: string;
  checkout: CheckoutFacts;
  branch?: { tip: string; tree: string; mergeBase: string; changedFiles: readonly string[] };
  worktree?: { branch?: string; underWay?: string; uncommitted: readonly string[] };
  /** The receipt for the tip's tree and the configured commands. */
  checks?: { passed: boolean; summary: Text };
}

export type Facts = RecordFacts & GitFacts & { config: Config };

/** What several missions can be judged against after one look at git. */
export interface SharedFacts {
  tips: Promise<Map<string, Tip>>;
  checkout: Promise<CheckoutState>;
}

export function readSharedFacts(context: Context, base: string, missions: readonly Mission[]): SharedFacts {
  const tips = context.history.tips([base, ...missions.flatMap(({ worktree }) => worktree?.branch ?? [])]);
  const checkout = readCheckout(context, base);
  // Whoever awaits these sees their failure; nobody may, when there is no mission to judge.
  void Promise.allSettled([tips, checkout]);
  return { tips, checkout };
}

export function recordFacts(ledger: Ledger, id: string): RecordFacts {
  const { mission, roster, reviews } = ledger.record(id);
  const runningAgents = roster.filter(isRunning).map(({ name }) => name);
  const worker = ledger.agentFor(id, 'worker');
  const manualWorker = (worker?.runtime ?? 'manual') === 'manual' ? workerNameOf(mission) : undefined;
  return { mission, reviews, runningAgents, manualWorker, openDeps: ledger.openDepsOf(mission) };
}

/** Asks git once for all that the gates judge. Any git error is thrown, so none can read as a pass. */
export async function gatherFacts(
  context: Context,
  ledger: Ledger,
  id: string,
  shared?: SharedFacts,
): Promise<Facts> {
  const records = recordFacts(ledger, id);
  const { base } = ledger;
  const { tips, checkout } = shared ?? readSharedFacts(context, base, [records.mission]);
  const [worktree, checkoutState, { changes, ...commits }] = await Promise.all([
    worktreeFacts(context, records.mission),
    checkout,
    tips.then((found) => commitFacts(context, found, base, records.mission)),
  ]);
  const inCheckout = await checkoutFacts(checkoutState, base, changes);
  return { ...records, ...commits, base, worktree, checkout: inCheckout, config: context.config };
}

async function worktreeFacts(context: Context, { worktree }: Mission): Promise<GitFacts['worktree']> {
  if (!worktree || !(await isPresent(context, worktree))) return undefined;
  const [{ branch, entries }, underWay] = await Promise.all([
    readStatus(gitIn(context, worktree)),
    operationUnderWay(gitDirOf(context, worktree)),
  ]);
  return { branch, underWay, uncommitted: pathsOf(entries) };
}

async function commitFacts(
  context: Context,
  tips: ReadonlyMap<string, Tip>,
  base: string,
  { worktree }: Mission,
): Promise<Pick<GitFacts, 'baseTip' | 'branch' | 'checks'> & { changes: Change[] }> {
  const { history } = context;
  const baseTip = requireBase(tips, base).commit;
  const tip = worktree ? tips.get(worktree.branch) : undefined;
  if (!tip) return { baseTip, changes: [] };
  const [mergeBase, againstBase, checks] = await Promise.all([
    history.mergeBase(baseTip, tip.commit),
    history.changes(baseTip, tip.commit),
    readReceipt(context, tip.tree),
  ]);
  const changedFiles = pathsOf(await history.changes(mergeBase, tip.commit));
  const own = new Set(changedFiles);
  const branch = { tip: tip.commit, tree: tip.tree, mergeBase, changedFiles };
  return { baseTip, branch, checks, changes: againstBase.filter(({ path }) => own.has(path)) };
}
