import { type Command, Option } from 'commander';
import { wholeNumber } from '../operation-command';
import type { Flags } from '../scout/flags';

const DEFAULTS = `
An option counts for this run alone. The rest is from the "scout.…" keys of the first of these files: that
of --settings, tower-scout/settings.json in your configuration folder, VS Code's user settings.`;

/** Adds the commands that run DSH to `tower scout`. */
export function addScoutRunCommands(program: Command): void {
  const scout = program.commands.find((command) => command.name() === 'scout') ?? program.command('scout');
  scout.description('Look for a model that is being rolled out; it needs no repository');

  const run = scout
    .command('run')
    .description('Launch probes, and keep those that reason in another style. It spends tokens')
    .option('--max-probes <count>', 'how many probes to launch', wholeNumber)
    .addOption(new Option('--detector <name>', 'what judges a probe').choices(['phrases', 'baseline']))
    .addOption(
      new Option('--sensitivity <level>', 'against a baseline, loose catches more and errs more').choices([
        'strict',
        'loose',
      ]),
    )
    .option('--pause-on-catch', 'launch no more after the first catch')
    .option('--no-pause-on-catch', 'go on after a catch, whatever the settings say');
  withFolderOptions(withProbeOptions(run)).action(async (flags: Flags) => {
    await (await import('../scout/run')).runScout('search', flags, program.opts());
  });

  const baseline = scout
    .command('baseline')
    .description("Record how today's model reasons, for `run --detector baseline`. It spends tokens");
  withFolderOptions(withProbeOptions(baseline)).action(async (flags: Flags) => {
    await (await import('../scout/run')).runScout('baseline', flags, program.opts());
  });

  const sweep = scout
    .command('sweep')
    .description("Delete Scout's probes that are not kept from DSH's history")
    .option('-y, --yes', 'also delete those that were once kept, without asking');
  withFolderOptions(sweep).action(async (flags: Flags) => {
    await (await import('../scout/sweep')).sweep(flags, program.opts());
  });
}

function withProbeOptions(command: Command): Command {
  return command
    .option('--prompt <text>', 'what each probe asks')
    .addOption(
      new Option('--prompt-file <file>', 'the same from a file; - reads the standard input').conflicts(
        'prompt',
      ),
    )
    .option('--provider <name>', 'one that DSH lists')
    .option('--model <name>', 'one that DSH lists')
    .option('--effort <level>', 'the reasoning effort, such as high')
    .option('--max-tokens <count>', 'stop at so many tokens', wholeNumber)
    .option('--concurrency <count>', 'probes at a time, from 1 to 6', wholeNumber)
    .option('--dry-run', 'show the expected probes and tokens, and launch none');
}

function withFolderOptions(command: Command): Command {
  return command
    .option('--folder <folder>', 'where Scout keeps its catches and baselines')
    .option('--settings <file>', "Scout's settings, in place of your own file or VS Code's")
    .option('--dsh <command...>', 'the DSH to run (default: dsh on PATH)')
    .addHelpText('after', DEFAULTS);
}
