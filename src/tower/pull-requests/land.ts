import { asBlocker, refuse } from '../gates/blockers';
import type { LandRequest } from '../landing/chain';
import { cancelled } from '../landing/failures';
import { landMissions, waitForLastWords } from '../landing/land';
import type { Landing } from '../landing/queue';
import { inDependencyOrder } from '../rules/dependencies';
import { isOpen } from '../rules/lifecycle';
import { isOutForReview } from '../rules/pull-requests';
import type { Context } from '../runtime/context';
import { reconcilePushed } from '../landing/reconcile';
import { submit, type Submitted } from './submit';

export interface Delivery extends Landing {
  /** Absent unless `merge.via` is `pull-request`. */
  pullRequests?: {
    missionId: string;
    number: number;
    url: string;
    action: Exclude<Submitted['action'], 'merged'>;
  }[];
}

/**
 * Takes missions towards their base in the way that `merge.via` says. Without ids it takes those that are
 * completed, and leaves alone those that are the forge's to merge by now.
 */
export async function deliver(
  context: Context,
  ids?: readonly string[],
  request: LandRequest = {},
): Promise<Delivery> {
  const { config, store } = context;
  const before = await store.read();
  const asked =
    ids?.map((id) => before.mission(id)) ??
    before.openMissions.filter(({ status }) => status === 'completed');
  const leftAlone = ids ? [] : asked.filter((mission) => isOutForReview(mission, config));
  const chosen = asked.filter((mission) => !leftAlone.includes(mission));
  const isViaForge = config['merge.via'] === 'pull-request';
  const forForge = inDependencyOrder(
    chosen.filter((mission) => isViaForge && isOpen(mission) && mission.kind === 'build'),
  );

  // One of them may have been merged elsewhere and pulled, with no host there to notice.
  if (leftAlone.length > 0) await reconcilePushed(context);
  const after = await store.read();
  const pulled = leftAlone.map(({ id }) => id).filter((id) => after.mission(id).status === 'merged');
  const here = chosen.filter((mission) => !forForge.includes(mission)).map(({ id }) => id);
  const landing = await landMissions(context, here, request);
  const delivery: Delivery = { ...landing, landed: [...pulled, ...landing.landed] };
  if (!isViaForge) return delivery;

  delivery.pullRequests = [];
  for (const { id } of forForge) {
    await waitForLastWords(context, [id]);
    const result = context.signal.aborted
      ? refuse(cancelled(id))
      : await submit(context, id, { expectedTip: request.expectedTips?.[id] }).catch((error: unknown) =>
          refuse(asBlocker(error)),
        );
    if (!result.ok) delivery.failed.push({ missionId: id, blockers: result.blockers });
    else if (result.action === 'merged') delivery.landed.push(id);
    else {
      const { number, url } = result.pullRequest;
      delivery.pullRequests.push({ missionId: id, number, url, action: result.action });
    }
  }
  return delivery;
}
