import { realpath } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { exists, unlessMissing } from '../../platform/files';
import { freePort } from '../../platform/ports';
import { checkTree } from '../checks/checks';
import { runCommands } from '../checks/commands';
import { outdatesSetup } from '../checks/setup';
import { type Facts, gatherFacts, readSharedFacts, recordFacts } from '../gates/facts';
import { isMetByLanding, judge } from '../gates/judge';
import { leftItsScope } from '../gates/objections';
import { resetHard } from '../git/files';
import type { Git } from '../git/git';
import type { Commit } from '../git/history';
import { mergeAndCommit } from '../git/merge';
import { pathsOf } from '../git/status';
import type { IntentOf, Mission } from '../model/records';
import { type Context, update } from '../runtime/context';
import { underGitLock } from '../runtime/locks';
import { closeAsMerged } from '../store/transitions';
import { copyIgnoredFiles } from '../worktrees/copies';
import { addWorktree, dropWorktree, freePath, portsInUse } from '../worktrees/create';
import { gitNamesFor } from '../worktrees/links';
import { gitIn, withCheckoutHooks, worktreePath } from '../worktrees/location';
import { initSubmodules, keepSubmoduleWork } from '../worktrees/submodules';
import { fastForward, judgeAdvance, settleAdvance } from './advance';
import { mergeMessage } from './merge-outcome';

/** The name of the batch's own worktree, of its logs, and of the lock that every landing holds. */
export const LANDING = 'landing';

/** One mission's merge in the batch. Each is made on top of the one before. */
interface Link {
  id: string;
  tip: string;
  before: string;
  merge: Commit;
}

function passesInChain(facts: Facts, earlier: readonly Link[]): boolean {
  const openDeps = facts.openDeps.filter((dep) => !earlier.some(({ id }) => id === dep));
  return !facts.mission.intent && judge({ ...facts, openDeps }).every(isMetByLanding);
}

/** Lands what it can of these missions behind one run of the checks. The rest is left to land one by one. */
export async function landBatch(context: Context, missions: readonly Mission[]): Promise<string[]> {
  const ledger = await context.store.read();
  const baseTip = (await context.history.baseTip(ledger.base)).commit;
  try {
    const path = await freePath(context, LANDING);
    const location = {
      ...(await addWorktree(context, { path, start: baseTip })),
      port: await freePort(portsInUse(ledger)),
    };
    const setUp = async (): Promise<boolean> =>
      (await runCommands(context, LANDING, location, 'setup')).ended === 'passed';
    await copyIgnoredFiles(context, location, LANDING);
    if (!(await setUp())) return [];

    const chain = await buildChain(
      context,
      await withCheckoutHooks(context, gitIn(context, location)),
      location.gitName,
      baseTip,
      missions,
    );
    const end = chain.at(-1)?.merge;
    if (!end) return [];
    await initSubmodules(context, path);
    if ((await outdatesSetup(context, baseTip, end.commit)) && !(await setUp())) return [];
    if (await checkTree(context, LANDING, location, end)) return [];
    return await underGitLock(context, (locked) => advanceTo(locked, baseTip, end.commit, chain));
  } finally {
    await dropLandingWorktree(context);
  }
}

/** The batch's worktree, if anything is left of it on disk or in git. */
export async function findLandingWorktree(context: Context): Promise<string | undefined> {
  const parent = await unlessMissing(realpath(dirname(worktreePath(context, LANDING))));
  const path = parent && join(parent, LANDING);
  return path && ((await exists(path)) || (await gitNamesFor(context, path)).length > 0) ? path : undefined;
}

export async function dropLandingWorktree(context: Context): Promise<void> {
  const path = await findLandingWorktree(context);
  if (path !== undefined) await dropWorktree(context, path);
}

async function buildChain(
  context: Context,
  git: Git,
  gitName: string,
  baseTip: string,
  missions: readonly Mission[],
): Promise<Link[]> {
  const ledger = await context.store.read();
  const shared = readSharedFacts(context, ledger.base, missions);
  const chain: Link[] = [];
  for (const { id } of missions) {
    if (context.signal.aborted) return [];
    const facts = await gatherFacts(context, ledger, id, shared);
    const { mission, branch } = facts;
    if (mission.kind !== 'build' || !branch || !mission.worktree || !passesInChain(facts, chain)) continue;

    context.progress(`${id}: adding to the batch`);
    const before = chain.at(-1)?.merge.commit ?? baseTip;
    await mergeAndCommit(git, { into: ledger.base, commit: branch.tip }, mergeMessage(mission));
    const merge = await context.history.commitAt(`worktrees/${gitName}/HEAD`);
    const files =
      merge?.parents.join() === [before, branch.tip].join()
        ? pathsOf(await context.history.changes(before, merge.commit))
        : [];
    // Git follows renames, so a merge can write where the branch did not.
    if (merge && files.length > 0 && !leftItsScope(mission, files, context.config)) {
      await keepSubmoduleWork(context, mission.worktree, id);
      chain.push({ id, tip: branch.tip, before, merge });
    } else {
      await resetHard(git, before);
    }
  }
  return chain;
}

/** The checks took time, so every gate is judged again before the base moves. */
async function advanceTo(
  context: Context,
  baseTip: string,
  target: string,
  chain: readonly Link[],
): Promise<string[]> {
  const ledger = await context.store.read();
  const { base } = ledger;
  const advance = { baseTip, target };
  const shared = readSharedFacts(
    context,
    base,
    chain.map(({ id }) => ledger.mission(id)),
  );
  const judged = await Promise.all(
    chain.map(async (link) => ({ link, facts: await gatherFacts(context, ledger, link.id, shared) })),
  );
  const isUnmoved = judged.every(
    ({ link, facts }) => facts.baseTip === baseTip && facts.branch?.tip === link.tip,
  );
  if (context.signal.aborted || !isUnmoved || (await judgeAdvance(context, base, advance)).length > 0) {
    return [];
  }

  const isClaimed = await update(context, (current) => {
    const passes = judged.every(({ link, facts }, index) =>
      passesInChain({ ...facts, ...recordFacts(current, link.id) }, chain.slice(0, index)),
    );
    for (const { id, tip, before, merge } of passes ? chain : []) {
      const intent: IntentOf<'batch'> = {
        kind: 'batch',
        ...advance,
        commit: merge.commit,
        landed: { before, after: merge.commit },
      };
      Object.assign(current.mission(id), { intent, ownTip: tip });
    }
    return passes;
  });
  if (!isClaimed) return [];
  await fastForward(context, base, advance);
  return (await settleBatch(context, base, advance)) ? chain.map(({ id }) => id) : [];
}

export async function settleBatch(
  context: Context,
  base: string,
  advance: Pick<IntentOf<'batch'>, 'baseTip' | 'target'>,
): Promise<boolean> {
  const hasLanded = await settleAdvance(context, LANDING, base, advance);
  await update(context, (ledger) => {
    for (const mission of ledger.openMissions) {
      const { intent } = mission;
      if (intent?.kind !== 'batch' || intent.target !== advance.target) continue;
      delete mission.intent;
      if (hasLanded) closeAsMerged(ledger, mission, intent.commit, intent.landed);
    }
  });
  return hasLanded;
}
