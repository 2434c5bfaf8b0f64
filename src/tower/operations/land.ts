import { operation } from '../calls/operation';
import { missionIds } from '../calls/parameters';
import { type Landing, landMissions } from '../landing/land';
import type { Blocker } from '../model/blockers';
import { THE_TOWER } from '../model/callers';

export const land = operation({
  description:
    'Rebase, check and merge missions in dependency order. One that fails goes back to its worker; the rest land.',
  roles: THE_TOWER,
  writes: true,
  long: 'shared',
  input: { missionIds: missionIds.optional().describe('Default: all completed') },
  run: async (context, input) => presentLanding(await landMissions(context, input.missionIds)),
});

/** A landing that left something behind is a refusal, so that a script does not take it for done. */
export function presentLanding(landing: Landing): Landing & { ok: boolean; blockers: Blocker[] } {
  const blockers = landing.failed.flatMap(({ missionId, blockers: own }) =>
    own.map((blocker) => ({ ...blocker, detail: `${missionId}: ${blocker.detail.split('\n')[0] ?? ''}` })),
  );
  return { ok: landing.failed.length === 0, ...landing, blockers };
}
