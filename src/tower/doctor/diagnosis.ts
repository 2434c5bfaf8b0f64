import { toCodedError } from '../../platform/errors';
import { phrase } from '../../platform/phrase';
import { step } from '../../platform/remedy';
import { assertTrusted } from '../config/trust';
import { firstLostObject } from '../git/objects';
import { dropLandingWorktree, findLandingWorktree } from '../landing/earlier-releases';
import { findInBase, reconcile } from '../landing/reconcile';
import { isHalfReopened, lockBehind } from '../landing/recovery';
import type { Mission } from '../model/records';
import { REPAIR, REPLACE_MISSING_BASE } from '../model/steps';
import { interruptedSync } from '../remote/interrupted-sync';
import { intentName, isOpen } from '../rules/lifecycle';
import { loadConfig } from '../runtime/configuration';
import type { Context } from '../runtime/context';
import { ifFree, LANDING, namedLock } from '../runtime/locks';
import { type Ledger, stateOf } from '../store/ledger';
import { assertWorkExists } from '../worktrees/lost-work';
import { damagedFiles, leftoverFolders } from './file-problems';
import { damagedGitFiles, unreadableCheckout } from './git-file-problems';
import { hookProblems } from './hook-problems';
import { lockProblems } from './lock-problems';
import { type Diagnosis, RUN_FSCK } from './problem';
import { sandboxProblems } from './sandbox-problems';
import { storeProblems } from './store-problems';
import { worktreeProblems } from './worktree-problems';

/** In the order of their repairs. */
const SEARCHES = [
  damagedFiles,
  damagedGitFiles,
  interruptedSync,
  missionProblems,
  unreadableCheckout,
  leftoverLanding,
  leftoverFolders,
  hookProblems,
  sandboxProblems,
];

export async function diagnose(context: Context): Promise<Diagnosis[]> {
  const problems: Diagnosis[] = [...(await storeProblems(context)), ...(await lockProblems(context))];
  const report = (error: unknown): undefined => void problems.push(asProblem(error));
  await loadConfig(context).then(assertTrusted).catch(report);
  const ledger = await context.store.read().catch(report);
  if (!ledger?.state.base) return problems;
  // One search that fails must not hide what the others find.
  for (const search of SEARCHES) {
    await search(context, ledger).then((found) => problems.push(...found), report);
  }
  return problems;
}

function asProblem(error: unknown): Diagnosis {
  const { code, detail, steps } = toCodedError(error);
  const lookAgain = step('Do what the detail says, then look again.', 'doctor');
  return { code, detail, remedy: steps.length > 0 ? steps : [lookAgain] };
}

async function missionProblems(context: Context, ledger: Ledger): Promise<Diagnosis[]> {
  const { missions, roster } = ledger.state;
  const tips = await context.history.tips([ledger.base, ...ledger.branchesOf(missions)]);
  const problems: Diagnosis[] = [];
  const orProblem = (error: unknown): Diagnosis[] => [asProblem(error)];
  if (!tips.has(ledger.base)) {
    problems.push({
      code: 'base-missing',
      detail: `The base branch ${ledger.base} is gone.`,
      remedy: REPLACE_MISSING_BASE,
    });
  }
  for (const mission of missions) {
    const { id, intent, worktree } = mission;
    const found: Diagnosis[] = [];
    const wasCutShort = intent
      ? !(await lockBehind(context, id, intent).status())?.alive
      : isHalfReopened(mission);
    if (wasCutShort) {
      found.push({
        code: 'interrupted',
        detail: `The ${intent ? intentName(intent) : 'undo'} of ${id} was cut short.`,
        remedy: [REPAIR],
      });
    }
    if (worktree && intent?.kind !== 'remove') {
      found.push(
        ...(await worktreeProblems(context, mission, worktree, tips.get(worktree.branch)).catch(orProblem)),
      );
    }
    const baseTip = tips.get(ledger.baseOf(mission));
    if (!baseTip && mission.base !== undefined && isOpen(mission)) {
      const rebase = step(phrase('If not, let it land on {0}.', ledger.base), 'mission', {
        missionId: id,
        base: ledger.base,
      });
      const remedy = [step('Restore the branch if you can.'), rebase];
      found.push({ code: 'base-missing', detail: `The base branch ${mission.base} is gone.`, remedy });
    }
    const tip = worktree && tips.get(worktree.branch);
    if (isOpen(mission) && !intent && baseTip && tip) {
      const lost = await lostCommits(context, mission, baseTip.commit, tip.commit);
      found.push(
        ...(lost ?? (await unrecordedMerge(context, mission, baseTip.commit, tip.commit).catch(orProblem))),
      );
    }
    await assertWorkExists(context, mission).catch((error: unknown) =>
      found.push({ ...asProblem(error), code: 'objects-missing' }),
    );
    problems.push(...found.map((problem) => ({ ...problem, missionId: id })));
  }
  for (const { name, missionId } of roster.filter((agent) => stateOf(agent) !== agent.state)) {
    const remedy = [
      step('Open the repository in the editor, or run `tower serve` in it.'),
      step('Then resume the agent.', 'adopt', { missionId, resume: true }),
    ];
    problems.push({ code: 'agent-interrupted', detail: `${name} went with its host.`, remedy, missionId });
  }
  return problems;
}

async function lostCommits(
  { git }: Context,
  { id }: Mission,
  baseTip: string,
  tip: string,
): Promise<Diagnosis[] | undefined> {
  const said = await firstLostObject(git, tip, baseTip);
  if (said === undefined) return undefined;
  const remedy = [step('Fetch that object from another clone or a backup if you can.'), RUN_FSCK];
  return [{ code: 'objects-missing', detail: `Git has lost part of the commits of ${id}: ${said}`, remedy }];
}

async function unrecordedMerge(
  context: Context,
  mission: Mission,
  baseTip: string,
  tip: string,
): Promise<Diagnosis[]> {
  if (!(await findInBase(context, mission, baseTip, tip))) return [];
  const repair = async (): Promise<string> => {
    await reconcile(context, mission, baseTip, tip);
    return `Recorded ${mission.id} as merged.`;
  };
  return [
    {
      code: 'already-merged',
      detail: `The base holds all the work of ${mission.id}.`,
      remedy: [REPAIR],
      repair,
    },
  ];
}

async function leftoverLanding(context: Context): Promise<Diagnosis[]> {
  const [path, lock] = [await findLandingWorktree(context), namedLock(context, LANDING)];
  if (path === undefined || (await lock.status())?.alive) return [];
  const repair = async (): Promise<string> => {
    await ifFree(context, lock, dropLandingWorktree);
    return `Removed ${path}.`;
  };
  return [
    { code: 'interrupted', detail: `A landing left its worktree at ${path}.`, remedy: [REPAIR], repair },
  ];
}
