import { operation } from '../calls/operation';
import { success } from '../calls/output';
import { missionId, paths } from '../calls/parameters';
import { restoreFromIndex, unstageFiles } from '../git/files';
import { quitMerge } from '../git/merge';
import { headCommit } from '../git/refs';
import { removeFile } from '../git/restore';
import { rescueRef } from '../git/snapshot';
import { operationUnderWay, pathsOf, readStatus } from '../git/status';
import { THE_TOWER } from '../model/callers';
import { stringField, stringsField } from '../queries/results';
import { assertNoIntent, assertOpen } from '../rules/lifecycle';
import { update } from '../runtime/context';
import { underLock } from '../runtime/locks';
import { gitDirOf, gitIn, requireWorktree } from '../worktrees/location';
import { rescue } from '../worktrees/rescue';
import { selectChanges } from '../worktrees/selection';

export const discard = operation({
  description: 'Drop uncommitted changes in the worktree. They are saved under a rescue ref first.',
  roles: [...THE_TOWER, 'worker'],
  writes: true,
  ownMissionOnly: true,
  input: {
    missionId,
    paths: paths
      .refine((given) => given.length > 0, 'must name a path')
      .describe('Files or folders; "." for all'),
  },
  output: success({
    discarded: stringsField('Files that were put back'),
    rescueRef: stringField('Where the changes are saved'),
    uncommitted: stringsField('Files that are still changed'),
  }),
  run: (context, { missionId: id, paths: only }) =>
    underLock(context, id, async (locked) => {
      const mission = (await locked.store.read()).mission(id);
      assertOpen(mission);
      assertNoIntent(mission);
      const worktree = await requireWorktree(locked, mission);
      const git = gitIn(locked, worktree);
      // A nested repository is left alone, because a rescue ref cannot save it.
      const chosen = selectChanges((await readStatus(git)).entries, only).filter(
        ({ path }) => !path.endsWith('/'),
      );
      await rescue(locked, id, worktree, 'saved before a discard');

      await unstageFiles(git, pathsOf(chosen.filter(({ file }) => file !== '?')));
      const inHead = new Set(await locked.history.files(await headCommit(git)));
      const files = pathsOf(chosen.filter(({ submodule }) => !submodule));
      for (const path of files.filter((file) => !inHead.has(file))) await removeFile(worktree.path, path);
      const restorable = files.filter((file) => inHead.has(file));
      await restoreFromIndex(git, restorable);

      // With all of its changes gone, a merge that was being resolved is given up too.
      const isMerge = (await operationUnderWay(gitDirOf(locked, worktree))) === 'merge';
      if (isMerge && only.includes('.')) await quitMerge(git);
      await update(locked, (ledger) => ledger.log(ledger.mission(id), `discarded ${files.length} file(s)`));
      return {
        ok: true,
        discarded: files,
        rescueRef: rescueRef(id),
        uncommitted: pathsOf((await readStatus(git)).entries),
      };
    }),
});
