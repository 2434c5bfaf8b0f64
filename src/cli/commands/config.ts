import type { Command } from 'commander';
import type { Config } from '../../tower/config/schema';
import type { Suggestions as OfProject } from '../../tower/config/suggestions';
import type { Success } from '../operation-command';
import { perform } from '../perform';
import { withSession } from '../session';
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
    else show(new Screen(process.stdout, program.opts()), result);
  };
  const config = program
    .command('config')
    .description('List, get or set the settings, or have some suggested');
  config
    .command('list', { isDefault: true })
    .description('List every setting, and where its value comes from; `tower config` does the same')
    .action(() => run({}, showAll));
  config
    .command('get')
    .description('Print the value of one setting')
    .argument('<key>', 'such as merge.strategy')
    .action((key: string) =>
      run({ key }, (screen, { settings }) => screen.lines(settings.map(({ value }) => [asWord(value)]))),
    );
  config
    .command('set')
    .description("Set one setting in the repository's config.json")
    .argument('<key>', 'such as merge.strategy')
    .argument('<value>', 'JSON, or a bare word')
    .action((key: string, word: string) => run({ key, value: unquoted(word) }, showSet));
  config
    .command('init')
    .description('Suggest set-up, checks and a merge strategy; it shows them before it writes them')
    .option('-y, --yes', 'write them without asking')
    .action(({ yes }: { yes?: boolean }) => suggest(program, yes));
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
    settings.map(({ key, value, source }) => [
      [source === 'default' ? 'plain' : 'bold', key.padEnd(keyWidth)],
      ['dim', `  ${source.padEnd(sourceWidth)}  `],
      JSON.stringify(value),
    ]),
  );
  screen.next(`\nThe repository's own values are in ${file}.`);
}

function showSet(screen: Screen, { settings }: Settings): void {
  for (const { key, value } of settings) screen.done(`${key} is ${JSON.stringify(value)}.`);
}

async function suggest(program: Command, yes = false): Promise<void> {
  // This call also refuses an agent, before anything is written.
  const { settings, file } = await perform(program, 'config', {});
  const { suggestSettings } = await import('../../tower/config/suggestions');
  const { isUnset, writeSettings } = await import('../../tower/config/settings');
  const { stateDir, all } = await withSession(async ({ tower: { repository, history } }) => ({
    stateDir: repository.stateDir,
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

  if (program.opts<GlobalOptions>().json) {
    if (yes) await writeSettings(stateDir, suggestions);
    printJson({ ok: true, suggestions, mayCopy: secrets, written: yes && hasAny, file });
    return;
  }
  const screen = new Screen(process.stdout, program.opts());
  showSuggestions(screen, suggestions);
  if (!hasAny) screen.line(`Nothing to suggest. ${screen.command('config')} lists the settings.`);
  else if (yes || (canAsk() && (await askYesOrNo('Write these?')))) {
    await writeSettings(stateDir, suggestions);
    screen.done(`Written to ${file}.`);
  } else screen.line(`Nothing was changed. ${screen.command('config', 'init', '--yes')} writes these.`);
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
