import * as z from 'zod';
import { listFirstFew } from '../../platform/phrase';
import { operation } from '../calls/operation';
import { success } from '../calls/output';
import { missionId, paths } from '../calls/parameters';
import { assertTrusted } from '../config/trust';
import { worktreeFacts } from '../gates/facts';
import { markUnresolved, quitMerge } from '../git/merge';
import { type OpenMerge, readOpenMerge } from '../git/open-merge';
import { rescueRef } from '../git/snapshot';
import { operationUnderWay, readStatus } from '../git/status';
import { THE_TOWER } from '../model/callers';
import { invalidArguments } from '../model/errors';
import { stringField, stringsField } from '../queries/results';
import { assertNoIntent, assertOpen } from '../rules/lifecycle';
import { update } from '../runtime/context';
import { underLock } from '../runtime/locks';
import { gitDirOf, gitIn, requireWorktree } from '../worktrees/location';
import { putBack } from '../worktrees/put-back';
import { selectChanges, strayChanges } from '../worktrees/selection';

export const discard = operation({
  description: 'Drop uncommitted changes in the worktree. They are saved under a rescue ref first.',
  roles: [...THE_TOWER, 'worker'],
  writes: true,
  needsNoTrust: true,
  idempotent: true,
  ownMissionOnly: true,
  input: {
    missionId,
    paths: paths
      .refine((given) => given.length > 0, 'must name a path')
      .describe('Files or folders; "." for all'),
    outsideScope: z.boolean().optional().describe('Only those outside the scope'),
  },
  output: success({
    discarded: stringsField('Files that were put back'),
    kept: stringsField('Files that stay as they are, because they could not be saved or deleted').optional(),
    rescueRef: stringField('Where the changes are saved'),
    uncommitted: stringsField('Files that are still changed'),
  }),
  run: (context, { missionId: id, paths: only, outsideScope }) =>
    underLock(context, id, async (locked) => {
      const mission = (await locked.store.read()).mission(id);
      assertOpen(mission);
      assertNoIntent(mission);
      const worktree = await requireWorktree(locked, mission);
      const git = gitIn(locked, worktree);
      const gitDir = gitDirOf(locked, worktree);
      const status = await readStatus(git);
      // With all of its changes gone, a merge that was being resolved is given up too.
      const isEverything = only.includes('.') && !outsideScope;
      const merge = isEverything ? undefined : await readOpenMerge({ ...locked, git }, gitDir, status);
      if (merge) assertNotIncoming(merge, only);
      const named = selectChanges(merge?.own ?? status.entries, only);
      if (outsideScope) assertTrusted(locked.config, ['scope.shared']);
      const chosen = outsideScope ? strayChanges(named, mission, locked.config['scope.shared']) : named;
      const why = 'saved before a discard';
      const { discarded, kept } = await putBack(locked, id, worktree, chosen, why, merge?.automatic);
      await markUnresolved(git, merge?.conflicts.filter((path) => discarded.includes(path)) ?? []);
      if (isEverything && (await operationUnderWay(gitDir)) === 'merge') await quitMerge(git);
      await update(locked, (ledger) =>
        ledger.log(ledger.mission(id), `discarded ${discarded.length} file(s)`),
      );
      return {
        ok: true,
        discarded,
        kept,
        rescueRef: rescueRef(id),
        uncommitted: (await worktreeFacts(locked, mission))?.uncommitted ?? [],
      };
    }),
});

function assertNotIncoming({ incoming }: OpenMerge, named: readonly string[]): void {
  const files = named.filter((path) => incoming.includes(path));
  if (files.length === 0) return;
  throw invalidArguments([
    `paths: ${listFirstFew(files)} came in with the merge, and holds no change of yours; to give up the merge, discard "."`,
  ]);
}
