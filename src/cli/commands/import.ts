import type { Command } from 'commander';
import { isOpen } from '../../tower/rules/lifecycle';
import type { Success } from '../operation-command';
import { perform } from '../perform';
import { EXIT } from '../session';
import type { GlobalOptions } from '../terminal/command-line';
import { showBlockers } from '../terminal/blockers';
import { askYesOrNo, canAsk } from '../terminal/question';
import { printJson, Screen } from '../terminal/screen';
import { counted } from '../terminal/wording';

export function addImportCommand(program: Command): void {
  program
    .command('import')
    .description("Take over the dsh-tower plugin's missions and settings; it shows its plan first")
    .option('-y, --yes', 'import without asking')
    .action(({ yes }: { yes?: boolean }) => runImport(program, yes));
}

async function runImport(program: Command, yes?: boolean): Promise<void> {
  const screen = new Screen(process.stdout, program.opts());
  let result = await perform(program, 'import', { yes });
  if (program.opts<GlobalOptions>().json) {
    printJson(result);
    return;
  }
  if (result.ok && result.outcome !== 'nothing-to-import') showPlan(screen, result);
  if (result.ok && result.outcome === 'preview' && canAsk() && (await askYesOrNo('Import?'))) {
    // The preview has set the exit status, which is now the import's to set.
    if (process.exitCode === EXIT.done) process.exitCode = undefined;
    result = await perform(program, 'import', { yes: true });
  }

  if (!result.ok) showBlockers(screen, result.blockers);
  else if (result.outcome === 'nothing-to-import') screen.line('There is nothing of dsh-tower to import.');
  else if (result.outcome === 'preview') {
    screen.line(`Nothing was changed. ${screen.command('import', '--yes')} imports.`);
  } else {
    screen.done('Imported.');
    screen.next(
      `Turn the dsh-tower plugin off, since it cannot read these files now. Then: ${screen.command('status')}`,
    );
  }
}

function showPlan(screen: Screen, plan: Success<'import'>): void {
  const { base, missions, counts, settings, leftBehind, originals } = plan;
  if (base !== null) {
    const open = missions.filter(isOpen);
    const tally = [
      `${counted(counts.missions, 'mission')} (${open.length} open)`,
      counted(counts.reviews, 'review'),
      counted(counts.findings, 'finding'),
      counted(counts.messages, 'unread message'),
    ];
    screen.line(['bold', `From dsh-tower, on ${base}`], `: ${tally.join(', ')}\n`);
    if (open.length > 0) {
      screen.table(
        ['ID', 'STATUS', 'TITLE'],
        open.map(({ id, status, title }) => [id, status, title]),
      );
      screen.line();
    }
  }
  const sections = {
    Settings: Object.entries(settings).map(([key, value]) => `${key} = ${JSON.stringify(value)}`),
    'Not carried over': leftBehind.map((line) => `- ${line}`),
    'The originals are kept in': [originals],
  };
  for (const [heading, lines] of Object.entries(sections)) {
    if (lines.length === 0) continue;
    screen.line(['bold', heading]);
    screen.indented(lines.join('\n'));
    screen.line();
  }
}
