import type { Config } from '../config/schema';
import type { Change } from '../git/changes';
import type { Fork } from '../git/fork';
import { requireBase, type Tip } from '../git/history';
import { type OpenMerge, readOpenMerge } from '../git/open-merge';
import { operationUnderWay, pathsOf, readStatus } from '../git/status';
import { upstreamOf } from '../git/upstream';
import type { Agent, Mission, Review } from '../model/records';
import { reachable } from '../rules/dependencies';
import { goesByPullRequest, isOpen, workerNameOf } from '../rules/lifecycle';
import { type PathTest, scopeTest } from '../rules/scope';
import { intersect } from '../rules/sets';
import type { Context } from '../runtime/context';
import { landedSiblingOf, rivalsOf } from '../store/attempts';
import { isRunning, type Ledger, stateOf } from '../store/ledger';
import { readReceipt, readVerdict, type Verdict } from '../store/receipts';
import { gitDirOf, gitIn, isPresent } from '../worktrees/location';
import { forkOf } from '../worktrees/start';
import { type CheckoutFacts, checkoutFacts, type CheckoutState, readCheckout } from './checkout-facts';
import { type UndoneWork, undoneOnBranch } from './undone-work';

export interface RecordFacts {
  mission: Mission;
  base: string;
  reviews: readonly Review[];
  /** The open missions whose work it needs. */
  openDeps: readonly string[];
  abandonedDeps: readonly string[];
  /** The other attempts at its work that are open, and the one that has landed. */
  rivals: readonly string[];
  landedSibling?: string;
  runningAgents: readonly string[];
  /** The name under which a person does the work. Undefined where an agent that Tower runs does it. */
  manualWorker?: string;
  worker?: Pick<Agent, 'name' | 'state' | 'attention'>;
}

interface Branch {
  tip: string;
  tree: string;
  fork: Fork;
  changedFiles: readonly string[];
  /** What its merges of the base have dropped of the base's work. */
  undone: readonly UndoneWork[];
}

export interface GitFacts {
  /** For a mission that the forge merges, this is the remote's base as it was last fetched. */
  baseTip: string;
  checkout: CheckoutFacts;
  branch?: Branch;
  worktree?: { branch?: string; underWay?: string; uncommitted: readonly string[]; merge?: OpenMerge };
  /** The open missions that an overlap put before it, and that have changed one of its files. */
  overlapping: readonly string[];
  /** What the receipts say of the tip's tree. */
  checks?: Verdict & { failsOnBase?: boolean };
}

export type Facts = RecordFacts & GitFacts & { config: Config };

/** One look at git, from which any number of missions can be judged. Each question is asked once. */
export class FactFinder {
  private readonly tips: Promise<Map<string, Tip>>;
  private readonly checkouts = new Map<string, Promise<CheckoutState>>();
  private readonly remoteTips = new Map<string, Promise<Tip | undefined>>();
  private readonly worktrees = new Map<string, Promise<GitFacts['worktree']>>();
  private readonly branches = new Map<string, Promise<Branch | undefined>>();
  private readonly contested = new Map<string, Promise<Set<string>>>();
  private readonly isShared: PathTest;

  constructor(
    private readonly context: Context,
    private readonly ledger: Ledger,
    missions: readonly Mission[],
  ) {
    this.isShared = scopeTest(context.config['scope.shared']);
    const concerned = new Set(missions.flatMap((mission) => [mission, ...orderedBefore(ledger, mission)]));
    this.tips = context.history.tips(ledger.branchesOf([...concerned]));
    // Whoever awaits this sees its failure; nobody may, when there is no mission to judge.
    this.tips.catch(() => undefined);
  }

  /** All that the gates judge. Any git error is thrown, so none can read as a pass. */
  async factsOf(id: string): Promise<Facts> {
    const records = recordFacts(this.ledger, id);
    const { mission, base } = records;
    const [worktree, checkoutState, { changes, ...commits }, overlapping] = await Promise.all([
      this.worktreeOf(mission),
      this.checkoutOf(base),
      this.commitFacts(mission),
      this.overlapping(mission),
    ]);
    const checkout = await checkoutFacts(checkoutState, changes);
    return { ...records, ...commits, worktree, checkout, overlapping, config: this.context.config };
  }

  checkoutOf(base: string): Promise<CheckoutState> {
    return once(this.checkouts, base, () => readCheckout(this.context, base));
  }

  private async baseTipOf(mission: Mission): Promise<Tip> {
    const { git, config } = this.context;
    const base = this.ledger.baseOf(mission);
    const local = requireBase(await this.tips, base);
    if (!goesByPullRequest(mission, config)) return local;
    return (await once(this.remoteTips, base, async () => (await upstreamOf(git, base))?.tip)) ?? local;
  }

  private worktreeOf(mission: Mission): Promise<GitFacts['worktree']> {
    return once(this.worktrees, mission.id, () => worktreeFacts(this.context, mission));
  }

  private branchOf(mission: Mission): Promise<Branch | undefined> {
    return once(this.branches, mission.id, () => this.readBranch(mission));
  }

