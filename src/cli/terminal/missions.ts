import { render } from '../../platform/phrase';
import type { MissionStatus } from '../../tower/model/records';
import { pullRequestInBrief, pushedTo } from '../../tower/queries/pull-request-standing';
import type { MissionView } from '../../tower/queries/results';
import type { OutputOf } from '../../tower/registry';
import { showBlockers } from './blockers';
import { showPullRequest } from './pull-requests';
import type { Screen, Span, Style } from './screen';
import { explainMarks, spendingCells, spendingInWords } from './spending';
import { shortCommit } from './wording';

type Status = OutputOf<'status'>;
type Listed = MissionView &
  Partial<Pick<Status['missions'][number], 'conflicts' | 'attention' | 'requests' | 'spending' | 'gate'>>;

const STATUS_STYLES: Record<MissionStatus, Style> = {
  planned: 'plain',
  active: 'blue',
  blocked: 'red',
  paused: 'yellow',
  completed: 'green',
  merged: 'magenta',
  abandoned: 'dim',
};
const TASK_MARKS = { open: '[ ]', done: '[x]', dropped: '[-]' };

export function showStatus(screen: Screen, { base, counts, total, missions }: Status, offset = 0): void {
  if (total === 0) {
    screen.line(`No missions yet${base ? ` on ${base}` : ''}.`);
    screen.next('Create one with `tower new TITLE --scope GLOB`, or several with `tower plan FILE`.');
    return;
  }
  const tally = Object.entries(counts).flatMap(([status, count]) => (count > 0 ? `${count} ${status}` : []));
  screen.line(['bold', base ?? 'No base'], `: ${tally.join(', ')}`);
  if (missions.length > 0) {
    screen.line();
    showMissions(screen, missions, base);
  }
  const seen = offset + missions.length;
  if (seen < total) {
    screen.next(`${total - seen} more: ${screen.command('status', '--offset', String(seen))}`);
  }
}

export function showMissions(
  screen: Screen,
  missions: readonly Listed[],
  repositoryBase: string | null,
): void {
  screen.table(
    ['ID', 'STATUS', 'TITLE', 'BASE', 'TASKS', 'WORKER', 'AFTER', 'TOKENS', 'COST', 'REMOTE', 'NOTE'],
    missions.map((mission) => {
      const { id, status, title, base, tasks, owner, deps, awaited = deps } = mission;
      const closed = tasks.filter((task) => task.status !== 'open').length;
      const progress = tasks.length > 0 ? `${closed}/${tasks.length}` : '';
      return [
        ['bold', id],
        [STATUS_STYLES[status], status],
        title,
        base === repositoryBase ? '' : base,
        progress,
        owner ?? '',
        awaited.join(' '),
        ...spendingCells(mission.spending),
        onTheRemote(mission),
        noteOn(mission),
      ];
    }),
  );
  explainMarks(
    screen,
    missions.map(({ spending }) => spending),
  );
  if (missions.some(({ requests }) => requests)) {
    screen.next(`A person answers with ${screen.command('permit')}.`);
  }
}

function onTheRemote({ pullRequest, pushed }: Listed): string {
  if (pullRequest) return render(pullRequestInBrief(pullRequest));
  return pushed ? `pushed to ${pushed.remote}` : '';
}

/** The one thing that most needs saying about a mission. */
function noteOn({
  status,
  blockers: [blocker],
  attention,
  requests: [request] = [],
  scopeRequest,
  sentBack,
  busy,
  conflicts = [],
  gate,
}: Listed): Span {
  if (status === 'merged' || status === 'abandoned') return '';
  if (request) return ['yellow', `waits for permission: ${request.summary}`];
  const urgent = blocker ?? attention ?? (scopeRequest && `asks for ${scopeRequest.join(', ')}`);
  if (urgent) return ['yellow', urgent.slice(0, 200)];
  if (sentBack) return ['yellow', 'sent back'];
  if (busy) return `${busy} under way`;
  if (conflicts.length > 0) {
    return ['yellow', `conflicts with ${conflicts.map((each) => each.with).join(', ')}`];
  }
  if (!gate || status !== 'completed') return '';
  return gate.ok ? ['green', 'can merge'] : gate.blockers.map(({ code }) => code).join(', ');
}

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
    'was after': deps.filter((dep) => !awaited.includes(dep)).join(', '),
    'to build': [mission.agent, mission.model].filter(Boolean).join(', '),
    'to review': [mission.reviewerAgent, mission.reviewerModel].filter(Boolean).join(', '),
    worker: mission.owner,
    agents: spending?.presets.join(', '),
    models: spending?.models.join(', '),
    spent: spending && spendingInWords(spending),
    branch: worktree?.branch,
    worktree: worktree?.path,
    pushed: mission.pushed && `${shortCommit(mission.pushed.commit)} to ${pushedTo(mission) ?? ''}`,
    merged: mergedCommit && shortCommit(mergedCommit),
  };
  for (const [label, fact] of Object.entries(facts)) if (fact) screen.line(['dim', label.padEnd(10)], fact);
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
