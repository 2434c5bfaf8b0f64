import { CodedError } from '../../platform/errors';
import { firstFew, phrase } from '../../platform/phrase';
import { step } from '../../platform/remedy';
import { type Blocker, type Refusal, refuse } from '../gates/blockers';
import { tipMoved } from '../landing/failures';
import type { StoredPullRequest } from '../model/pull-request';
import type { Mission } from '../model/records';
import { checksOnHead, type WithPullRequest } from '../rules/pull-requests';
import type { Context } from '../runtime/context';
import { againstRemote, clear, confirm } from './clearance';
import { forgeOf, requireUpstream } from './connect';
import { finish } from './finish';
import { readNews } from './news';
import type { Published } from './publish';
import { changePullRequest, hasPullRequest, inWords, reread, troubleFrom, troubleWith } from './record';
import { afterItsEnd, underPullRequestLock } from './submit';

/**
 * Has the forge merge the commit that the person was shown, if it passes Tower's gates and the forge's checks.
 * `expectedTip` is by default the head that Tower had recorded.
 */
export function mergeOnForge(
  context: Context,
  id: string,
  expectedTip?: string,
): Promise<Published | Refusal> {
  return underPullRequestLock(context, id, async (locked, before) => {
    assertHasPullRequest(before);
    const shown = expectedTip ?? before.pullRequest.head;
    const base = (await locked.store.read()).baseOf(before);
    const forge = await forgeOf(locked, base);
    const remote = await againstRemote(locked, base);
    const first = await readNews(locked, forge, before);
    if (first.state !== 'open') return afterItsEnd(locked, id);
    if (!first.head.startsWith(shown)) return refuse(tipMoved(id, shown, first.head));
    const cleared = await clear(remote, id);
    if (!cleared.ok) return cleared;

    // The checks took time, in which a reviewer may have objected.
    const now = await readNews(locked, forge, await reread(locked, before));
    const mission = await reread(locked, before);
    const blockers = [
      ...(now.head === cleared.facts.branch.tip ? [] : [differs(mission)]),
      ...(now.base === (await requireUpstream(locked, base)).branch ? [] : [retargeted(mission, now.base)]),
      ...objectionsOnForge(mission.pullRequest),
    ];
    const refusal = blockers.length > 0 ? refuse(...blockers) : await confirm(remote, cleared);
    if (refusal) return refusal;
    await forge.merge(now.number, { head: first.head, method: remote.config['merge.strategy'] });

    // It is merged, so whatever fails from here on is only a warning. The host or `sync` finishes the rest.
    await changePullRequest(locked, mission, (ledger, current) =>
      ledger.log(current, 'told the forge to merge'),
    );
    const obstacles = await readNews(locked, forge, mission)
      .then(() => finish(locked, id))
      .then((found) => found.map((obstacle) => troubleWith([obstacle])))
      .catch((error: unknown) => [troubleFrom(error)]);
    const { pullRequest } = await reread(locked, mission);
    return { ok: true, action: 'merged', pullRequest, warnings: obstacles.map(inWords) };
  });
}

export function assertHasPullRequest(mission: Mission): asserts mission is WithPullRequest {
  if (hasPullRequest(mission)) return;
  throw new CodedError('invalid-transition', `${mission.id} has no pull request.`, {
    steps: [step('Open a pull request.', 'pr', { missionId: mission.id })],
  });
}

function differs({ id, pullRequest }: WithPullRequest): Blocker {
  return {
    code: 'tip-moved',
    detail: phrase(
      'Pull request #{0} and the branch are not at the same commit. Nothing was merged.',
      pullRequest.number,
    ),
    remedy: [step('Update the pull request, then read it again.', 'pr', { missionId: id })],
  };
}

function retargeted({ pullRequest }: WithPullRequest, base: string): Blocker {
  return {
    code: 'pull-request-not-ready',
    detail: phrase(
      'Pull request #{0} now goes into {1}, which Tower has not checked it against.',
      pullRequest.number,
      base,
    ),
    remedy: [step('Change it back, or merge it on the forge.')],
  };
}

function objectionsOnForge(pullRequest: StoredPullRequest): Blocker[] {
  const [failed, pending] = [checksOnHead(pullRequest, 'failed'), checksOnHead(pullRequest, 'pending')];
  const objectors = pullRequest.reviews
    .filter(({ state, canWrite }) => canWrite && state === 'changes-requested')
    .map(({ author }) => author);
  const details = [
    failed.length > 0 && phrase('These checks failed on the forge: {0}.', firstFew(failed)),
    pending.length > 0 && phrase('These checks are still running on the forge: {0}.', firstFew(pending)),
    objectors.length > 0 && phrase('Changes are requested by {0}.', firstFew(objectors)),
  ];
  const remedy = [step('Try again once that is settled. To overrule it, merge on the forge.')];
  return details
    .filter((detail) => detail !== false)
    .map((detail) => ({ code: 'pull-request-not-ready', detail, remedy }));
}
