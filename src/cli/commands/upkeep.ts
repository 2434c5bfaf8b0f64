import type { Command } from 'commander';
import { operationCommand, type Success } from '../operation-command';
import { showBlockers } from '../terminal/blockers';
import type { Screen } from '../terminal/screen';
import { byteSize, counted } from '../terminal/wording';
import { addConfigCommands } from './config';
import { addImportCommand } from './import';

export function addUpkeepCommands(program: Command): void {
  operationCommand(program, 'init', {
    summary: 'Choose the branch that missions merge into; by default the first plan does',
    show: (screen, { base }) => screen.done(`Missions merge into ${base}.`),
  })
    .option('--base <branch>', 'default: the current branch')
    .option('--reanchor', 'change the base; every mission must be closed');

  addConfigCommands(program);

  operationCommand(program, 'teardown', {
    summary: 'Remove the worktrees of merged and abandoned missions',
    show: showDecisions,
  })
    .argument('[missions...]', 'only these missions')
    .option('-n, --dry-run', 'only say what would happen')
    .option('--force', 'also those with uncommitted files, which are saved under a rescue ref')
    .option('--exclude <missions...>', 'missions to keep');

  operationCommand(program, 'doctor', {
    summary: 'Find what is wrong after a crash, a move or a deletion, and show disk use',
    show: showDiagnosis,
  })
    .option('--fix', 'make the repairs that lose nothing')
    .option('--restore <last-good|fresh>', 'replace an unreadable state, keeping the old file');

  addImportCommand(program);
}

function showDecisions(
  screen: Screen,
  { decisions, checkWorktrees = [], spares = [] }: Success<'teardown'>,
): void {
  if (decisions.length === 0) screen.line('No closed mission has a worktree.');
  for (const { missionId, action, reason, remedy, running } of decisions) {
    if (action === 'kept') screen.warn([`Kept ${missionId}.`, reason, remedy].filter(Boolean).join(' '));
    else {
      const text = `${action === 'removed' ? 'Removed' : 'Would remove'} the worktree of ${missionId}. ${reason}`;
      if (running) screen.warn(text);
      else if (action === 'removed') screen.done(text);
      else screen.line(text);
    }
  }
  if (checkWorktrees.length > 0) screen.done(`Removed ${counted(checkWorktrees.length, 'check worktree')}.`);
  if (spares.length > 0) screen.done(`Removed ${counted(spares.length, 'spare worktree')}.`);
}

const SPARE_STATUS = {
  new: 'spare, not checked out yet',
  pending: 'spare, not set up yet',
  ready: 'spare, ready',
  failed: 'spare, set-up failed',
  removing: 'spare, being removed',
};

function showDiagnosis(
  screen: Screen,
  { problems, notes, fixed, worktrees, checkWorktrees, spares }: Success<'doctor'>,
): void {
  const all = [
    ...worktrees,
    ...spares.map((each) => ({ ...each, status: SPARE_STATUS[each.stage] })),
    ...checkWorktrees.map((each) => ({ ...each, missionId: '', status: 'for checks' })),
  ];
  if (all.length > 0) {
    const rows = all.map(({ missionId, status, bytes, path }) => [missionId, status, byteSize(bytes), path]);
    screen.table(['MISSION', 'STATUS', 'SIZE', 'WORKTREE'], rows);
    screen.line();
  }
  for (const repair of fixed) screen.done(repair);
  showBlockers(screen, problems);
  screen.warnOfNotes(notes);
  if (problems.length === 0) screen.done('No problems found.');
}
