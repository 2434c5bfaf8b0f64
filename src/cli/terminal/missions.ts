import { render } from '../../platform/phrase';
import type { MissionStatus } from '../../tower/model/records';
import { standingAmongAttempts } from '../../tower/queries/attempt-standing';
import { pullRequestInBrief } from '../../tower/queries/pull-request-standing';
import type { MissionView } from '../../tower/queries/results';
import type { OutputOf } from '../../tower/registry';
import type { Screen, Span, Style } from './screen';
import { explainMarks, spendingCells } from './spending';

type Status = OutputOf<'status'>;
export type Listed = MissionView & Partial<Status['missions'][number]>;

export const STATUS_STYLES: Record<MissionStatus, Style> = {
  planned: 'plain',
  active: 'blue',
  blocked: 'red',
  paused: 'yellow',
  completed: 'green',
  merged: 'magenta',
  abandoned: 'dim',
};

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
    [
      'ID',
      'STATUS',
      'TITLE',
      'BASE',
      'TASKS',
      'WORKER',
      'AFTER',
      'ATTEMPT',
      'TOKENS',
      'COST',
      'REMOTE',
      'GATES',
      'NOTE',
    ],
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
        attemptNote(mission),
        ...spendingCells(mission.spending),
        onTheRemote(mission),
        gatesOf(mission),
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

/** How an attempt stands among the others. Empty for any other mission. */
export function attemptNote(mission: Listed): string {
  return render(standingAmongAttempts(mission) ?? '');
}

function onTheRemote({ pullRequest, pushed }: Listed): string {
  if (pullRequest) return render(pullRequestInBrief(pullRequest));
  return pushed ? `pushed to ${pushed.remote}` : '';
}

/** An unfinished mission fails several gates only because it is unfinished. */
function gatesOf({ status, gate }: Listed): Span {
  if (!gate || status !== 'completed') return '';
  return gate.ok ? ['green', 'can merge'] : gate.blockers.map(({ code }) => code).join(', ');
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
  approval,
  undoneBy,
}: Listed): Span {
  if (undoneBy) return `undone by ${undoneBy}`;
  if (status === 'merged' || status === 'abandoned') return '';
  if (request) return ['yellow', `waits for permission: ${request.summary}`];
  const urgent = blocker ?? attention ?? (scopeRequest && `asks for ${scopeRequest.join(', ')}`);
  if (urgent) return ['yellow', urgent.slice(0, 200)];
  if (sentBack) return ['yellow', 'sent back'];
  if (busy) return `${busy} under way`;
  const warnings = [
    conflicts.length > 0 && `conflicts with ${conflicts.map((each) => each.with).join(', ')}`,
    approval?.isCurrent === false && 'changed since your approval',
  ];
  return ['yellow', warnings.filter(Boolean).join('; ')];
}
