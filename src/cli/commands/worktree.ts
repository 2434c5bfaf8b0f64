import type { Command } from 'commander';
import { CodedError } from '../../platform/errors';
import { OWN_MISSION } from '../operation-command';
import type { GlobalOptions } from '../terminal/command-line';
import { printJson } from '../terminal/screen';

export function addWorktreeCommands(program: Command): void {
  program
    .command('path')
    .description("Print the folder of a mission's worktree, and nothing else")
    .argument(...OWN_MISSION)
    .action(async (named?: string) => {
      const { mission } = await (await import('../open-mission')).openMission(named);
      const { path } = await (await import('../../tower/checks/run-command')).placeOf(mission);
      if (program.opts<GlobalOptions>().json) printJson({ ok: true, missionId: mission.id, path });
      // A shell reads this, so it is not tidied as text for people is.
      else process.stdout.write(`${path}\n`);
    });

  program
    .command('exec')
    .description("Run a command in a mission's worktree, with its variables and port")
    .usage('[options] [mission] [-- command...]')
    .argument(...OWN_MISSION)
    .argument('[command...]', 'a program and its arguments, after --; by default worktrees.run')
    .option('--hold', 'wait for Enter at the end, so that a terminal which was opened for it stays')
    .addHelpText('after', "\nThe exit status is the command's own, or 2 where Tower refuses to start it.")
    .action(async (_mission, _command, _options, { args }: Command) => {
      const { named, words } = splitOperands(args, process.argv.slice(2));
      const { project, mission } = await (await import('../open-mission')).openMission(named);
      const { execute, runWork } = await import('../exec');
      process.exitCode = await (words.length > 0
        ? execute(project, mission, words)
        : runWork(project, mission));
    });
}

/** The parser drops the `--`, and without one it takes the command's options for Tower's. So this reads the line as typed. */
function splitOperands(operands: string[], line: string[]): { named?: string; words: string[] } {
  const dashes = line.indexOf('--');
  const words = dashes < 0 ? operands.slice(1) : line.slice(dashes + 1);
  const [named, ...stray] = operands.slice(0, operands.length - words.length);
  const isWhole = words.every((word, index) => word === line.at(index - words.length));
  if (stray.length === 0 && isWhole) return { named, words };
  throw new CodedError('invalid-argument', 'Put -- before the command, as in `tower exec M1 -- npm test`.');
}
