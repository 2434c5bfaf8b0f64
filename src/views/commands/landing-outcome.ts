import { l10n } from 'vscode';
import type { Log } from '../../platform/events';
import { listFirstFew } from '../../platform/phrase';
import type { OutputOf } from '../../tower/registry';
import type { CommandName } from '../contributions/commands';
import { causeFirst } from '../missions/groups';
import { describeBlockers, refusalTitle } from '../missions/remedies';
import type { OpenRepository } from '../repositories/open-repository';
import { tell } from '../ui/notifications';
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
  { checkout }: OpenRepository,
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
  const reasons = failed.map(({ missionId, blockers }) => {
    const [why] = causeFirst(blockers);
    return why ? `${missionId} (${refusalTitle(why)})` : missionId;
  });
  const toLand = failed
    .filter(({ blockers }) => blockers.some(({ code }) => code === 'base-wrong-branch'))
    .map(({ missionId }) => missionId);
  tell(
    'warning',
    sentences(...done, l10n.t('Not landed: {0}.', listFirstFew(reasons)), error?.detail ?? false),
    toLand.length > 0 ? ['landFromHere', 'showMission'] : ['showMission', 'showLog'],
    { checkout, missionId: first.missionId, toLand, tips, message },
  );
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

export function sentences(...parts: (string | false)[]): string {
  return parts.filter(Boolean).join(' ');
}
