import { listFirstFew } from '../../platform/phrase';
import { TOWER_NAME } from '../model/callers';
import type { Mission, State } from '../model/records';
import { isOpen } from '../rules/lifecycle';
import { chooseBase } from '../runtime/base';
import type { Context } from '../runtime/context';
import { emptyState } from '../store/format';
import { highestMissionNumber } from '../store/start-again';
import { convertMissions } from './missions';
import type { TheirRecords } from './read';
import {
  convertFindings,
  convertMessage,
  convertReviews,
  isUnreadBy,
  lastNumber,
  messageAsNote,
} from './records';

export interface ConvertedState {
  /** It holds every mission. The store moves the closed ones to the archive when it saves this. */
  state: State;
  leftBehind: string[];
}

/** Turns dsh-tower's records into our state. It only reads. */
export async function convertState(context: Context, records: TheirRecords): Promise<ConvertedState> {
  const { messages } = records;
  const base = records.base || (await chooseBase(context));
  const converted = await convertMissions(context, records, base);
  const missions = converted.map(({ mission }) => mission);
  const ids = new Set(missions.map(({ id }) => id));
  const reviews = convertReviews(records.reviews.filter(({ missionId }) => ids.has(missionId)));

  for (const mission of missions.filter(isOpen)) {
    const worker = records.missions.find(({ id }) => id === mission.id)?.owner;
    if (worker) mission.notes.push(...messages.filter((each) => isUnreadBy(worker, each)).map(messageAsNote));
    const own = reviews.filter(({ missionId }) => missionId === mission.id);
    mission.spent.rounds = own.filter(({ status }) => status !== 'clean').length;
  }

  const state: State = {
    ...emptyState(),
    base,
    missions,
    reviews,
    findings: convertFindings(records.findings),
    messages: messages
      .filter((each) => isUnreadBy(TOWER_NAME, each))
      .map((each) => convertMessage(each, context.clock.now())),
    sequences: {
      mission: lastNumber(await highestMissionNumber(context.store, context.git), missionsNamedIn(records)),
      review: lastNumber(records.reviewSeq, records.reviews),
      finding: lastNumber(records.findingSeq, records.findings),
      message: lastNumber(records.messageSeq, messages),
    },
  };
  return {
    state,
    leftBehind: [...converted.flatMap(({ leftBehind }) => leftBehind), ...losses(records, missions)],
  };
}

/** An id stays taken while anything names it, even if its mission's record is gone. */
function missionsNamedIn({ missions, reviews, findings, lostIds }: TheirRecords): { id: string }[] {
  const ids = [
    ...missions.flatMap(({ id, deps }) => [id, ...deps]),
    ...[...reviews, ...findings].flatMap(({ missionId }) => missionId ?? []),
    ...lostIds,
  ];
  return ids.filter((id) => /^M\d+$/.test(id)).map((id) => ({ id }));
}

function losses({ base, roster, reviews, lostIds }: TheirRecords, missions: readonly Mission[]): string[] {
  const ids = new Set(missions.map(({ id }) => id));
  const agents = roster.map(({ name }) => name);
  const strays = reviews.filter(({ missionId }) => !ids.has(missionId)).map(({ id }) => id);
  const unrevertable = missions
    .filter(({ kind, status, landed }) => kind === 'build' && status === 'merged' && !landed)
    .map(({ id }) => id);
  return [
    !base && 'The base branch, which dsh-tower did not record. It is now the branch of your checkout.',
    lostIds.length > 0 && `${listFirstFew(lostIds)}: the archive lists them, but holds no record of them.`,
    strays.length > 0 && `Reviews whose mission has no record: ${listFirstFew(strays)}.`,
    unrevertable.length > 0 &&
      `The merge commits of ${listFirstFew(unrevertable)}, which were not found. Undo cannot revert their work.`,
    agents.length > 0 &&
      `The agents ${listFirstFew(agents)}. None is resumed: spawn a worker to go on with a mission.`,
    'The activity log, batches, leases, test results and survey sandboxes.',
    "Messages, except those that you or an open mission's worker have not read.",
    "Settings made in DSH's profile or on its Plugins page. If you required reviews or tests there, set review.requireReview or checks.commands.",
    'The rule that a lockfile must be in scope. Here every build may change the files of scope.shared.',
  ].filter((line) => line !== false);
}
