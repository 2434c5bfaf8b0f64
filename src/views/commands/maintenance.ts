import * as vscode from 'vscode';
import { listFirstFew } from '../../platform/phrase';
import { ImportNeeded } from '../../tower/model/dsh-tower';
import type { OutputOf } from '../../tower/registry';
import type { CommandName } from '../contributions/commands';
import { sentences } from '../missions/wording';
import type { OpenRepository } from '../repositories/open-repository';
import { confirm, tell } from '../ui/notifications';
import { offerToSave } from '../unsaved/offer-to-save';
import { perform, repositoryCommand } from '../workbench/perform';
import type { Workbench } from '../workbench/workbench';
import type { Documents } from './documents';
import type { RunTerminals } from './run-mission';

const { l10n } = vscode;

/** Doctor, repairs, cleaning up and importing. */
export function registerMaintenance(workbench: Workbench, documents: Documents, runs: RunTerminals): void {
  repositoryCommand(workbench, 'doctor', async (repository) => {
    const report = await perform(repository, l10n.t('Looking for problems'), 'doctor', {});
    if (report.problems.length + report.worktrees.length > 0 || report.notes) {
      await documents.show('doctor', describeReport(report), { about: repository.checkout });
    }
    showVerdict(repository, report, ['repair']);
  });
  repositoryCommand(workbench, 'repair', async (repository) => {
    const report = await perform(repository, l10n.t('Repairing'), 'doctor', { fix: true });
    showRepairs(repository, documents, report, ['doctor']);
  });
  repositoryCommand(workbench, 'recover', (repository) => recover(repository, documents));
  repositoryCommand(workbench, 'cleanUp', (repository) => cleanUp(workbench, repository, runs));
  repositoryCommand(workbench, 'import', async (repository) =>
    (await import('./import')).importFromDshTower(repository, documents),
  );
}

type Report = OutputOf<'doctor'>;

function describeReport({ fixed, problems, notes = [], worktrees, checkWorktrees, spares }: Report): string {
  const found = [...problems, ...notes].map(({ code, detail, remedy }) => `${code}: ${detail}\n${remedy}`);
  const sizeLine = ({
    missionId = '',
    bytes,
    path,
  }: {
    missionId?: string;
    bytes: number;
    path: string;
  }): string => `${missionId.padEnd(6)}${(bytes / 1e6).toFixed(1).padStart(9)} MB  ${path}`;
  const section = (title: string, rows: string[]): string[] =>
    rows.length > 0 ? [[title, ...rows].join('\n')] : [];
  return [
    ...fixed,
    ...found,
    ...section(l10n.t('Disk use of the worktrees'), [...worktrees, ...checkWorktrees].map(sizeLine)),
    ...section(l10n.t('Spare worktrees'), spares.map(sizeLine)),
  ].join('\n\n');
}

/** A report that is still open would go on listing what has been mended. */
function showRepairs(
  repository: OpenRepository,
  documents: Documents,
  report: Report,
  otherwise: CommandName[],
): void {
  documents.rewrite('doctor', describeReport(report), { about: repository.checkout });
  showVerdict(repository, report, otherwise);
}

function showVerdict(
  { checkout, problem }: OpenRepository,
  { problems, fixed }: Report,
  otherwise: CommandName[],
): void {
  if (problems.length === 0) {
    tell('info', fixed.length > 0 ? fixed.join(' ') : l10n.t('Tower found nothing wrong.'));
    return;
  }
  const has = (...codes: string[]): boolean => problems.some(({ code }) => codes.includes(code));
  const commands: CommandName[] = has('state-corrupt', 'state-unsupported')
    ? ['recover']
    : has('config-invalid')
      ? ['openConfig', 'openSettings']
      : otherwise;
  const text = [...fixed, ...problems.map(({ detail }) => detail)].join(' ');
  tell('warning', text, problem instanceof ImportNeeded ? ['import'] : commands, { checkout });
}

