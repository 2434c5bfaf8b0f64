import { l10n } from 'vscode';
import type { Log } from '../../platform/events';
import { listFirstFew } from '../../platform/phrase';
import type { BlockerCode } from '../../tower/gates/table/index';
import type { MissionSummary } from '../../tower/queries/overview';
import type { BlockerView } from '../../tower/queries/results';
import type { OutputOf } from '../../tower/registry';
import type { CommandName } from '../contributions/commands';
import { causeFirst } from '../missions/groups';
import { commandsForBlocker, describeBlockers, refusalTitle } from '../missions/remedies';
import { headline, sentences } from '../missions/wording';
import type { OpenRepository } from '../repositories/open-repository';
import { commandFor, type OwnCommand } from '../ui/commands';
import { offer, tell } from '../ui/notifications';
import { offerSetUp } from '../ui/offer-set-up';
import type { Target } from '../ui/target';

/** The tips and the message of a landing, which a second try takes over. */
export interface Attempt extends Pick<Target, 'tips' | 'message'> {
  /** What else the click did. */
  aside?: string | false;
}

/** Says what landed and what did not. */
export function showLanding(
  log: Log,
  { checkout, overview }: OpenRepository,
  { landed, failed, flaky = [], regenerated = [], pullRequests = [] }: OutputOf<'land'>,
  { tips, message, aside = false }: Attempt,
): void {
  // The aside comes first, so that the Undo button stands beside what it undoes.
  const done = [
    aside,
    landed.length > 0 && l10n.t('Landed {0}.', listFirstFew(landed, 8)),
    ...pullRequests.map(describePullRequest),
    regenerated.length > 0 && l10n.t('Made {0} again, after a conflict.', listFirstFew(regenerated)),
    describeFlaky(flaky),
  ];
  const [first] = failed;
  if (!first) {
    const level = flaky.length > 0 ? 'warning' : 'info';
    const [only, ...others] = [...landed, ...pullRequests.map(({ missionId }) => missionId)];
    const commands: CommandName[] =
      only && others.length === 0 ? [landed.length > 0 ? 'undo' : 'openPullRequest'] : [];
    const text = sentences(...done) || l10n.t('No mission is ready to land.');
    tell(level, text, commands, { checkout, missionId: only });
    return;
  }

  for (const { missionId, blockers } of failed) log(`${missionId}: ${describeBlockers(blockers)}`);
  // An agent that could not start is the same trouble for every mission, and has a way out of its own.
  const all = failed.flatMap(({ blockers }) => blockers);
  const fault = all.find(({ needs }) => needs);
  if (fault) {
    offerSetUp(fault.detail);
    return;
  }
  // The title of this blocker says nothing. Its detail has the cause, such as an agent that is not signed in.
  const error = all.find(({ code }) => code === 'operation-failed');
  const stops = failed.map(({ missionId, blockers }) =>
    describeStop(
      missionId,
      blockers,
      overview?.missions.find(({ mission }) => mission.id === missionId),
    ),
  );
  const reasons = stops.map(({ missionId, reason }) => (reason ? `${missionId} (${reason})` : missionId));
  const text = sentences(...done, l10n.t('Not landed: {0}.', listFirstFew(reasons)), error?.detail ?? false);
  const toLand = failed
    .filter(({ blockers }) => blockers.some(({ code }) => code === 'base-wrong-branch'))
    .map(({ missionId }) => missionId);
  if (toLand.length > 0) {
    tell('warning', text, ['landFromHere', 'showMission'], {
      checkout,
      missionId: toLand[0],
      toLand,
      tips,
      message,
    });
  } else offer('warning', text, buttonsFor(stops, { checkout, missionId: first.missionId, tips }));
}

interface Stop {
  missionId: string;
  reason?: string;
  scopeRequest?: string[];
  commands: CommandName[];
}

/** These titles fit many a reason. The mission's row has the one that holds. */
const VAGUE: BlockerCode[] = ['mission-not-completed', 'deps-unmerged'];

function describeStop(missionId: string, blockers: BlockerView[], summary?: MissionSummary): Stop {
  const [why] = causeFirst(blockers);
  if (!why) return { missionId, commands: [] };
  const reason = (summary && VAGUE.includes(why.code) && headline(summary)) || refusalTitle(why);
  return {
    missionId,
    reason,
    scopeRequest: summary?.mission.scopeRequest,
    commands: why.code === 'not-chosen' ? comparingOnce(summary) : commandsForBlocker(why, summary),
  };
}

/** One button compares all the attempts, and none suggests a choice. */
function comparingOnce(summary?: MissionSummary): CommandName[] {
  const { id = '', rivals = [] } = summary?.mission ?? {};
  return rivals.some((rival) => Number(rival.slice(1)) < Number(id.slice(1))) ? [] : ['compare'];
}

/** The ways on for the one mission that has any, or the first way on for each of several. */
function buttonsFor(stops: readonly Stop[], first: Target): OwnCommand[] {
  const actionable = stops.filter(({ commands }) => commands.length > 0);
  const each = actionable.length > 1 ? 1 : 2;
  const buttons = actionable.slice(0, 2).flatMap(({ missionId, scopeRequest, commands }) =>
    commands.slice(0, each).map((name) => {
      const button = commandFor(name, { ...first, missionId, scopeRequest });
      return stops.length > 1 ? { ...button, title: `${missionId}: ${button.title}` } : button;
    }),
  );
  const looks: CommandName[] = buttons.length > 0 ? ['showMission'] : ['showMission', 'showLog'];
  return [...buttons, ...looks.map((name) => commandFor(name, first))];
}

interface PullRequestOutcome {
  missionId: string;
  number: number;
  action: 'opened' | 'updated' | 'unchanged' | 'forgotten';
}

export function describePullRequest({ missionId, number, action }: PullRequestOutcome): string {
  return {
    opened: l10n.t('Opened pull request #{0} for {1}.', number, missionId),
    updated: l10n.t('Updated pull request #{0} of {1}.', number, missionId),
    unchanged: l10n.t('Pull request #{0} of {1} is up to date.', number, missionId),
    forgotten: l10n.t('Tower no longer follows pull request #{0} of {1}.', number, missionId),
  }[action];
}

export function describeFlaky(commands: readonly string[]): string | false {
  return commands.length > 0 && l10n.t('Flaky, and passed only when run again: {0}.', listFirstFew(commands));
}
