import { l10n } from 'vscode';
import type { MissionSummary, Overview } from '../../tower/queries/overview';
import { pushedTo } from '../../tower/queries/pull-request-standing';
import { describeDrift } from '../../tower/queries/upstreams';
import { hasUnpushedCommits } from '../missions/groups';
import { responseLines, STATE_ICONS, stateAtHead } from '../missions/pull-requests';
import { joined } from '../missions/wording';
import { commandFor } from '../ui/commands';
import { oneLine } from '../ui/plain-text';
import { translated } from '../ui/remedies';
import type { Target } from '../ui/target';
import { commandRows } from './command-rows';
import { ERROR, type Row } from './row';

/** A row for each base that differs from its upstream. An empty tree keeps its welcome text. */
export function driftRows({ drift, missions }: Overview, checkout: string): Row[] {
  return (missions.length > 0 ? drift : []).map((each) => {
    const label = oneLine(translated(describeDrift(each)));
    return {
      checkout,
      base: each.base,
      key: `drift ${each.base}`,
      label,
      tooltip: [label, l10n.t('As last fetched. Sync fetches, and fast-forwards the base.')],
      icon: each.behind === 0 ? 'arrow-up' : each.ahead === 0 ? 'arrow-down' : 'arrow-swap',
      buttons: ['sync'],
    };
  });
}

const TONE_COLORS = {
  good: 'testing.iconPassed',
  bad: ERROR,
  pending: undefined,
  neutral: 'disabledForeground',
};

/** The mission's pull request with its checks and reviews, or else its last push. */
export function pushedRows(summary: MissionSummary, target: Target): Row[] {
  const { pullRequest, pushed } = summary.mission;
  const newer = hasUnpushedCommits(summary) && l10n.t('newer commits are not pushed');
  if (!pullRequest) {
    if (!pushed) return [];
    const label = l10n.t('Pushed to {0}', oneLine(pushedTo(summary.mission) ?? ''));
    return [{ key: 'pushed', label, description: joined(pushed.commit.slice(0, 8), newer), icon: 'cloud' }];
  }
  const label = l10n.t('Pull request #{0}', pullRequest.number);
  const description = joined(stateAtHead(pullRequest), newer);
  const waiting = summary.blockers.find(({ code }) => code === 'pull-request-open');
  const responses = responseLines(pullRequest).map(
    ({ name, verdict, commit, icon, tone, check }, index): Row => ({
      key: String(index),
      label: oneLine(name),
      description: joined(verdict, commit),
      icon,
      color: TONE_COLORS[tone],
      onClick: check === undefined ? undefined : commandFor('openPullRequest', { ...target, check }),
    }),
  );
  return [
    {
      ...target,
      key: 'pull request',
      label,
      description,
      tooltip: [label, description, waiting?.detail, pullRequest.url],
      icon: STATE_ICONS[pullRequest.state],
      buttons: ['openPullRequest'],
      isExpanded: true,
      children: [
        ...responses,
        ...commandRows(pullRequest.state === 'merged' && waiting ? ['sync'] : [], target),
      ],
    },
  ];
}
