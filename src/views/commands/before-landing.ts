import { l10n } from 'vscode';
import type { Log } from '../../platform/events';
import { listFirstFew } from '../../platform/phrase';
import type { MissionSummary } from '../../tower/queries/overview';
import { approvalOf } from '../../tower/rules/approval';
import { goesByPullRequest, isOpen } from '../../tower/rules/lifecycle';
import type { OpenRepository } from '../repositories/open-repository';
import { type Draft, draftsIn } from '../review/drafts';
import { typedComments, type Unadded } from '../review/typed-comments';
import { quoteUnadded } from '../review/unsent';
import { confirm } from '../ui/notifications';

/**
 * The one question before missions land or go out for review: are there commits that the person's approval does not
 * cover, or comments that they have not sent? Without ids, every open mission is meant.
 */
export async function confirmLanding(
  log: Log,
  repository: OpenRepository,
  missionIds?: readonly string[],
  /** By default, the missions' own way to the base says which it is. */
  step?: 'merge' | 'push',
): Promise<boolean> {
  const { checkout, tower } = repository;
  const store = draftsIn(repository, log);
  const [{ missions }, config, drafts] = await Promise.all([
    repository.current(),
    tower.config(),
    store.list(),
  ]);
  const chosen = missions.filter(
    ({ mission }) => isOpen(mission) && (missionIds?.includes(mission.id) ?? true),
  );
  const draftsOf = ({ mission }: MissionSummary): Draft[] =>
    drafts.filter(({ missionId }) => missionId === mission.id);
  const unaddedOf = ({ mission }: MissionSummary): Unadded[] =>
    typedComments.unaddedIn({ checkout, missionId: mission.id });
  const commented = chosen.filter((each) => draftsOf(each).length + unaddedOf(each).length > 0);
  const outdated = chosen.filter(hasOutgrownApproval);
  const concerned = [...new Set([...outdated, ...commented])];
  if (concerned.length === 0) return true;

  const isPush = step
    ? step === 'push'
    : concerned.every(({ mission }) => goesByPullRequest(mission, config));
  const unadded = [...new Set(commented.flatMap(unaddedOf))];
  const detail = [
    outdated.length > 0 && l10n.t('Show Changes Since Review shows what is new.'),
    outdated.length > 0 &&
      commented.length > 0 &&
      l10n.t('You have also not sent your comments on {0}.', named(commented)),
    commented.length > 0 && l10n.t('Request Changes sends them to the worker.'),
    unadded.length > 0 && l10n.t('Typed and not added, so not kept: {0}', quoteUnadded(unadded)),
  ];
  const question = questionOf(isPush, outdated, commented);
  if (
    !(await confirm(question, detail.filter(Boolean).join('\n'), isPush ? l10n.t('Push') : l10n.t('Merge')))
  ) {
    return false;
  }
  // A merge closes their threads, and Undo must bring back what was last typed.
  for (const draft of commented.flatMap(draftsOf)) {
    const edited = typedComments.asEdited(draft);
    if (edited.text === draft.text) continue;
    await store.save(edited);
    typedComments.endEdit(draft);
  }
  return true;
}

/** Where a gate waits for the new approval, that refuses, and no answer here could overrule it. */
function hasOutgrownApproval(summary: MissionSummary): boolean {
  const { reviews, range, blockers } = summary;
  const isGated = blockers.some(({ code }) => code === 'approval-required' || code === 'config-unapproved');
  return !isGated && approvalOf(summary, reviews, range?.after)?.isCurrent === false;
}

function questionOf(isPush: boolean, outdated: MissionSummary[], commented: MissionSummary[]): string {
  if (outdated.length > 0) {
    return isPush
      ? l10n.t('Push {0}, with changes made since your approval?', named(outdated))
      : l10n.t('Merge {0}, with changes made since your approval?', named(outdated));
  }
  return isPush
    ? l10n.t('Push {0} without sending your comments?', named(commented))
    : l10n.t('Merge {0} without sending your comments?', named(commented));
}

function named(summaries: readonly MissionSummary[]): string {
  return listFirstFew(summaries.map(({ mission }) => mission.id));
}

/** From now on, missions land wherever the person's checkout stands. Resolves to the words that say so. */
export async function stopRequiringCheckout(repository: OpenRepository): Promise<string> {
  await repository.run('config', { key: 'merge.requireCheckout', value: false });
  return l10n.t('merge.requireCheckout is now off for this repository.');
}
