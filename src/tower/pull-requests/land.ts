import { messageOf } from '../../platform/errors';
import { asBlocker, type Refusal, refuse } from '../gates/blockers';
import type { LandRequest } from '../landing/chain';
import { cancelled } from '../landing/failures';
import { landMissions, waitForLastWords } from '../landing/land';
import type { Landing } from '../landing/queue';
import { reconcilePushed } from '../landing/reconcile';
import { inDependencyOrder } from '../rules/dependencies';
import { isOpen } from '../rules/lifecycle';
import { isOutForReview } from '../rules/pull-requests';
import type { Context } from '../runtime/context';
import { waitUntil } from '../runtime/waiting';
import { restAfter } from './pace';
import type { Published } from './publish';
import { isPassing } from './record';
import { submit } from './submit';

interface DeliveryRequest extends LandRequest {
  /** Nobody is there to try again or to decide: it waits out an outage, and hands a conflict to the worker. */
  isUnattended?: boolean;
}

export interface Delivery extends Landing {
  /** Absent unless `merge.via` is `pull-request`. */
  pullRequests?: {
    missionId: string;
    number: number;
    url: string;
    action: Exclude<Published['action'], 'merged'>;
  }[];
}

/**
 * Takes missions towards their base in the way that `merge.via` says. Without ids it takes those that are
 * completed, and leaves alone those that are the forge's to merge by now.
 */
export async function deliver(
  context: Context,
  ids?: readonly string[],
  request: DeliveryRequest = {},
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
  const landing = await context.landings.during(here, () => landMissions(context, here, request));
  const delivery: Delivery = { ...landing, landed: [...pulled, ...landing.landed] };
  if (!isViaForge) return delivery;

  delivery.pullRequests = [];
  for (const { id } of forForge) {
    await waitForLastWords(context, [id]);
    const result = await submitPatiently(context, id, request);
    if (!result.ok) delivery.failed.push({ missionId: id, blockers: result.blockers });
    else if (result.action === 'merged') delivery.landed.push(id);
    else {
      const { number, url } = result.pullRequest;
      delivery.pullRequests.push({ missionId: id, number, url, action: result.action });
    }
  }
  return delivery;
}

async function submitPatiently(
  context: Context,
  id: string,
  { expectedTips, isUnattended }: DeliveryRequest,
): Promise<Published | Refusal> {
  while (!context.signal.aborted) {
    try {
      return await submit(context, id, { expectedTip: expectedTips?.[id], resolve: isUnattended });
    } catch (error) {
      if (!isUnattended || !isPassing(error)) return refuse(asBlocker(error));
      context.progress(`${id}: waiting to try again. ${messageOf(error)}`);
      await waitUntil(context, restAfter(error, context.config['forge.requestsPerMinute']), () => false);
    }
  }
  return refuse(cancelled(id));
}
