import * as z from 'zod';
import { phrase, type Text } from '../../platform/phrase';
import { operation } from '../calls/operation';
import { successOrRefusal } from '../calls/output';
import { commitId, missionId } from '../calls/parameters';
import { PEOPLE } from '../model/callers';
import { invalidArguments } from '../model/errors';
import type { StoredPullRequest } from '../model/pull-request';
import { assertHasPullRequest, mergeOnForge } from '../pull-requests/merge';
import { submit, underPullRequestLock } from '../pull-requests/submit';
import { pullRequestResult, stringsField } from '../queries/results';
import { type Context, update } from '../runtime/context';

export const pr = operation({
  description:
    "Pass the gates against the remote's base, push, and open or update the mission's pull request. The host then watches it.",
  roles: PEOPLE,
  writes: true,
  openWorld: true,
  long: 'shared',
  input: {
    missionId,
    expectedTip: commitId
      .optional()
      .describe('Go on only if the branch is at this commit. With merge: only if the pull request is'),
    merge: z.boolean().optional().describe('Have the forge merge it, by merge.strategy'),
    again: z.boolean().optional().describe('Open a new pull request after the last one was closed or merged'),
    forget: z.boolean().optional().describe('Stop watching the pull request. Nothing changes on the forge'),
  },
  output: successOrRefusal({
    action: z.enum(['opened', 'updated', 'unchanged', 'merged', 'forgotten']).describe('What became of it'),
    pullRequest: pullRequestResult.describe('The pull request'),
    warnings: stringsField('What is left to do').optional(),
  }),
  async run(context, { missionId: id, expectedTip, merge, again, forget }) {
    if ([merge, again, forget].filter(Boolean).length > 1) {
      throw invalidArguments(['merge, again and forget: give only one of them']);
    }
    const result = await (forget
      ? forgetPullRequest(context, id)
      : merge
        ? mergeOnForge(context, id, expectedTip)
        : submit(context, id, { expectedTip, again }));
    if (!result.ok) return result;
    const pullRequest = pullRequestResult.parse(result.pullRequest);
    const isUnwatched = pullRequest.state === 'open' && !forget && !isHosted(context);
    const warnings = [...(result.warnings ?? []), ...(isUnwatched ? [NO_HOST] : [])];
    return { ok: true, action: result.action, pullRequest, ...(warnings.length > 0 && { warnings }) };
  },
});

const NO_HOST = phrase(
  'Nothing watches it until the repository is open in the editor, or `tower serve` runs. `tower sync` looks once.',
);

/** A call from a terminal runs in the host if there is one, and an open window is a host or knows of one. */
function isHosted({ crew, caller }: Context): boolean {
  return crew !== undefined || caller.role === 'editor';
}

function forgetPullRequest(
  context: Context,
  id: string,
): Promise<{ ok: true; action: 'forgotten'; pullRequest: StoredPullRequest; warnings: Text[] }> {
  return underPullRequestLock(context, id, (locked) =>
    update(locked, (ledger) => {
      const mission = ledger.mission(id);
      assertHasPullRequest(mission);
      const { pullRequest } = mission;
      Object.assign(mission, { pullRequest: undefined });
      ledger.log(mission, `pull request #${pullRequest.number} forgotten`);
      const isOpen = pullRequest.state === 'open';
      const warnings = isOpen
        ? [phrase('It is still open on the forge. Close it there if it is not wanted.')]
        : [];
      return { ok: true, action: 'forgotten', pullRequest, warnings };
    }),
  );
}
