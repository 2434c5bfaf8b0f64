import * as z from 'zod';
import { firstLine, joinTexts } from '../../platform/phrase';
import type { Unworded } from '../../platform/remedy';
import { operation } from '../calls/operation';
import { verdict } from '../calls/output';
import { commitId, commitMessage, missionIds } from '../calls/parameters';
import { THE_TOWER } from '../model/callers';
import { invalidArguments } from '../model/errors';
import { deliver, type Delivery } from '../pull-requests/land';
import { blockersResult, stringField, stringsField } from '../queries/results';

export const landingOutput = verdict({
  landed: stringsField('Missions that are merged'),
  failed: z
    .array(z.object({ missionId: stringField('Its id'), blockers: blockersResult }))
    .describe('Missions that were not merged'),
  flaky: stringsField('Checks that passed only on a retry').optional(),
  regenerated: stringsField('Lockfiles that conflicted, and were made again').optional(),
  pullRequests: z
    .array(
      z.object({
        missionId: stringField('Its id'),
        number: z.int().describe('Its number on the forge'),
        url: stringField('Its page'),
        action: z.enum(['opened', 'updated', 'unchanged']).describe('What became of it'),
      }),
    )
    .describe('Missions that wait for a pull request, where `merge.via` asks for those')
    .optional(),
});

export const land = operation({
  description:
    'Check missions on top of their base and merge them, in dependency order. One that fails goes back to its worker; the rest land. If merge.via is pull-request, opens pull requests instead.',
  roles: THE_TOWER,
  writes: true,
  long: 'shared',
  input: {
    missionIds: missionIds.optional().describe('Default: all completed and not pushed'),
    expectedTip: z
      .union([commitId, z.record(z.string(), commitId)])
      .optional()
      .describe('Land only if the branch is at this commit. For several, a map of mission id to commit'),
    message: commitMessage.optional().describe('In place of merge.message'),
  },
  output: landingOutput,
  async run(context, { missionIds: named, expectedTip, message }) {
    const expectedTips = tipsByMission(named, expectedTip);
    const ids = named ?? (expectedTips && Object.keys(expectedTips));
    return presentLanding(await deliver(context, ids, { expectedTips, message }));
  },
});

function tipsByMission(
  ids: readonly string[] | undefined,
  expected: string | Record<string, string> | undefined,
): Record<string, string> | undefined {
  if (expected === undefined) return undefined;
  if (typeof expected === 'string') {
    if (ids?.length === 1) return Object.fromEntries(ids.map((id) => [id, expected]));
    throw invalidArguments(['expectedTip: one commit needs exactly one mission in missionIds']);
  }
  const tips = Object.entries(expected).map(([id, tip]) => [id.trim().toUpperCase(), tip] as const);
  // A mistyped id must not let its mission land unseen.
  const stray = tips.find(([id]) => ids && !ids.includes(id));
  if (stray) throw invalidArguments([`expectedTip: ${stray[0].slice(0, 100)} is not in missionIds`]);
  return Object.fromEntries(tips);
}

/** A landing that left something behind is a refusal, so that a script does not take it for done. */
export function presentLanding(landing: Delivery): Unworded<z.infer<typeof landingOutput>> {
  const blockers = landing.failed.flatMap(({ missionId, blockers: own }) =>
    own.map((blocker) => ({ ...blocker, detail: joinTexts([missionId, firstLine(blocker.detail)], ': ') })),
  );
  return { ok: landing.failed.length === 0, ...landing, blockers };
}
