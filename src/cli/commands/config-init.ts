import type { Command } from 'commander';
import { CodedError } from '../../platform/errors';
import { render } from '../../platform/phrase';
import { wordRemedy } from '../../platform/remedy';
import type { Config } from '../../tower/config/schema';
import type { Suggestions as OfProject } from '../../tower/config/suggestions';
import { TERMINAL } from '../../tower/model/callers';
import { perform } from '../perform';
import { withSession } from '../session';
import type { GlobalOptions } from '../terminal/command-line';
import { askYesOrNo, canAsk } from '../terminal/question';
import { printJson, Screen } from '../terminal/screen';
import { terminalVoice } from '../terminal/voice';

type Suggestions = OfProject & Partial<Pick<Config, 'worktrees.spares' | 'sandbox.commands'>>;

const PURPOSES: Record<keyof Suggestions, string> = {
  'worktrees.copy': 'copied into each new worktree',
  'worktrees.setup': 'run in each new worktree',
  'worktrees.spares':
    'worktrees that the editor or `tower serve` sets up ahead, so that missions start at once',
  'worktrees.keep': 'kept between checks',
  'worktrees.run': "runs a mission's work on its port, when you ask for that",
  'checks.commands': 'must pass before a merge',
  'merge.regenerate': 'settles a conflict in a lockfile',
  'merge.strategy': 'makes no merge commits: squash lands a mission as one commit, rebase commit by commit',
  'sandbox.commands': 'runs these commands in the sandbox, where they cannot write outside their worktree',
};

export interface SuggestOptions {
  yes?: boolean;
  shared?: boolean;
}

export async function suggest(program: Command, { yes = false, shared }: SuggestOptions): Promise<void> {
  // This call also refuses an agent, before anything is written.
  const { settings, file: ownFile, warnings = [] } = await perform(program, 'config', {});
  // A value that is written here would overrule the one in a committed file that cannot be read.
  if (warnings.length > 0) throw new CodedError('config-invalid', warnings.join(' '));
  const { suggestSettings, suggestSpares } = await import('../../tower/config/suggestions');
  const { isUnset, ownValues, sharedFile, writeSettings, writeSharedSettings } =
    await import('../../tower/config/settings');
  const { repository, config, all } = await withSession(async ({ tower }) => ({
    repository: tower.repository,
    config: await tower.config(),
    all: await suggestSettings(tower.repository.checkout, tower.history),
  }));
  const { mayOfferSandbox } = await import('../../tower/config/sandbox-offer');
  const unset: Suggestions = Object.fromEntries(
    Object.entries(all).filter(([key]) => isUnset(settings, key)),
  );
  const spares = suggestSpares(config['worktrees.setup'], unset);
  if (spares && isUnset(settings, 'worktrees.spares')) unset['worktrees.spares'] = spares;
  if (await mayOfferSandbox(settings, unset)) unset['sandbox.commands'] = 'auto';
  if (shared) Object.assign(unset, ownValues(settings, Object.keys(PURPOSES)));
  // Secrets are handed to agents only by a command that names them.
  const { 'worktrees.copy': secrets = [], ...suggestions } = unset;
  const hasAny = Object.keys(suggestions).length > 0;
  const file = shared ? sharedFile(repository) : ownFile;
  const write = async (): Promise<unknown> => {
    const { assertNoAgentsShell } = await import('../../tower/calls/identity');
    assertNoAgentsShell({ caller: TERMINAL, environment: process.env });
    return shared
      ? writeSharedSettings(repository, suggestions)
      : writeSettings(repository.stateDir, suggestions);
  };
  const { localCopyNotes } = await import('../../tower/config/overruling');
  const copies = settings.filter(({ key, source }) => source === 'repository' && key in suggestions);
  const notes = localCopyNotes(copies.map(({ key }) => key)).map(({ code, detail, remedy }) => ({
    code,
    detail: render(detail),
    ...wordRemedy(remedy, terminalVoice(program)),
  }));
  const flags = shared ? ['--shared'] : [];

  if (program.opts<GlobalOptions>().json) {
    if (yes && hasAny) await write();
    printJson({
      ok: true,
      suggestions,
      mayCopy: secrets,
      written: yes && hasAny,
      file,
      ...(notes.length > 0 && { notes }),
    });
    return;
  }
  const screen = new Screen(process.stdout, program.opts());
  showSuggestions(screen, suggestions);
  if (!hasAny) screen.line(`Nothing to suggest. ${screen.command('config')} lists the settings.`);
  else if (yes || (canAsk() && (await askYesOrNo('Write these?')))) {
    await write();
    screen.done(`Written to ${file}.`);
    if (shared) screen.next('They count once that file is committed on the base.');
    screen.warnOfNotes(notes);
  } else {
    screen.line(`Nothing was changed. ${screen.command('config', 'init', '--yes', ...flags)} writes these.`);
  }
  if (secrets.length > 0) {
    const command = screen.command('config', 'set', 'worktrees.copy', JSON.stringify(secrets), ...flags);
    screen.next(`To copy ${secrets.join(', ')} into each worktree, where agents can read it: ${command}`);
  }
}

function showSuggestions(screen: Screen, suggestions: Suggestions): void {
  for (const [key, value] of Object.entries(suggestions)) {
    screen.line(['bold', key], ['dim', `  ${PURPOSES[key as keyof Suggestions]}`]);
    const lines =
      typeof value !== 'object' || Array.isArray(value)
        ? [value].flat()
        : Object.entries(value).map(([lockfile, command]) => `${lockfile}: ${command}`);
    screen.indented(lines.join('\n'));
    screen.line();
  }
}