async function recover(repository: OpenRepository, documents: Documents): Promise<void> {
  await repository.refresh();
  if (!repository.problem?.code.startsWith('state-')) {
    tell('info', l10n.t('The state is readable, so there is nothing to recover.'));
    return;
  }
  const items = [
    {
      restore: 'last-good',
      label: l10n.t('Restore the Last Good Copy'),
      detail: l10n.t('The latest changes to missions may be missing.'),
    },
    {
      restore: 'fresh',
      label: l10n.t('Start Fresh'),
      detail: l10n.t('Tower forgets the open missions. Their branches and worktrees stay.'),
    },
  ] as const;
  const choice = await vscode.window.showQuickPick(items, {
    placeHolder: l10n.t('Either way, the unreadable file is kept.'),
  });
  if (!choice) return;
  const report = await repository.run('doctor', { restore: choice.restore });
  showRepairs(repository, documents, report, ['repair']);
}

async function cleanUp(workbench: Workbench, repository: OpenRepository, runs: RunTerminals): Promise<void> {
  // The overview lists only the latest closed missions, and any may still have its worktree.
  const closed = await repository.tower.closedWithWorktrees();
  if (
    (await offerToSave(
      workbench.context,
      closed.map(({ mission }) => mission),
    )) === 'cancelled'
  ) {
    return;
  }
  const { decisions } = await repository.run('teardown', { dryRun: true, force: true });
  const due = decisions.filter(({ action }) => action === 'would-remove');
  const lines = (listed: typeof decisions): string[] =>
    listed.map(({ missionId, reason, remedy }) => `${missionId}: ${reason} ${remedy}`.trimEnd());
  if (due.length === 0) {
    tell('info', [l10n.t('There is no worktree to clean up.'), ...lines(decisions)].join(' '));
    return;
  }

  const missionIds = due.map(({ missionId }) => missionId);
  const final = closed
    .filter(({ mission, isUndoable }) => missionIds.includes(mission.id) && !isUndoable)
    .map(({ mission }) => mission.id);
  const busy = due.filter(({ running }) => running).map(({ missionId }) => missionId);
  const started = missionIds.filter((missionId) => runs.has(repository, missionId));
  // The warning comes first, because a long list is cut short.
  const promise = sentences(
    busy.length > 0 && l10n.t('Programs still run in the worktrees of {0}.', listFirstFew(busy)),
    started.length > 0 && l10n.t('What you started with Run in {0} is stopped first.', listFirstFew(started)),
    l10n.t(
      'Commits and uncommitted files are saved first, under refs/tower/rescue. Ignored files are deleted.',
    ),
    final.length < missionIds.length && l10n.t('Undo brings back what was saved.'),
    final.length > 0 &&
      l10n.t('Undo is not possible for {0}, so there only git can bring it back.', listFirstFew(final)),
  );
  const question = l10n.t('Remove the worktrees of {0}?', listFirstFew(missionIds));
  if (!(await confirm(question, [promise, '', ...lines(due)].join('\n'), l10n.t('Remove')))) return;
  await Promise.all(started.map((missionId) => runs.stop(repository, missionId)));
  const result = await perform(repository, l10n.t('Cleaning up'), 'teardown', { missionIds, force: true });
  const kept = [...decisions, ...result.decisions].filter(({ action }) => action === 'kept');
  const failed = result.decisions.filter(({ teardownFailed }) => teardownFailed);
  const unfinished = result.decisions.filter(({ leftovers, remedy }) => leftovers ?? remedy);
  if (kept.length > 0) {
    tell('warning', l10n.t('Kept {0}', lines(kept).join(' ')), ['cleanUp'], {
      checkout: repository.checkout,
    });
  } else if (failed.length > 0) {
    tell('warning', l10n.t('Removed, but a teardown command failed. {0}', lines(failed).join(' ')));
  } else if (unfinished.some(({ running }) => running)) {
    tell('warning', l10n.t('Removed, but programs still run. {0}', lines(unfinished).join(' ')));
  } else if (unfinished.length > 0) {
    tell('warning', lines(unfinished).join(' '), ['doctor'], { checkout: repository.checkout });
  } else tell('info', l10n.t('Removed the worktrees of {0}.', listFirstFew(missionIds)));
}
