import * as vscode from 'vscode';
import type { Log } from '../../platform/events';
import { type PullRequestView, webAddress } from '../../tower/queries/pull-request-standing';
import type { InputOf } from '../../tower/registry';
import type { PickedMission } from '../missions/pick';
import { responseLines } from '../missions/pull-requests';
import { missionLabel, sentences } from '../missions/wording';
import { confirm, tell, tellWarnings } from '../ui/notifications';
import { missionCommand, perform } from '../workbench/perform';
import { showRefusal } from '../workbench/refusals';
import type { Workbench } from '../workbench/workbench';
import { confirmLanding } from './before-landing';
import { describePullRequest } from './landing-outcome';
import { announcePullRequests } from './pull-request-news';

const { l10n } = vscode;

const MOST_RESPONSES_LISTED = 12;

export function registerPullRequests(workbench: Workbench): void {
  const { log } = workbench;
  const forWhich = l10n.t('A pull request for which mission?');
  const ofWhich = l10n.t('The pull request of which mission?');
  missionCommand(workbench, 'createPullRequest', forWhich, (picked) => submit(log, picked));
  missionCommand(workbench, 'updatePullRequest', ofWhich, (picked) => submit(log, picked));
  missionCommand(workbench, 'createNewPullRequest', forWhich, (picked) =>
    submit(log, picked, { again: true }),
  );
  missionCommand(workbench, 'forgetPullRequest', ofWhich, (picked) => forget(log, picked));
  missionCommand(workbench, 'mergePullRequest', ofWhich, (picked) => merge(log, picked));
  missionCommand(workbench, 'openPullRequest', ofWhich, (picked, { check }) => open(picked, check));
  announcePullRequests(workbench);
}

async function submit(log: Log, picked: PickedMission, { again = false } = {}): Promise<void> {
  const { id } = picked.mission;
  if (!(await confirmLanding(log, picked.repository, [id], 'push'))) return;
  await call(log, picked, l10n.t('Pushing {0}', id), { again, expectedTip: picked.tips[id] });
}

async function forget(log: Log, picked: PickedMission): Promise<void> {
  const { pullRequest } = picked.mission;
  if (pullRequest?.state === 'open') {
    const question = l10n.t('Stop following pull request #{0}?', pullRequest.number);
    const detail = l10n.t('It stays open on the forge. Its checks and reviews no longer reach the worker.');
    if (!(await confirm(question, detail, l10n.t('Forget')))) return;
  }
  await call(log, picked, missionLabel(picked.mission), { forget: true });
}

/** The forge is told to merge the head that the question names, and no other. */
async function merge(log: Log, picked: PickedMission): Promise<void> {
  const { mission, tips, range, target } = picked;
  const { id, pullRequest } = mission;
  if (!pullRequest) {
    tellOfNone(picked);
    return;
  }
  const { number, head } = pullRequest;
  const shown = tips[id] ?? head;
  if (!head.startsWith(shown) && shown !== range?.after) {
    const text = l10n.t('{0} has changed since it was shown. Nothing was merged.', id);
    tell('warning', text, ['showChanges', 'openPullRequest'], target);
    return;
  }
  if (!(await confirmLanding(log, picked.repository, [id], 'merge'))) return;
  const detail = [
    missionLabel(mission),
    l10n.t('The forge merges commit {0} into {1}, for everyone.', head.slice(0, 8), mission.base),
    '',
    listResponses(pullRequest),
  ].join('\n');
  if (await confirm(l10n.t('Merge pull request #{0}?', number), detail, l10n.t('Merge'))) {
    await call(log, picked, l10n.t('Merging {0}', id), { merge: true, expectedTip: head });
  }
}

/** One to a line. Those that passed come last, so that a long list cuts off only those. */
function listResponses(pullRequest: PullRequestView): string {
  const lines = responseLines(pullRequest)
    .toSorted((a, b) => Number(a.tone === 'good') - Number(b.tone === 'good'))
    .map(({ name, verdict }) => `${name}: ${verdict}`);
  const shown = lines.slice(0, MOST_RESPONSES_LISTED).join('\n');
  const rest = lines.length - MOST_RESPONSES_LISTED;
  if (rest > 0) return l10n.t('{0} and {1} more', shown, rest);
  return shown || l10n.t('It has no checks or reviews on the forge.');
}

async function call(
  log: Log,
  picked: PickedMission,
  title: string,
  args: Omit<InputOf<'pr'>, 'missionId'>,
): Promise<void> {
  const { repository, mission, target } = picked;
  const result = await perform(repository, title, 'pr', { missionId: mission.id, ...args });
  if (!result.ok) {
    showRefusal(log, picked, result.blockers);
    return;
  }
  const { action, pullRequest, warnings = [] } = result;
  // A merge is announced when the state shows it, whoever made it.
  if (action === 'merged') {
    tellWarnings(warnings, ['sync'], target);
    return;
  }
  const text = describePullRequest({ missionId: mission.id, number: pullRequest.number, action });
  const level = warnings.length > 0 ? 'warning' : 'info';
  tell(level, sentences(text, ...warnings), action === 'forgotten' ? [] : ['openPullRequest'], target);
}

async function open(picked: PickedMission, check?: string): Promise<void> {
  const { pullRequest } = picked.mission;
  if (!pullRequest) {
    tellOfNone(picked);
    return;
  }
  const url = pullRequest.checks.find(({ name }) => name === check)?.url ?? pullRequest.url;
  const address = webAddress(url);
  if (address) await vscode.env.openExternal(vscode.Uri.parse(address, true));
  else {
    tell('warning', l10n.t('The forge gave a link that is no web address, so it was not opened: {0}', url));
  }
}

function tellOfNone({ mission, target }: PickedMission): void {
  tell('info', l10n.t('{0} has no pull request.', mission.id), ['createPullRequest'], target);
}
