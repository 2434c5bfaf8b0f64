import { join } from 'node:path';
import { CodedError } from '../../platform/errors';
import { step, type Step } from '../../platform/remedy';
import { operation } from '../calls/operation';
import { successOrRefusal } from '../calls/output';
import { commitMessage, missionId, paths } from '../calls/parameters';
import { type Blocker, refuse } from '../gates/blockers';
import { markersBlocker } from '../gates/conflict-markers';
import type { Objection } from '../gates/gate';
import {
  leftItsScope,
  offItsBranch,
  surveyChanged,
  undoesTheBase,
  widenScopeStep,
} from '../gates/objections';
import { undoneByMerge } from '../gates/undone-work';
import { commitStaged } from '../git/commits';
import { differingFrom } from '../git/differences';
import { stageFiles } from '../git/files';
import { type OpenMerge, readOpenMerge } from '../git/open-merge';
import { commitOnly } from '../git/partial-commit';
import { headCommit } from '../git/refs';
import { takeSnapshot } from '../git/snapshot';
import { operationUnderWay, pathsOf, readStatus, type StatusEntry } from '../git/status';
import type { Mission, Worktree } from '../model/records';
import { stringField, stringsField } from '../queries/results';
import { assertNoIntent, assertOpen } from '../rules/lifecycle';
import { isShort, shortCover } from '../rules/short-lists';
import { type Context, update } from '../runtime/context';
import { underLock } from '../runtime/locks';
import { setStatus } from '../store/transitions';
import { gitDirOf, gitIn, requireWorktree, withCheckoutHooks } from '../worktrees/location';
import { selectChanges } from '../worktrees/selection';
import { forkOf } from '../worktrees/start';

export const commit = operation({
  description: 'Commit your changes. Files outside your scope are refused.',
  roles: ['worker'],
  writes: true,
  needsNoTrust: true,
  additive: true,
  long: 'single',
  ownMissionOnly: true,
  input: {
    message: commitMessage.describe('Commit message'),
    paths: paths.optional().describe('Only these files or folders; default all'),
    missionId,
  },
  output: successOrRefusal({ commit: stringField('The new commit'), files: stringsField('The files in it') }),
  run: (context, { missionId: id, message, paths: only }) =>
    underLock(context, id, async (locked) => {
      const ledger = await locked.store.read();
      const mission = ledger.mission(id);
      assertOpen(mission);
      assertNoIntent(mission);
      const worktree = await requireWorktree(locked, mission);
      const git = await withCheckoutHooks(locked, gitIn(locked, worktree));
      const gitDir = gitDirOf(locked, worktree);
      const [status, underWay] = await Promise.all([readStatus(git), operationUnderWay(gitDir)]);
      const { branch, entries } = status;
      // A merge can be committed, but only whole.
      const isMerge = underWay === 'merge';
      const astray = offItsBranch({ branch, underWay: isMerge ? undefined : underWay }, worktree.branch);
      if (astray) return refuse({ code: 'worktree-dirty', ...astray });

      const chosen = only?.length && !isMerge ? selectChanges(entries, only) : entries;
      if (chosen.length === 0 && !isMerge) {
        throw new CodedError('invalid-argument', 'Nothing is uncommitted.', {
          steps: [step('Edit files first, or complete the mission.', 'complete', { missionId: id })],
        });
      }
      const merge = isMerge ? await readOpenMerge({ ...locked, git }, gitDir, status) : undefined;
      const conflicted = [
        ...(merge?.conflicts ?? []),
        ...(mission.resolving ?? []),
        ...pathsOf(entries.filter(({ index }) => index === 'U')),
      ];
      const blocker =
        (await markersBlocker(worktree.path, conflicted)) ??
        (merge && (await undoingBlocker(locked, ledger.baseOf(mission), mission.id, worktree, merge))) ??
        (await strayBlocker(locked, ledger.baseOf(mission), mission, worktree, { entries, chosen, isMerge }));
      if (blocker) return refuse(blocker);

      await stageFiles(git, pathsOf(chosen.filter(({ file }) => file !== '.')));
      const details = { message, messageFile: join(gitDir, 'TOWER_COMMIT_MESSAGE') };
      if (chosen.length < entries.length) await commitOnly(git, gitDir, pathsOf(chosen), details);
      else await commitStaged(git, details);
      const tip = await headCommit(git);
      await update(locked, (current) => {
        const committed = current.mission(id);
        committed.ownTip = tip;
        // The host pushes whatever is completed, and this commit may be half of a fix.
        if (committed.pullRequest && committed.status === 'completed') {
          setStatus(current, committed, 'active');
        }
        current.log(committed, `committed ${tip.slice(0, 8)}: ${message.split('\n')[0] ?? ''}`);
      });
      return { ok: true, commit: tip, files: pathsOf(chosen) };
    }),
});

