import type { Command } from 'commander';
import { CodedError } from '../../platform/errors';
import type { Config } from '../../tower/config/schema';
import type { Suggestions as OfProject } from '../../tower/config/suggestions';
import type { Success } from '../operation-command';
import { perform } from '../perform';
import { EXIT, withSession } from '../session';
import type { GlobalOptions } from '../terminal/command-line';
import { askYesOrNo, canAsk } from '../terminal/question';
import { printJson, Screen } from '../terminal/screen';

type Settings = Success<'config'>;
type Suggestions = OfProject & Partial<Pick<Config, 'sandbox.commands'>>;

const PURPOSES: Record<keyof Suggestions, string> = {
  'worktrees.copy': 'copied into each new worktree',
  'worktrees.setup': 'run in each new worktree',
  'worktrees.keep': 'kept between checks',
  'checks.commands': 'must pass before a merge',
  'merge.regenerate': 'settles a conflict in a lockfile',
  'merge.strategy': 'makes no merge commits: squash lands a mission as one commit, rebase commit by commit',
  'sandbox.commands': 'runs these commands in the sandbox, where they cannot write outside their worktree',
};

export function addConfigCommands(program: Command): void {
  const run = async (args: object, show: (screen: Screen, result: Settings) => void): Promise<void> => {
    const result = await perform(program, 'config', args);
    if (program.opts<GlobalOptions>().json) printJson(result);
    else {
      show(new Screen(process.stdout, program.opts()), result);
      new Screen(process.stderr).warnAll(result.warnings);
    }
  };
  const config = program
    .command('config')
    .description('List, get or set the settings, have some suggested, or trust the committed ones');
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
        if (settings.some(isWaiting)) {
          new Screen(process.stderr).warn(
            `Another value waits for your trust: ${screen.command('config', 'trust')}`,
          );
        }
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
  const again = screen.command('config', 'trust', '--yes', ...(commit ? ['--commit', commit] : []));
  screen.line(
    `Nothing was trusted. ${again} trusts them. To use a value of your own instead, set it with ${screen.command('config', 'set')}.`,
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
    settings.map(({ key, value, source, untrusted }) => [
      [source === 'default' ? 'plain' : 'bold', key.padEnd(keyWidth)],
      ['dim', `  ${source.padEnd(sourceWidth)}  `],
      JSON.stringify(value),
      ['dim', untrusted === undefined ? '' : `  (committed, not trusted: ${JSON.stringify(untrusted)})`],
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

interface SuggestOptions {
  yes?: boolean;
  shared?: boolean;
}

async function suggest(program: Command, { yes = false, shared }: SuggestOptions): Promise<void> {
  // This call also refuses an agent, before anything is written.
  const { settings, file: ownFile, warnings = [] } = await perform(program, 'config', {});
  // A value that is written here would overrule the one in a committed file that cannot be read.
  if (warnings.length > 0) throw new CodedError('config-invalid', warnings.join(' '));
  const { suggestSettings } = await import('../../tower/config/suggestions');
  const { isUnset, sharedFile, writeSettings, writeSharedSettings } =
    await import('../../tower/config/settings');
  const { repository, all } = await withSession(async ({ tower: { repository, history } }) => ({
    repository,
    all: await suggestSettings(repository.checkout, history),
  }));
  const { mayOfferSandbox } = await import('../../tower/config/sandbox-offer');
  const unset: Suggestions = Object.fromEntries(
    Object.entries(all).filter(([key]) => isUnset(settings, key)),
  );
  if (await mayOfferSandbox(settings, unset)) unset['sandbox.commands'] = 'auto';
  // Secrets are handed to agents only by a command that names them.
  const { 'worktrees.copy': secrets = [], ...suggestions } = unset;
  const hasAny = Object.keys(suggestions).length > 0;
  const file = shared ? sharedFile(repository) : ownFile;
  const write = (): Promise<unknown> =>
    shared ? writeSharedSettings(repository, suggestions) : writeSettings(repository.stateDir, suggestions);
  const flags = shared ? ['--shared'] : [];

  if (program.opts<GlobalOptions>().json) {
    if (yes && hasAny) await write();
    printJson({ ok: true, suggestions, mayCopy: secrets, written: yes && hasAny, file });
    return;
  }
  const screen = new Screen(process.stdout, program.opts());
  showSuggestions(screen, suggestions);
  if (!hasAny) screen.line(`Nothing to suggest. ${screen.command('config')} lists the settings.`);
  else if (yes || (canAsk() && (await askYesOrNo('Write these?')))) {
    await write();
    screen.done(`Written to ${file}.`);
    if (shared) screen.next('They count once that file is committed on the base.');
  } else {
    screen.line(`Nothing was changed. ${screen.command('config', 'init', '--yes', ...flags)} writes these.`);
  }
  if (secrets.length > 0) {
    const command = screen.command('config', 'set', 'worktrees.copy', JSON.stringify(secrets));
    screen.next(`To copy ${secrets.join(', ')} into each worktree, where agents can read it: ${command}`);
  }
}

function showSuggestions(screen: Screen, suggestions: Suggestions): void {
  for (const [key, value] of Object.entries(suggestions)) {
    screen.line(['bold', key], ['dim', `  ${PURPOSES[key as keyof Suggestions]}`]);
    const lines =
      typeof value === 'string' || Array.isArray(value)
        ? [value].flat()
        : Object.entries(value).map(([lockfile, command]) => `${lockfile}: ${command}`);
    screen.indented(lines.join('\n'));
    screen.line();
  }
}
