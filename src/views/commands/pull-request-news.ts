import { l10n } from 'vscode';
import { clip } from '../../platform/text';
import type { MissionSummary } from '../../tower/queries/overview';
import type { BlockerView } from '../../tower/queries/results';
import { commandsForBlocker, remedyInWords } from '../missions/remedies';
import { sentences } from '../missions/wording';
import { tell } from '../ui/notifications';
import { oneLine } from '../ui/plain-text';
import type { Workbench } from '../workbench/workbench';

/** Tells once that a pull request was merged or needs a person. What was so at the first look is only in the tree. */
export function announcePullRequests({ context, repositories }: Workbench): void {
  const lastSeen = new WeakMap<object, Map<string, string>>();

  function follow(): void {
    for (const repository of repositories.all) {
      const { overview, checkout } = repository;
      if (!overview) continue;
      const before = lastSeen.get(repository);
      lastSeen.set(
        repository,
        new Map(overview.missions.map((summary) => [summary.mission.id, newsOf(summary)])),
      );
      for (const summary of overview.missions) {
        const known = before?.get(summary.mission.id);
        if (known !== undefined && known !== newsOf(summary)) announce(summary, checkout);
      }
    }
  }

  follow();
  context.subscriptions.push(repositories.onDidChange(follow));
}

/** It changes when there is something to tell. */
function newsOf(summary: MissionSummary): string {
  return troubleOf(summary)?.code ?? summary.mission.pullRequest?.state ?? '';
}

function troubleOf({ blockers }: MissionSummary): BlockerView | undefined {
  return blockers.find(({ code }) => code === 'pull-request-closed' || code === 'pull-request-stalled');
}

function announce(summary: MissionSummary, checkout: string): void {
  const { id, pullRequest } = summary.mission;
  const target = { checkout, missionId: id };
  const trouble = troubleOf(summary);
  if (trouble) {
    const commands = [...commandsForBlocker(trouble, summary).slice(0, 1), 'showMission' as const];
    tell(
      'warning',
      sentences(`${id} · ${oneLine(clip(trouble.detail, 300))}`, remedyInWords(trouble) ?? false),
      commands,
      target,
    );
  } else if (pullRequest?.state === 'merged') {
    tell(
      'info',
      l10n.t('Pull request #{0} of {1} is merged.', pullRequest.number, id),
      ['openPullRequest'],
      target,
    );
  }
}
