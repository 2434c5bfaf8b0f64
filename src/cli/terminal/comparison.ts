import { render } from '../../platform/phrase';
import { BLOCKERS } from '../../tower/gates/table/index';
import { duration } from '../../tower/queries/duration';
import type { OutputOf } from '../../tower/registry';
import { showPatch } from './patch';
import type { Screen, Span } from './screen';
import { explainMarks, spendingCells } from './spending';
import { counted, shortCommit } from './wording';

type Comparison = OutputOf<'compare'>;
type Compared = Comparison['missions'][number];

const ROWS: Record<string, (mission: Compared) => Span> = {
  title: ({ title }) => title,
  status: ({ status, chosen }) => (chosen ? `${status}, chosen` : status),
  agent: ({ spending, owner, agent = '' }) => spending?.presets.join(', ') ?? (owner ? '' : agent),
  model: ({ spending, owner, model = '' }) => spending?.models.join(', ') ?? (owner ? '' : model),
  commit: ({ tip }) => (tip ? shortCommit(tip) : ''),
  gates: gatesOf,
  conflicts: ({ conflicts }) =>
    conflicts.length > 0 ? ['red', `with ${conflicts.map((each) => each.with).join(', ')}`] : '',
  checks: ({ checks }) => (!checks ? '' : checks.passed ? ['green', 'passed'] : ['red', 'failed']),
  review: reviewOf,
  changes: ({ tip, kind, changes: { files, added, removed } }) =>
    tip && kind === 'build' ? `${counted(files, 'file')}, +${added} -${removed}` : '',
  uncommitted: ({ changes: { uncommitted } }) =>
    uncommitted > 0 ? ['yellow', counted(uncommitted, 'file')] : '',
  tokens: ({ spending }) => spendingCells(spending)[0],
  cost: ({ spending }) => spendingCells(spending)[1],
  time: ({ workMs }) => (workMs === undefined ? '' : render(duration(workMs))),
};

/** A column for each mission. A row that is empty for all is left out. */
export function showComparison(screen: Screen, { missions, forecast }: Comparison): void {
  const rows = Object.entries(ROWS)
    .map(([label, cellOf]) => ({ label, cells: missions.map(cellOf) }))
    .filter(({ cells }) => cells.some(Boolean))
    .map(({ label, cells }): Span[] => [['dim', label], ...cells.map((cell) => cell || '-')]);
  screen.table(['', ...missions.map(({ id }) => id)], rows);
  explainMarks(
    screen,
    missions.map(({ spending }) => spending),
  );
  if (forecast) screen.warn(forecast.summary);
}

/** A survey's report is all of its work. */
export function showReports(screen: Screen, missions: readonly Compared[]): void {
  for (const { id, report } of missions) {
    screen.line(['bold', `\nReport of ${id}`]);
    screen.indented(report ?? 'None yet.');
  }
}

export function showDifference(screen: Screen, difference: NonNullable<Comparison['difference']>): void {
  const { from, to, files, patch, truncated, includesBase } = difference;
  screen.line();
  if (files.length === 0) screen.line(`${from} and ${to} have committed the same.`);
  else screen.line(['bold', `From ${from} (-) to ${to} (+): ${counted(files.length, 'file')}`]);
  if (includesBase) {
    screen.warn('They began at different commits of the base, whose own changes show here too.');
  }
  showPatch(screen, patch);
  if (patch && truncated) screen.warn('The patch is cut short.');
}

/** The choice is what the comparison is for, so it is no mark against an attempt. */
function gatesOf({ gate, status }: Compared): Span {
  if (!gate) return '';
  if (status !== 'completed') return 'not completed';
  const codes = gate.blockers.map(({ code }) => code).filter((code) => code !== 'not-chosen');
  if (codes.length === 0) return ['green', 'pass'];
  return [codes.every((code) => BLOCKERS[code].landing === 'fixes') ? 'plain' : 'red', codes.join(', ')];
}

function reviewOf({ review, isReviewOutdated }: Compared): Span {
  if (!review) return '';
  const { status, merge, findings } = review;
  const text = [status, merge, findings.length > 0 && counted(findings.length, 'finding')]
    .filter(Boolean)
    .join(', ');
  if (isReviewOutdated) return ['yellow', `outdated: ${text}`];
  return [status === 'clean' && merge === 'merge' ? 'green' : 'red', text];
}
