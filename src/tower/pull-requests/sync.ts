import { toCodedError } from '../../platform/errors';
import { joinTexts, type Text } from '../../platform/phrase';
import type { Context } from '../runtime/context';
import { forgeOf } from './connect';
import { finish } from './finish';
import { readNews } from './news';
import { hasPullRequest, inWords, troubleWith } from './record';

/**
 * Does once what the host does all the time, but pushes nothing. It asks after closed pull requests too, since
 * someone may have reopened one. Returns what went wrong, which is no reason to fail a sync.
 */
export async function lookAtPullRequests(context: Context, base: string): Promise<Text[]> {
  const ledger = await context.store.read();
  const missions = ledger.openMissions
    .filter(hasPullRequest)
    .filter((mission) => ledger.baseOf(mission) === base);
  const warnings: Text[] = [];
  for (const mission of missions) {
    const troubles = await forgeOf(context, base)
      .then((forge) => readNews(context, forge, mission))
      .then(() => finish(context, mission.id))
      .then(
        (obstacles) => obstacles.map((obstacle) => inWords(troubleWith([obstacle]))),
        (error: unknown) => [toCodedError(error).message],
      );
    warnings.push(...troubles.map((text) => joinTexts([mission.id, text], ': ')));
  }
  return warnings;
}
