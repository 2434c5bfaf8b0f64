import type { Command } from 'commander';
import type { SpendingView } from '../../tower/queries/results';
import { operationCommand, type Success, wholeNumber } from '../operation-command';
import type { Screen, Span } from '../terminal/screen';
import { explainMarks, spendingCells } from '../terminal/spending';

export function addSpendingCommand(program: Command): void {
  operationCommand(program, 'spending', {
    summary: 'Show tokens and cost for each day, mission and agent',
    needsHeading: true,
    show: showSpending,
  })
    .argument('[mission...]', 'only these missions')
    .option('--days <count>', 'days to list (default: 7)', wholeNumber)
    .option('--limit <count>', 'missions to look at (default: 20)', wholeNumber);
}

function showSpending(screen: Screen, { days, missions, more, warnings }: Success<'spending'>): void {
  screen.warnAll(warnings);
  if (days.length + missions.length === 0) screen.line('Nothing has been spent.');
  if (days.length > 0) {
    screen.table(
      ['DAY', 'TOKENS', 'COST', 'AGENT', 'MODEL'],
      days.flatMap(({ day, spending, parts }): Span[][] =>
        parts.length === 1
          ? [[['bold', day], ...cellsOf(spending)]]
          : [[['bold', day], ...spendingCells(spending)], ...parts.map((part) => ['', ...cellsOf(part)])],
      ),
    );
    if (missions.length > 0) screen.line();
  }
  if (missions.length > 0) {
    screen.table(
      ['MISSION', 'NAME', 'TOKENS', 'COST', 'AGENT', 'MODEL'],
      missions.flatMap(({ id, title, spending, agents }): Span[][] => [
        [['bold', id], ['bold', title], ...spendingCells(spending)],
        ...agents.map((agent) => ['', agent.name, ...cellsOf(agent.spending)]),
      ]),
    );
  }
  explainMarks(
    screen,
    [...days, ...missions].map(({ spending }) => spending),
  );
  if (more > 0) screen.next(`Older missions left out: ${more}. --limit takes in more.`);
}

function cellsOf(spending: SpendingView): string[] {
  return [...spendingCells(spending), spending.presets.join(', '), spending.models.join(', ')];
}
