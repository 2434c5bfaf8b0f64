import type { Command } from 'commander';
import type { GlobalOptions } from '../terminal/command-line';
import { printJson, Screen } from '../terminal/screen';

export function addScoutCommands(program: Command): void {
  program
    .command('scout')
    .description("Use Scout's classifier; it needs no repository")
    .command('classify')
    .description('Judge saved reasoning. A verdict is a heuristic of writing style')
    .argument('<files...>', 'text files of reasoning')
    .option('--profile <file>', 'a phrase profile to use in place of the default one')
    .action(async (files: string[], { profile }: { profile?: string }) => {
      const { classifyFiles } = await import('../../scout/classifier/files');
      const results = await classifyFiles(files, profile);
      if (program.opts<GlobalOptions>().json) printJson(results);
      else {
        new Screen(process.stdout).table(
          ['FILE', 'VERDICT', 'SCORE', 'REASON'],
          results.map(({ file, verdict, score, reason }) => [
            file,
            ['bold', verdict],
            score.toFixed(2),
            reason,
          ]),
        );
      }
    });
}