  private async readBranch(mission: Mission): Promise<Branch | undefined> {
    const tips = await this.tips;
    const base = this.ledger.baseOf(mission);
    const baseTip = (await this.baseTipOf(mission)).commit;
    const { worktree } = mission;
    const found = worktree && tips.get(worktree.branch);
    if (!found) return undefined;
    const { commit: tip, tree } = found;
    const fork = await forkOf(this.context, base, worktree, { baseTip, tip });
    const [changes, undone] = await Promise.all([
      this.context.history.changes(fork.commit, tip),
      undoneOnBranch(this.context, fork.commit, tip),
    ]);
    const changedFiles = pathsOf(changes);
    return {
      tip,
      tree,
      fork,
      changedFiles,
      undone: undone.filter(({ path }) => changedFiles.includes(path)),
    };
  }

  private async commitFacts(
    mission: Mission,
  ): Promise<Pick<GitFacts, 'baseTip' | 'branch' | 'checks'> & { changes: Change[] }> {
    const tips = await this.tips;
    const base = await this.baseTipOf(mission);
    const tip = mission.worktree && tips.get(mission.worktree.branch);
    if (!tip) return { baseTip: base.commit, changes: [] };
    const [branch, againstBase, checks] = await Promise.all([
      this.branchOf(mission),
      this.context.history.changes(base.commit, tip.commit),
      checkFacts(this.context, checkedTree(mission, tip), base.tree),
    ]);
    const own = new Set(branch?.changedFiles);
    return { baseTip: base.commit, branch, checks, changes: againstBase.filter(({ path }) => own.has(path)) };
  }

  private async overlapping(mission: Mission): Promise<string[]> {
    const earlier = orderedBefore(this.ledger, mission);
    if (earlier.length === 0) return [];
    const own = await this.contestedBy(mission);
    const found: string[] = [];
    for (const other of own.size > 0 ? earlier : []) {
      if (intersect(own, await this.contestedBy(other))) found.push(other.id);
    }
    return found;
  }

  /** The files that a mission has changed, less those that every mission may. */
  private contestedBy(mission: Mission): Promise<Set<string>> {
    return once(this.contested, mission.id, async () => {
      const [branch, worktree] = await Promise.all([this.branchOf(mission), this.worktreeOf(mission)]);
      const changed = branch ? [...branch.changedFiles, ...(worktree?.uncommitted ?? [])] : [];
      return new Set(changed.filter((path) => !this.isShared(path)));
    });
  }
}

function once<T>(answers: Map<string, Promise<T>>, key: string, ask: () => Promise<T>): Promise<T> {
  const answer = answers.get(key) ?? ask();
  answers.set(key, answer);
  return answer;
}

export function gatherFacts(context: Context, ledger: Ledger, id: string): Promise<Facts> {
  return new FactFinder(context, ledger, [ledger.mission(id)]).factsOf(id);
}

export function recordFacts(ledger: Ledger, id: string): RecordFacts {
  const { mission, roster, reviews } = ledger.record(id);
  const worker = ledger.agentFor(id, 'worker');
  return {
    mission,
    base: ledger.baseOf(mission),
    reviews,
    runningAgents: roster.filter(isRunning).map(({ name }) => name),
    manualWorker: (worker?.runtime ?? 'manual') === 'manual' ? workerNameOf(mission) : undefined,
    worker: worker && { name: worker.name, state: stateOf(worker), attention: worker.attention },
    rivals: rivalsOf(ledger, mission).map((rival) => rival.id),
    landedSibling: landedSiblingOf(ledger, mission)?.id,
    openDeps: ledger.neededDepsOf(mission),
    abandonedDeps: mission.status === 'planned' ? ledger.abandonedDepsOf(mission) : [],
  };
}

/** A plan leaves out an order that others imply, so the missions before those count too. */
function orderedBefore(ledger: Ledger, mission: Mission): Mission[] {
  if (!mission.worktree || mission.orderDeps.length === 0) return [];
  const known = new Map(ledger.state.missions.map((each) => [each.id, each]));
  return [...reachable(mission.id, (id) => (known.get(id) ?? ledger.findMission(id))?.deps ?? [])]
    .flatMap((id) => known.get(id) ?? [])
    .filter((other) => isOpen(other) && other.worktree && ledger.baseOf(other) === ledger.baseOf(mission));
}

export async function worktreeFacts(context: Context, { worktree }: Mission): Promise<GitFacts['worktree']> {
  if (!worktree || !(await isPresent(context, worktree))) return undefined;
  const [git, gitDir] = [gitIn(context, worktree), gitDirOf(context, worktree)];
  const [status, underWay] = await Promise.all([readStatus(git), operationUnderWay(gitDir)]);
  const merge = underWay === 'merge' ? await readOpenMerge({ ...context, git }, gitDir, status) : undefined;
  return { branch: status.branch, underWay, uncommitted: pathsOf(merge?.own ?? status.entries), merge };
}

/** A pull request's checks ran on the remote's base with the branch in it, and not on the branch alone. */
function checkedTree({ pullRequest }: Mission, { commit, tree }: Tip): string {
  return pullRequest?.cleared.tip === commit ? pullRequest.cleared.tree : tree;
}

async function checkFacts(context: Context, tree: string, baseTree: string): Promise<GitFacts['checks']> {
  const verdict = await readVerdict(context, tree);
  if (verdict?.command === undefined) return verdict;
  return {
    ...verdict,
    failsOnBase: (await readReceipt(context, baseTree, verdict.command))?.passed === false,
  };
}
