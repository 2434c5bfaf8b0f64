import type { Command } from 'commander';
import type { Success } from '../operation-command';
import { perform } from '../perform';
import { EXIT } from '../session';
import type { GlobalOptions } from '../terminal/command-line';
import { askYesOrNo, canAsk } from '../terminal/question';
import { printJson, Screen } from '../terminal/screen';
import { suggest, type SuggestOptions } from './config-init';

type Settings = Success<'config'>;

export function addConfigCommands(program: Command): void {
  const run = async (args: object, show: (screen: Screen, result: Settings) => void): Promise<void> => {
    const result = await perform(program, 'config', args);
    if (program.opts<GlobalOptions>().json) printJson(result);
    else {
      show(new Screen(process.stdout, program.opts()), result);
      new Screen(process.stderr).warnAll(result.warnings);
      new Screen(process.stderr).warnOfNotes(result.notes);
    }
  };
  const config = program
    .command('config')
    .description('List, get, set or unset the settings, have some suggested, or trust the committed ones');
  config
    .command('list', { isDefault: true })
    .description('List every setting, and where its value comes from; `tower config` does the same')
    .action(() => run({}, showAll));
  config
    .command('get')
    .description('Print the value of one setting')
    .argument('<key>', 'such as merge.strategy')
    .action((key: string) =>
      run({ key }, (screen, { settings }) => {
        screen.lines(settings.map(({ value }) => [asWord(value)]));
        warnOfWaiting(screen, settings);
      }),
    );
  config
    .command('set')
    .description("Set one setting in the repository's config.json")
    .argument('<key>', 'such as merge.strategy')
    .argument('<value>', 'JSON, or a bare word')
    .option('--shared', 'write .tower/config.json, which you then commit')
    .action((key: string, word: string, { shared }: { shared?: boolean }) =>
      run({ key, value: unquoted(word), shared }, shared ? showWritten : showSet),
    );
  config
    .command('unset')
    .description("Remove one setting from the repository's config.json")
    .argument('<key>', 'such as merge.strategy')
    .option('--shared', 'remove it from .tower/config.json, which you then commit')
    .action((key: string, { shared }: { shared?: boolean }) =>
      run({ key, unset: true, shared }, shared ? showWritten : showUnset),
    );
  config
    .command('trust')
    .description('Show the settings of .tower/config.json that wait for your trust, and ask')
    .option('-y, --yes', 'trust them without asking')
    .option('--commit <commit>', 'read the file at this commit; default the tip of the base')
    .action((options: TrustOptions) => trust(program, options));
  config
    .command('init')
    .description('Suggest set-up, checks and a merge strategy; it shows them before it writes them')
    .option('-y, --yes', 'write them without asking')
    .option('--shared', 'write them to .tower/config.json, which you then commit')
    .action((options: SuggestOptions) => suggest(program, options));
}

interface TrustOptions {
  yes?: boolean;
  commit?: string;
}

async function trust(program: Command, { yes, commit }: TrustOptions): Promise<void> {
  const listing = await perform(program, 'trust', { commit });
  const grant = (): Promise<unknown> => perform(program, 'trust', { commit, digest: listing.digest });
  if (program.opts<GlobalOptions>().json) {
    printJson(yes ? await grant() : listing);
    return;
  }
  const screen = new Screen(process.stdout, program.opts());
  if (listing.trusted) {
    screen.line('No committed setting waits for your trust.');
    return;
  }
  const { describeSettings } = await import('../../tower/config/trust');
  screen.line(
    'These settings of .tower/config.json wait for your trust. Commands among them run with your rights.',
  );
  screen.indented(describeSettings(listing.settings, 'unknown to this Tower, which would go on without it'));
  if (yes || (canAsk() && (await askYesOrNo('Trust these?')))) {
    await grant();
    screen.done('Trusted. Tower asks again when one of them changes.');
    return;
  }
  process.exitCode = EXIT.refused;
  const again = screen.command('config', 'trust', ...(commit ? ['--commit', commit] : []));
  // Without a terminal, the reader may well be an agent.
  screen.line(
    canAsk()
      ? `Nothing was trusted. To use a value of your own instead, set it with ${screen.command('config', 'set')}.`
      : `Nothing was trusted. A person must decide, with ${again} in a terminal, or in the editor.`,
  );
}

/** Takes the quotes off a JSON string. The operation reads other JSON itself, where the key takes no text. */
function unquoted(word: string): unknown {
  try {
    const value: unknown = JSON.parse(word);
    return value !== null && ['string', 'object'].includes(typeof value) ? value : word;
  } catch {
    return word;
  }
}

function asWord(value: unknown): string {
  return typeof value === 'string' ? value : JSON.stringify(value);
}

/** The value stands last and unpadded, since a list can be longer than a line. */
function showAll(screen: Screen, { settings, file }: Settings): void {
  const keyWidth = Math.max(...settings.map(({ key }) => key.length));
  const sourceWidth = Math.max(...settings.map(({ source }) => source.length));
  screen.lines(
    settings.map(({ key, value, source, untrusted, overruled }) => [
      [source === 'default' ? 'plain' : 'bold', key.padEnd(keyWidth)],
      ['dim', `  ${source.padEnd(sourceWidth)}  `],
      JSON.stringify(value),
      ['dim', untrusted === undefined ? '' : `  (committed, not trusted: ${JSON.stringify(untrusted)})`],
      ['dim', overruled === undefined ? '' : `  (committed, overruled: ${JSON.stringify(overruled)})`],
    ]),
  );
  screen.next(`\nThe repository's own values are in ${file}.`);
  if (settings.some(isWaiting)) {
    screen.next(`Committed values wait for your trust: ${screen.command('config', 'trust')}`);
  }
}

function isWaiting({ untrusted }: Settings['settings'][number]): boolean {
  return untrusted !== undefined;
}

function showWritten(screen: Screen, { file }: Settings): void {
  screen.done(`Written to ${file}.`);
}

function showSet(screen: Screen, { settings }: Settings): void {
  for (const { key, value } of settings) screen.done(`${key} is ${JSON.stringify(value)}.`);
}

function showUnset(screen: Screen, { settings }: Settings): void {
  for (const { key, value, source } of settings) {
    screen.done(`${key} is ${JSON.stringify(value)} (${source}).`);
  }
  warnOfWaiting(screen, settings);
}

function warnOfWaiting(screen: Screen, settings: Settings['settings']): void {
  if (!settings.some(isWaiting)) return;
  new Screen(process.stderr).warn(`Another value waits for your trust: ${screen.command('config', 'trust')}`);
}
