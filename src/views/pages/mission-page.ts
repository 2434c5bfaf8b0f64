import { l10n } from 'vscode';
import { printable } from '../../platform/text';
import type { Config } from '../../tower/config/schema';
import type { MissionDetail, MissionSummary } from '../../tower/queries/overview';
import type { AgentView } from '../../tower/queries/results';
import { spendingOf } from '../../tower/queries/spending';
import { approvalOf } from '../../tower/rules/approval';
import { covers, isOpen } from '../../tower/rules/lifecycle';
import type { MissionCommand } from '../contributions/commands';
import { actionsFor, APPLIES, waysToTheBase } from '../missions/actions';
import { listedFiles } from '../missions/file-changes';
import { groupOf, hasUnpushedCommits, isAtWork, serving, tipsOf, workerOf } from '../missions/groups';
import { responseLines, stateAtHead } from '../missions/pull-requests';
import { agentKind, amountSpent, sandboxNote } from '../missions/spending';
import { agentActivity, joined, ownBase } from '../missions/wording';
import { checklist, requestsOf } from './checklist';
import { missionCard } from './mission-card';
import type { MissionPage, PageAgent, PagePullRequest } from './wire';

const MOST_ACTIONS = 4;

/** All that the page shows but the titles of its buttons and what depends on the agent that it follows. */
export function describeMission(
  detail: MissionDetail,
  config: Config,
  repositoryBase?: string | null,
): Omit<MissionPage, 'target' | 'actions' | 'agent' | 'unsent'> {
  const { mission, reviews, agents, history } = detail;
  const { kind, scope, tasks, context, report, notes, worktree } = mission;
  const tip = isOpen(mission) ? detail.range?.after : undefined;
  return {
    ...missionCard(detail),
    kind,
    scope,
    tasks,
    notes,
    reviews: reviews.map((review) => ({
      ...review,
      isOutdated: tip !== undefined && !covers(detail, review.commit, tip),
    })),
    history,
    context: printable(context),
    report: report && printable(report),
    tips: mission.status === 'completed' ? tipsOf([detail]) : undefined,
    scopeRequest: mission.scopeRequest,
    branch: worktree?.branch,
    base: ownBase(mission, repositoryBase),
    allowed: actionsFor(detail),
    requests: requestsOf(detail),
    gates: checklist(detail, config),
    pullRequest: pullRequestOf(detail),
    files: listedFiles(detail),
    incoming: detail.merge && { base: mission.base, files: detail.merge.incoming },
    agents: agents.map(describeAgent),
  };
}

export function nextSteps(summary: MissionSummary, config: Config): MissionCommand[] {
  const { mission, reviews, range, files, uncommitted } = summary;
  const look: MissionCommand[] = files.length + uncommitted.length > 0 ? ['showChanges'] : [];
  const approval = approvalOf(summary, reviews, range?.after);
  const approve: MissionCommand[] = approval?.isCurrent ? [] : ['approve'];
  const isReady = ['ready', 'pushed'].includes(groupOf(summary));
  const onward = isReady ? waysToTheBase(summary).filter((action) => action !== 'preflight') : [];
  const likely: MissionCommand[] =
    mission.status !== 'completed'
      ? ['spawnWorker', 'resume', ...look, 'commit', 'complete', 'pause', 'undo']
      : approval?.isCurrent === false
        ? ['showChangesSinceReview', 'approve', 'requestChanges', ...onward.slice(-1), ...look]
        : isReady
          ? [...onward, ...look, ...(mission.pullRequest ? [] : approve), 'requestChanges']
          : [...look, 'showChangesSinceReview', ...approve, 'requestChanges'];
  const steps = withChoice(summary, likely)
    .filter((action) => APPLIES[action](summary))
    .slice(0, MOST_ACTIONS);
  return config['worktrees.run'] && APPLIES.runMission(summary) ? [...steps, 'runMission'] : steps;
}

/** Once an attempt is completed, the choice comes before all else. */
function withChoice({ mission }: MissionSummary, steps: MissionCommand[]): MissionCommand[] {
  if (mission.chosen !== false) return steps;
  return mission.status === 'completed' ? ['compare', 'choose', ...steps] : [...steps, 'compare'];
}

/** The agent that was asked for, or else the one that a person most likely wants to hear. */
export function agentToFollow(summary: MissionSummary, wanted?: string): string | undefined {
  const { agents } = summary;
  const named = agents.find(({ name }) => name === wanted);
  const worker = workerOf(summary) ?? agents.findLast(({ role }) => role === 'worker');
  return (named ?? serving(summary).find(isAtWork) ?? worker ?? agents.at(-1))?.name;
}

function pullRequestOf(summary: MissionSummary): PagePullRequest | undefined {
  const { pullRequest } = summary.mission;
  return (
    pullRequest && {
      title: l10n.t('Pull request #{0}', pullRequest.number),
      note: joined(
        stateAtHead(pullRequest),
        hasUnpushedCommits(summary) && l10n.t('newer commits are not pushed'),
      ),
      responses: responseLines(pullRequest),
    }
  );
}

function describeAgent(agent: AgentView): PageAgent {
  const { name, state, attention } = agent;
  return {
    name,
    description: joined(
      agentActivity(agent),
      agentKind(agent),
      amountSpent(spendingOf([agent])),
      sandboxNote(agent),
    ),
    state: state === 'manual' || state === 'retired' ? state : isAtWork(agent) ? 'at-work' : 'resting',
    attention: state === 'retired' ? undefined : attention,
  };
}
