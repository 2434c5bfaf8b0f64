import { phrase } from '../../platform/phrase';
import { step } from '../../platform/remedy';
import { type Blocker, type Refusal, refuse } from '../gates/blockers';
import { gatherFacts } from '../gates/facts';
import { judge } from '../gates/judge';
import { leftItsScope, widenScopeStep } from '../gates/objections';
import { commitTreeAsUser } from '../git/commits';
import { hasSucceeded } from '../git/git';
import { mergeError, mergeFastForward } from '../git/merge';
import { signsCommits } from '../git/settings';
import { pathsOf } from '../git/status';
import { type Buildable, isBuildable } from '../landing/candidate';
import { isPerson } from '../model/callers';
import { fetchUpstream } from '../remote/fetch';
import { fetchPushed, pushTargetOf } from '../remote/push';
import { remoteBranchMoved } from '../remote/push-refusals';
import { type Context, update } from '../runtime/context';
import { underLock } from '../runtime/locks';
import { gitIn, withCheckoutHooks } from '../worktrees/location';
import { forkOf } from '../worktrees/start';

const DONE = { ok: true } as const;

/**
 * Merges into the mission's branch what others have added to it on the remote, such as an accepted suggestion.
 * It leaves a worktree alone while that is in use. A force-push, a conflict or a file outside the scope needs a person.
 */
export function takeInTeammates(context: Context, id: string): Promise<typeof DONE | Refusal> {
  return underLock(context, id, async (locked) => {
    const { history, store } = locked;
    const ledger = await store.read();
    const mission = ledger.mission(id);
    const { pushed } = mission;
    if (!pushed || mission.intent) return DONE;
    const target = await pushTargetOf(locked, mission, ledger.baseOf(mission));
    const theirs = await fetchPushed(locked, target);
    if (theirs === undefined || theirs === pushed.commit) return DONE;

    // They may have merged in a newer base than Tower has seen.
    await fetchUpstream(locked, ledger.baseOf(mission));
    const facts = await gatherFacts(locked, await store.read(), id);
    if (!isBuildable(facts)) return DONE;
    const shared = await history.mergeBase(theirs, pushed.commit);
    if (shared === theirs && !isPerson(locked.caller)) return refuse(rewound(id, target.branch));
    if (await history.contains(facts.branch.tip, theirs)) return DONE;
    const needsPerson = refuse(remoteBranchMoved(facts, target, theirs));
    if (shared !== pushed.commit) return needsPerson;
    if (judge(facts, 'rebase').length > 0) return DONE;

    const {
      base,
      baseTip,
      mission: { worktree },
    } = facts;
    const fork = await forkOf(locked, base, worktree, { baseTip, tip: theirs });
    const strays = leftItsScope(mission, pathsOf(await history.changes(fork.commit, theirs)), locked.config);
    // The usual remedy would have the worker revert what a teammate wrote.
    if (strays) {
      const remedy = [widenScopeStep(mission, strays.files ?? [])];
      return refuse({ code: 'remote-branch-moved', ...strays, remedy });
    }
    const tip = await mergeIn(locked, facts, theirs, `Merge ${target.remote}/${target.branch}`);
    if (tip === undefined) return needsPerson;
    await recordTakenIn(locked, facts, tip);
    return DONE;
  });
}

function rewound(missionId: string, branch: string): Blocker {
  return {
    code: 'remote-branch-moved',
    detail: phrase('Someone has taken commits off {0} on the remote. The worktree still has them.', branch),
    remedy: [step('If they are wanted, push them again.', 'pr', { missionId })],
  };
}

/** Returns the new tip, or undefined for a conflict. The commit is made first, so the files change only once. */
async function mergeIn(
  context: Context,
  { mission: { worktree }, branch: { tip } }: Buildable,
  theirs: string,
  message: string,
): Promise<string | undefined> {
  const git = await withCheckoutHooks(context, gitIn(context, worktree));
  let commit = theirs;
  if (!(await context.history.contains(theirs, tip))) {
    const { tree, clean } = await context.history.trialMerge(tip, theirs);
    if (!clean) return undefined;
    commit = await commitTreeAsUser(git, {
      tree,
      parents: [tip, theirs],
      message,
      sign: await signsCommits(git),
    });
  }
  const outcome = await mergeFastForward(git, { into: worktree.branch, commit });
  if (!hasSucceeded(outcome)) throw mergeError(outcome);
  return commit;
}

async function recordTakenIn(context: Context, facts: Buildable, tip: string): Promise<void> {
  const {
    base,
    baseTip,
    mission: { id, worktree },
    branch,
  } = facts;
  const fork = await forkOf(context, base, worktree, { baseTip, tip });
  await update(context, (ledger) => {
    const mission = ledger.mission(id);
    if (mission.ownTip === branch.tip) mission.ownTip = tip;
    // The base in this clone may lack commits that came along, and they are not the mission's work.
    if (mission.worktree && fork.isInBase) mission.worktree.baseCommit = fork.commit;
    ledger.log(mission, 'merged in what others pushed to its branch');
  });
}
