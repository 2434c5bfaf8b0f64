import { type Command, Option } from 'commander';
import { CodedError } from '../../platform/errors';
import type { Classification, Sensitivity } from '../../scout/wire';
import type { GlobalOptions } from '../terminal/command-line';
import { printJson, Screen } from '../terminal/screen';

interface ClassifyOptions {
  profile?: string;
  baseline?: string;
  catches?: string;
  sensitivity?: Sensitivity;
}

export function addScoutCommands(program: Command): void {
  program
    .command('scout')
    .description("Use Scout's classifier; it needs no repository")
    .command('classify')
    .description('Judge saved reasoning. A verdict is a heuristic of writing style')
    .argument('<files...>', 'text files of reasoning')
    .option('--profile <file>', 'a phrase profile to use in place of the default one')
    .option('--baseline <folder>', "judge against the old model's reasoning, one .txt file a trace")
    .option('--catches <folder>', "the new model's reasoning, which sharpens --baseline")
    .addOption(
      new Option('--sensitivity <level>', 'for --baseline; strict by default').choices(['strict', 'loose']),
    )
    .action(async (files: string[], options: ClassifyOptions) => {
      const results = await classify(files, options);
      if (program.opts<GlobalOptions>().json) printJson(results);
      else {
        new Screen(process.stdout).table(
          ['FILE', 'VERDICT', 'SCORE', 'REASON', 'Z', 'READ'],
          results.map(({ file, verdict, score, reason, z, read }) => [
            file,
            ['bold', verdict],
            score.toFixed(2),
            reason,
            z?.toFixed(2) ?? '',
            String(read ?? ''),
          ]),
        );
      }
    });
}

async function classify(
  files: readonly string[],
  { profile, baseline, catches, sensitivity }: ClassifyOptions,
): Promise<(Classification & { file: string; z?: number | null; read?: number })[]> {
  if (baseline === undefined) {
    if (catches !== undefined || sensitivity !== undefined) {
      const option = catches === undefined ? '--sensitivity' : '--catches';
      throw new CodedError('invalid-argument', `${option} needs a baseline. Add --baseline <folder>.`);
    }
    const { classifyFiles } = await import('../../scout/classifier/files');
    return classifyFiles(files, profile);
  }
  if (profile !== undefined) {
    throw new CodedError(
      'invalid-argument',
      '--profile and --baseline are two ways to judge. Give one of them.',
    );
  }
  const { classifyAgainst, readBaseline } = await import('../../scout/classifier/baseline-files');
  const saved = await readBaseline(baseline, catches);
  new Screen(process.stderr).warnAll(saved.warnings);
  return classifyAgainst(saved.baseline.detector(sensitivity ?? 'strict'), files);
}
