import { l10n } from 'vscode';
import type { Log } from '../../platform/events';
import { listFirstFew } from '../../platform/phrase';
import type { OpenRepository } from '../repositories/open-repository';
import { draftsIn } from '../review/drafts';
import { confirm } from '../ui/notifications';

/** Asks where a merge would put unsent comments out of sight. Without ids, every completed mission is meant. */
export async function mayLeaveComments(
  log: Log,
  repository: OpenRepository,
  missionIds?: readonly string[],
): Promise<boolean> {
  const drafts = await draftsIn(repository, log).list();
  const commented = (repository.overview?.missions ?? [])
    .filter(({ mission: { id, status } }) => status === 'completed' && (missionIds?.includes(id) ?? true))
    .map(({ mission }) => mission.id)
    .filter((id) => drafts.some(({ missionId }) => missionId === id));
  if (commented.length === 0) return true;
  const question = l10n.t('Merge {0} without sending your comments?', listFirstFew(commented));
  return confirm(question, l10n.t('Request Changes sends them to the worker.'), l10n.t('Merge'));
}

/** From now on, missions land wherever the person's checkout stands. Resolves to the words that say so. */
export async function stopRequiringCheckout(repository: OpenRepository): Promise<string> {
  await repository.run('config', { key: 'merge.requireCheckout', value: false });
  return l10n.t('merge.requireCheckout is now off for this repository.');
}
