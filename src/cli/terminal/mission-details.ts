import { pushedTo } from '../../tower/queries/pull-request-standing';
import { showBlockers } from './blockers';
import { attemptNote, type Listed, STATUS_STYLES } from './missions';
import { showPullRequest } from './pull-requests';
import { oneLine, type Screen } from './screen';
import { spendingInWords } from './spending';
import { shortCommit } from './wording';

const TASK_MARKS = { open: '[ ]', done: '[x]', dropped: '[-]' };

export function showMission(screen: Screen, mission: Listed): void {
  const {
    id,
    title,
    status,
    tasks,
    deps,
    awaited = deps,
    worktree,
    mergedCommit,
    conflicts = [],
    requests = [],
    spending,
    gate,
  } = mission;
  screen.line(['bold', `${id} ${title}`], '  ', [STATUS_STYLES[status], status]);
  const facts = {
    kind: mission.kind === 'survey' && 'survey',
    scope: mission.scope.join(', '),
    requested:
      mission.scopeRequest &&
      `${mission.scopeRequest.join(', ')} (the tower grants it with ${screen.command('mission', id, '--grant-scope')})`,
    base: mission.base,
    after: awaited.join(', '),
    attempt: attemptNote(mission),
    'was after': deps.filter((dep) => !awaited.includes(dep)).join(', '),
    'to build': [mission.agent, mission.model].filter(Boolean).join(', '),
    'to review': [mission.reviewerAgent, mission.reviewerModel].filter(Boolean).join(', '),
    worker: mission.owner,
    agents: spending?.presets.join(', '),
    models: spending?.models.join(', '),
    spent: spending && spendingInWords(spending),
    branch: worktree?.branch,
    worktree: worktree?.path,
    port: worktree && portsOf(worktree),
    ...clearanceFacts(mission),
    pushed: mission.pushed && `${shortCommit(mission.pushed.commit)} to ${pushedTo(mission) ?? ''}`,
    merged: mergedCommit && shortCommit(mergedCommit),
  };
  showFacts(screen, facts);
  if (mission.approval?.isCurrent === false) {
    screen.warn(
      `It has changed since your approval. ${screen.command('approve', id)} shows it as it is now.`,
    );
  }
  if (mission.pullRequest) showPullRequest(screen, mission.pullRequest);

  const sections = {
    'Waits for permission': requests
      .map(
        ({ id: request, agent, summary }) => `${agent}: ${summary}\n→ ${screen.command('permit', request)}`,
      )
      .join('\n'),
    Attention: mission.attention,
    'Sent back': mission.sentBack?.reason,
    Blockers: mission.blockers.join('\n'),
    Conflicts: conflicts.map((conflict) => `${conflict.with}: ${conflict.files.join(', ')}`).join('\n'),
    'Review findings': mission.review?.findings
      .map(({ file, line, text }) => `- ${file ? `${file}${line ? `:${line}` : ''}: ` : ''}${text}`)
      .join('\n'),
    'Failed check': mission.checks?.state === 'failed' && mission.checks.summary,
    Tasks: tasks.map((task, index) => `${TASK_MARKS[task.status]} ${index + 1}. ${task.text}`).join('\n'),
    Context: mission.context,
    Notes: mission.notes.join('\n'),
    Report: mission.report,
  };
  for (const [heading, text] of Object.entries(sections)) {
    if (!text) continue;
    screen.line(['bold', `\n${heading}`]);
    screen.indented(text);
  }
  if (!gate) return;
  screen.line();
  if (gate.ok) screen.done('Every gate passes.');
  showBlockers(screen, gate.blockers);
}

export function showFacts(screen: Screen, facts: Record<string, string | false | null | undefined>): void {
  for (const [label, fact] of Object.entries(facts)) if (fact) screen.line(['dim', label.padEnd(10)], fact);
}

/** How the mission stands with its checks, its reviewer and the person. */
export function clearanceFacts({ checks, review, approval }: Listed): Record<string, string | undefined> {
  const at = ({ commit, isCurrent }: { commit: string; isCurrent?: boolean }): string =>
    `${shortCommit(commit)}${isCurrent === false ? ' (outdated)' : ''}`;
  const author = review?.byPerson ? 'you' : oneLine(review?.reviewer ?? '');
  return {
    checks: checks?.state.replace('-', ' '),
    review: review && `${review.status}, ${review.merge}, by ${author} at ${at(review)}`,
    approved: approval && at(approval),
  };
}

function portsOf({ port, ports = 1 }: { port: number; ports?: number }): string {
  return ports > 1 ? `${port} (to ${port + ports - 1})` : String(port);
}
