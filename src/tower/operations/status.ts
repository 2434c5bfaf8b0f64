import * as z from 'zod';
import { operation } from '../calls/operation';
import { success } from '../calls/output';
import { anyMissionId } from '../calls/parameters';
import { overruledNotes } from '../config/overruling';
import { awaitedTrust } from '../config/trust';
import { asBlocker, type Blocker } from '../gates/blockers';
import { FactFinder } from '../gates/facts';
import { judge } from '../gates/judge';
import { EVERYONE, PEOPLE } from '../model/callers';
import type { Mission } from '../model/records';
import { notesResult } from '../queries/notes';
import { clearanceFields, clearancesOf } from '../queries/clearance';
import { fewAtOnce } from '../queries/few-at-once';
import { countMissions, presentMission, previewMission, waitingRequests } from '../queries/presentation';
import { conflictsAmongOpen } from '../queries/radar';
import {
  blockersResult,
  conflictResult,
  missionResult,
  missionStatus,
  remedyFields,
  spendingResult,
  stringField,
  stringsField,
  waitingRequestsResult,
} from '../queries/results';
import { hasSpent, spendingOf } from '../queries/spending';
import { driftOf, driftResult } from '../queries/upstreams';
import { isOpen } from '../rules/lifecycle';
import { currentBranch } from '../runtime/base';
import { readLayers } from '../runtime/configuration';
import type { Context } from '../runtime/context';
import type { Ledger } from '../store/ledger';

interface GateResult {
  ok: boolean;
  blockers: Blocker[];
}

export const status = operation({
  description:
    'List missions, open ones first, with their predicted conflicts. With missionId: that mission in full.',
  roles: [...EVERYONE, 'planner'],
  writes: false,
  restricted: { brief: PEOPLE },
  input: {
    missionId: anyMissionId.optional().describe('Only this mission'),
    offset: z.int().min(0).default(0).describe('Missions to skip'),
    limit: z.int().min(1).max(100, 'over the limit of 100').default(20).describe('Missions to list'),
    includeGate: z.boolean().optional().describe('Also say what stops each from merging'),
    brief: z.boolean().optional().describe('People only. Be quick: look for no conflicts and no drift'),
  },
  output: success({
    base: stringField('The base branch').nullable(),
    counts: z.record(missionStatus, z.int()).describe('Missions by status'),
    total: z.int().describe('All missions'),
    missions: z
      .array(
        missionResult.extend({
          conflicts: z.array(conflictResult).describe('Predicted conflicts'),
          attention: stringField('Why one of its agents needs a person').optional(),
          requests: waitingRequestsResult,
          spending: spendingResult.optional(),
          ...clearanceFields,
          gate: z
            .object({ ok: z.boolean().describe('It can merge'), blockers: blockersResult })
            .optional()
            .describe('With `includeGate`'),
        }),
      )
      .describe('Those listed. Without `missionId`, long texts are cut'),
    drift: z.array(driftResult).describe('The bases that are behind or ahead of their upstreams').optional(),
    untrusted: z
      .object({ detail: stringField('Which'), ...remedyFields })
      .optional()
      .describe('Committed settings that wait for trust'),
    notes: notesResult,
    warnings: stringsField(
      'Archived missions that are left out, because their files cannot be read',
    ).optional(),
  }),
  async run(context, { missionId, offset, limit, includeGate, brief }) {
    const ledger = await context.store.read();
    const page = missionId === undefined ? ledger.page(offset, limit) : [ledger.mission(missionId)];
    const open = page.filter(isOpen);
    const base = ledger.state.base ?? (await currentBranch(context));
    const bases = [
      ...(base && missionId === undefined ? [base] : []),
      ...open.map((each) => ledger.baseOf(each)),
    ];
    const [drift, conflicts, gates, clearances, notes] = await Promise.all([
      brief ? [] : driftOf(context, bases),
      brief ? undefined : conflictsAmongOpen(context, ledger, open),
      gatesOf(context, ledger, includeGate ? open : []),
      clearancesOf(context, ledger, page, { inFull: missionId !== undefined }),
      readLayers(context).then(overruledNotes),
    ]);
    const counts = countMissions(ledger);
    return {
      ok: true,
      base: base ?? null,
      counts,
      total: Object.values(counts).reduce((sum, count) => sum + count),
      missions: page.map((mission) => ({
        ...(missionId === undefined ? previewMission : presentMission)(mission, ledger),
        conflicts: conflicts?.get(mission.id) ?? [],
        attention: ledger.agentsOf(mission.id).find((agent) => agent.attention)?.attention,
        requests: waitingRequests(ledger.agentsOf(mission.id)),
        spending: [spendingOf(ledger.record(mission.id).roster)].find(hasSpent),
        ...clearances.get(mission.id),
        gate: gates.get(mission.id),
      })),
      ...(drift.length > 0 && { drift }),
      ...(context.config.untrusted && { untrusted: awaitedTrust(context.config.untrusted) }),
      ...(notes.length > 0 && { notes }),
      ...(ledger.unreadable.size > 0 && {
        warnings: [...ledger.unreadable.values()].map(({ detail }) => detail),
      }),
    };
  },
});

async function gatesOf(
  context: Context,
  ledger: Ledger,
  missions: readonly Mission[],
): Promise<Map<string, GateResult>> {
  if (missions.length === 0) return new Map();
  const finder = new FactFinder(context, ledger, missions);
  const gateOf = async ({ id }: Mission): Promise<[string, GateResult]> => {
    // One mission whose base is gone must not hide the others.
    const blockers = await finder.factsOf(id).then(judge, (error: unknown) => [asBlocker(error)]);
    return [id, { ok: blockers.length === 0, blockers }];
  };
  return new Map(await fewAtOnce(missions, gateOf));
}
