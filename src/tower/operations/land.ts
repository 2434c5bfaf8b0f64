import * as z from 'zod';
import { firstLine, joinTexts } from '../../platform/phrase';
import type { Unworded } from '../../platform/remedy';
import { operation } from '../calls/operation';
import { verdict } from '../calls/output';
import { missionIds } from '../calls/parameters';
import { type Landing, landMissions } from '../landing/land';
import { THE_TOWER } from '../model/callers';
import { blockersResult, stringField, stringsField } from '../queries/results';

export const landingOutput = verdict({
  landed: stringsField('Missions that are merged'),
  failed: z
    .array(z.object({ missionId: stringField('Its id'), blockers: blockersResult }))
    .describe('Missions that are not'),
});

export const land = operation({
  description:
    'Rebase, check and merge missions in dependency order. One that fails goes back to its worker; the rest land.',
  roles: THE_TOWER,
  writes: true,
  long: 'shared',
  input: { missionIds: missionIds.optional().describe('Default: all completed') },
  output: landingOutput,
  run: async (context, input) => presentLanding(await landMissions(context, input.missionIds)),
});

/** A landing that left something behind is a refusal, so that a script does not take it for done. */
export function presentLanding(landing: Landing): Unworded<z.infer<typeof landingOutput>> {
  const blockers = landing.failed.flatMap(({ missionId, blockers: own }) =>
    own.map((blocker) => ({ ...blocker, detail: joinTexts([missionId, firstLine(blocker.detail)], ': ') })),
  );
  return { ok: landing.failed.length === 0, ...landing, blockers };
}