async function undoingBlocker(
  context: Context,
  base: string,
  missionId: string,
  worktree: Worktree,
  merge: OpenMerge,
): Promise<Blocker | undefined> {
  const { files } = await takeSnapshot(gitIn(context, worktree), gitDirOf(context, worktree));
  const { ours, theirs } = merge;
  const baseTip = (await context.history.baseTip(base)).commit;
  const fork = await forkOf(context, base, worktree, { baseTip, tip: theirs });
  const objection = undoesTheBase(base, await undoneByMerge(context, [ours, theirs], fork.commit, files));
  if (!objection) return undefined;
  // A discard would also undo the resolution of a conflict, and it leaves submodules alone.
  const submodules = pathsOf(merge.own.filter(({ submodule }) => submodule));
  const paths =
    objection.files?.filter((path) => !merge.conflicts.includes(path) && !submodules.includes(path)) ?? [];
  const restore = step(
    'To get those files as the merge made them, discard your changes to them.',
    'discard',
    { missionId, paths },
  );
  const remedy = [
    ...(paths.length > 0 && isShort(paths) ? [restore] : []),
    ...(submodules.length > 0 ? [step('For a submodule, run `git submodule update`.')] : []),
    ...objection.remedy,
  ];
  return { code: 'undoes-base', ...objection, remedy };
}

interface Selection {
  /** All that is uncommitted. */
  entries: readonly StatusEntry[];
  chosen: readonly StatusEntry[];
  isMerge: boolean;
}

/** A file outside the scope may be committed only to put it back as the base has it. */
async function strayBlocker(
  context: Context,
  base: string,
  mission: Mission,
  worktree: Worktree,
  { entries, chosen, isMerge }: Selection,
): Promise<Blocker | undefined> {
  const { config, history } = context;
  const isBuild = mission.kind === 'build';
  const judge = (files: string[]): Objection | false =>
    isBuild ? leftItsScope(mission, files, config) : surveyChanged(mission, files);
  const first = judge(pathsOf(chosen));
  if (!first) return undefined;
  const git = gitIn(context, worktree);
  const [tip, baseTip] = await Promise.all([
    headCommit(git, isMerge ? 'MERGE_HEAD' : 'HEAD'),
    history.baseTip(base),
  ]);
  const fork = await forkOf(context, base, worktree, { baseTip: baseTip.commit, tip });
  const suspects = new Set(first.files);
  const differing = await differingFrom(
    git,
    fork.commit,
    chosen.filter(({ path }) => suspects.has(path)),
  );
  const objection = judge([...suspects].filter((path) => differing.has(path)));
  if (!objection) return undefined;
  const strays = objection.files ?? [];
  const remedy = [
    discardStep(
      mission.id,
      strays,
      pathsOf(entries).filter((path) => !differing.has(path)),
    ),
    step('To leave them out, commit only the other paths.'),
    ...(isShort(strays) ? [] : [step('If a tool wrote them, have git ignore them.')]),
    ...(isBuild ? [widenScopeStep(mission, strays)] : []),
  ];
  return { code: isBuild ? 'out-of-scope' : 'read-only-survey', ...objection, remedy };
}

function discardStep(missionId: string, strays: readonly string[], others: readonly string[]): Step {
  const paths = shortCover(strays, others);
  const which = paths ? { paths } : { paths: ['.'], outsideScope: true };
  return step('If the changes are not wanted, discard them.', 'discard', { missionId, ...which });
}
