import type { Command } from 'commander';
import type { Finding } from '../../tower/model/records';
import { operationCommand, type Success, wholeNumber } from '../operation-command';
import type { Screen } from '../terminal/screen';

export function addFindingCommands(program: Command): void {
  operationCommand(program, 'finding', {
    summary: 'Record a problem or idea outside the work at hand',
    prepare: (finding) => ({ summary: finding.title, ...finding }),
    show: (screen, { finding }) => screen.done(`Recorded ${finding.id}.`),
  })
    .argument('<type>', 'bug, improve, vuln or idea')
    .argument('<title>', 'one line')
    .argument('[summary]', 'what is wrong or could be better')
    .option('--severity <level>', 'low, medium, high or critical')
    .option('--location <path>', 'a path, or path:line')
    .option('--details <text>', 'the evidence')
    .option('--suggested-fix <text>', 'what would fix it')
    .option('--mission <id>', 'the related mission');

  operationCommand(program, 'findings', {
    summary: 'List the findings, or show or change some',
    show: (screen, listing) =>
      listing.finding ? showFinding(screen, listing.finding) : showFindings(screen, listing),
  })
    .argument('[id...]', 'finding ids, such as F1')
    .option('--status <status>', 'open, triaged, fixed or wontfix: with an id the new status, else a filter')
    .option('--note <text>', 'with an id: add a note')
    .option('--planned-as <mission>', 'with an id: the mission whose merge fixes it')
    .option('--remove', 'with an id: delete it for good')
    .option('--type <type>', 'only this type')
    .option('--severity <level>', 'only this severity')
    .option('--mission <id>', "only this mission's")
    .option('--limit <count>', 'findings to list, up to 1000 (default: 100)', wholeNumber)
    .option('--offset <count>', 'findings to skip', wholeNumber);
}

function showFindings(screen: Screen, { findings, total }: Success<'findings'>): void {
  if (findings.length === 0) {
    screen.line('No findings.');
    return;
  }
  screen.table(
    ['ID', 'STATUS', 'TYPE', 'SEVERITY', 'TITLE', 'LOCATION'],
    findings.map(({ id, status, type, severity = '', title, location = '' }) => [
      ['bold', id],
      status,
      type,
      severity,
      title,
      location,
    ]),
  );
  if (findings.length < total) {
    screen.next(`${findings.length} of ${total}. --offset and --limit show the others.`);
  }
}

function showFinding(screen: Screen, finding: Finding): void {
  const { id, title, status, type, severity, location, missionId, author, suggestedFix } = finding;
  screen.line(['bold', `${id} ${title}`]);
  screen.next([status, type, severity, location, missionId, `by ${author}`].filter(Boolean).join(', '));
  for (const text of [
    finding.summary,
    finding.details,
    suggestedFix && `Fix: ${suggestedFix}`,
    ...finding.notes,
  ]) {
    if (text && text !== title) screen.indented(`\n${text}`);
  }
}
