import { constants } from 'node:os';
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
    .action(async (_mission, _command, { hold }: { hold?: boolean }, { args }: Command) => {
      const words = commandIn(process.argv);
      const [named] = args.slice(0, args.length - words.length);
      const { project, mission } = await (await import('../open-mission')).openMission(named);
      const { execute, runWork } = await import('../exec');
      const status = await (words.length > 0 ? execute(project, mission, words) : runWork(project, mission));
      process.exitCode = status;
      // A shell stops its loop or script only if the command has died of Ctrl-C, and not if it exits with 130.
      if (status === 128 + constants.signals.SIGINT && !hold && process.platform !== 'win32') {
        process.removeAllListeners('SIGINT').kill(process.pid, 'SIGINT');
      }
    });
}

function commandIn(line: readonly string[]): string[] {
  return line.includes('--') ? line.slice(line.indexOf('--') + 1) : [];
}

/**
 * Judges an `exec` line before the parser does, which would take the `--version` of `tower exec M1 npm --version`
 * for its own, and report success.
 */
export function checkExecLine(line: readonly string[]): void {
  const own = line.includes('--') ? line.slice(0, line.indexOf('--')) : line;
  const takesValue = (option?: string): boolean => option === '-C' || option === '--as';
  const [command, , stray] = own.filter((word, at) => !word.startsWith('-') && !takesValue(own[at - 1]));
  if (command !== 'exec') return;
  if (stray !== undefined) {
    throw new CodedError('invalid-argument', 'Put -- before the command, as in `tower exec M1 -- npm test`.');
  }
  if (line.includes('--') && commandIn(line).length === 0) {
    throw new CodedError(
      'invalid-argument',
      'No command follows --. Name one, or leave -- out to run worktrees.run.',
    );
  }
}
