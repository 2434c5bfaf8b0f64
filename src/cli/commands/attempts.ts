import type { Command } from 'commander';
import { LIMITS } from '../../platform/limits';
import { AGENT, MISSION, operationCommand, wholeNumber } from '../operation-command';
import { showComparison, showDifference, showReports } from '../terminal/comparison';

export function addAttemptCommands(program: Command): void {
  operationCommand(program, 'attempt', {
    summary: "Plan another attempt at a mission's work, from the start",
    show(screen, { mission: { id, siblings = [] }, forecast, dryRun }) {
      if (forecast) screen.warn(forecast.summary);
      const what = `${id}, beside ${siblings.join(', ')}`;
      screen.done(
        dryRun
          ? `It would be ${what}. Nothing was stored.`
          : `Planned ${what}. None lands until it is chosen.`,
      );
      if (!dryRun) {
        screen.next(`Next: ${screen.command('spawn', id)}, and later ${screen.command('compare', id)}.`);
      }
    },
  })
    .argument(...MISSION)
    .option(...AGENT)
    .option('--model <model>', "its worker's model")
    .option('-n, --dry-run', 'say what it would cost, and store nothing');

  operationCommand(program, 'compare', {
    summary: 'Set missions side by side, and show the diff between two',
    prepare: ({ patch, ...given }) => ({ maxBytes: patch === false ? 0 : LIMITS.requestBytes, ...given }),
    show(screen, comparison) {
      const { missions, difference } = comparison;
      showComparison(screen, comparison);
      if (missions.every(({ kind }) => kind === 'survey')) showReports(screen, missions);
      else if (difference) showDifference(screen, difference);
      else if (missions.length > 2) screen.next('Name two of them to see the diff between them.');
      if (missions.some(({ gate }) => gate?.blockers.some(({ code }) => code === 'not-chosen'))) {
        screen.next(`\nPick the one to land with ${screen.command('choose', 'ID')}.`);
      }
    },
  })
    .argument('<missions...>', 'mission ids; one alone stands for all of its attempts')
    .option('--no-patch', 'leave out the diff')
    .option('--max-bytes <count>', 'the longest patch (default and limit: 4 MiB)', wholeNumber);

  operationCommand(program, 'choose', {
    summary: 'Pick the attempt that may land, and abandon the others',
    show(screen, { mission: { id, status }, abandoned, dependants, warnings }) {
      screen.done(`Chose ${id}.${abandoned.length > 0 ? ` Abandoned ${abandoned.join(', ')}.` : ''}`);
      if (dependants.length > 0) screen.line(`Waiting for it: ${dependants.join(', ')}.`);
      screen.warnAll(warnings);
      if (abandoned[0]) screen.next(`${screen.command('undo', abandoned[0])} brings that attempt back.`);
      if (status === 'completed') screen.next(`Next: ${screen.command('land', id)}.`);
    },
  }).argument(...MISSION);
}
