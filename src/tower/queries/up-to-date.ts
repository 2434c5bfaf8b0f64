import { phrase, render } from '../../platform/phrase';
import type { Unworded } from '../../platform/remedy';
import type { Blocker } from '../gates/blockers';
import { TOWER_NAME } from '../model/callers';
import type { Intent, Mission } from '../model/records';
import { REPAIR } from '../model/steps';
import { intentName, isOpen } from '../rules/lifecycle';
import type { Context } from '../runtime/context';
import type { Landings } from '../runtime/landings';
import type { Ledger } from '../store/ledger';
import { settledMail } from '../store/settled-mail';
import {
  missionDetail,
  type MissionDetail,
  missionsAndDrift,
  type MissionSummary,
  type Overview,
} from './overview';
import { countMissions, presentAgent, presentMission } from './presentation';

// A look reads the state first and asks git afterwards, without a lock. A merge or a rebase in between makes the
// gates fail for no fault of the mission's: its commits are in the base, or its worktree is off its branch.
// So the state is read once more, and has the last word.

interface Readings {
  before: Ledger;
  after: Ledger;
  /** The missions whose git operation has lost its process. */
  cutShort: ReadonlySet<string>;
  landings: Landings;
}

/** All that the mission tree shows, from one look at the checkout. */
export async function currentOverview(context: Context, closedShown: number): Promise<Unworded<Overview>> {
  const before = await context.store.read();
  const seen = await missionsAndDrift(context, before, closedShown);
  const readings = await readAgain(context, before);
  const { after } = readings;
  const settled = new Set(settledMail(after));
  return {
    base: after.state.base,
    drift: seen.drift,
    counts: countMissions(after),
    missions: seen.missions.map((summary) => corrected(summary, readings)),
    findings: after.state.findings,
    inbox: after.unreadFor(TOWER_NAME).filter((message) => !settled.has(message)),
  };
}

export async function currentDetail(context: Context, id: string): Promise<Unworded<MissionDetail>> {
  const before = await context.store.read();
  const seen = await missionDetail(context, before, id);
  return { ...seen, ...corrected(seen, await readAgain(context, before)) };
}

async function readAgain(context: Context, before: Ledger): Promise<Readings> {
  const after = await context.store.read();
  const cutShort = new Set<string>();
  for (const { id, intent } of after.openMissions) {
    if (!intent) continue;
    const { lockBehind } = await import('../landing/recovery');
    if (!(await lockBehind(context, id, intent).status())?.alive) cutShort.add(id);
  }
  // The lock is also free where the operation has just ended, and then its intent is gone.
  const latest = cutShort.size > 0 ? await context.store.read() : after;
  return { before, after: latest, cutShort, landings: context.landings };
}

function corrected(summary: Unworded<MissionSummary>, readings: Readings): Unworded<MissionSummary> {
  const { before, after, cutShort, landings } = readings;
  const now = isOpen(summary.mission) ? after.findMission(render(summary.mission.id)) : undefined;
  if (!now) return summary;
  const { id, intent } = now;
  const wasRebased = now.rebases.length !== (before.findMission(id) ?? now).rebases.length;
  if (isOpen(now) && !intent && !wasRebased && !summary.mission.busy) {
    const isLanding = now.status === 'completed' && landings.has(id);
    return isLanding ? { ...summary, mission: { ...summary.mission, busy: 'landing' } } : summary;
  }

  const mission = presentMission(now, after);
  const clear = { ...summary, mission, blockers: [], conflicts: [], uncommitted: [] };
  if (!isOpen(now)) {
    return { ...clear, agents: after.record(id).roster.map(presentAgent), range: now.landed };
  }
  if (intent && cutShort.has(id)) return { ...summary, mission, blockers: [wasCutShort(now, intent)] };
  // One that ended during the look counts as under way until the next, which its end has set off.
  const busy = mission.busy ?? summary.mission.busy ?? 'rebase';
  const isMerging = busy === 'merge' || busy === 'batch';
  const blockers = isMerging ? [] : summary.blockers.filter(({ code }) => !HALF_DONE.includes(code));
  return { ...clear, mission: { ...mission, busy }, blockers };
}

/** What the gates say of a worktree while Tower is changing it. */
const HALF_DONE: readonly Blocker['code'][] = ['worktree-dirty', 'operation-failed'];

function wasCutShort({ id }: Mission, intent: Intent): Blocker {
  const detail = phrase('A git operation ({0}) on {1} was cut short.', intentName(intent), id);
  return { code: 'operation-failed', detail, remedy: [REPAIR] };
}
