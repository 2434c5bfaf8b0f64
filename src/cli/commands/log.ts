import type { Command } from 'commander';
import type { LogOptions } from '../log/show-log';
import { OWN_MISSION } from '../operation-command';
import type { GlobalOptions } from '../terminal/command-line';

export function addLogCommand(program: Command): void {
  program
    .command('log')
    .description("Print what a mission's agents said and did")
    .argument(...OWN_MISSION)
    .option('-f, --follow', 'go on printing, until the mission is merged or abandoned')
    .option('--agent <name>', 'only this agent of the roster, or "worker" or "reviewer"')
    .option('--full', 'add the reasoning, and shorten no prompt, diff or output')
    .addHelpText('after', '\nWith --json, each entry is one line of JSON.')
    .action(async (named: string | undefined, options: LogOptions) => {
      const { project, mission } = await (await import('../open-mission')).openMission(named);
      const { showLog } = await import('../log/show-log');
      await showLog(project, mission.id, { ...options, json: program.opts<GlobalOptions>().json });
    });
}
