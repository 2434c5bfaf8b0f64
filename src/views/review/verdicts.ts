import * as vscode from 'vscode';
import type { Review } from '../../tower/model/records';
import { causeFirst, groupOf, tipsOf, workerOf } from '../missions/groups';
import type { PickedMission } from '../missions/pick';
import { blockerTitle, commandsForBlocker } from '../missions/remedies';
import { missionLabel } from '../missions/wording';
import { confirm, tell, tellWarnings } from '../ui/notifications';
import { askText } from '../ui/questions';
import type { Comments } from './comments';
import { asFinding, type Draft, draftsIn } from './drafts';
import type { OpenedDiffs } from './opened-diffs';
import { short, showChanges } from './show-changes';

const { l10n } = vscode;

/** A person's two answers to a mission's work. */
export class Verdicts {
  constructor(
    private readonly openedDiffs: OpenedDiffs,
    private readonly comments: Comments,
  ) {}

  async approve(picked: PickedMission): Promise<void> {
    const { repository, mission, target, range, reviews } = picked;
    const seen = this.openedDiffs.of(target).find(({ isPartial }) => !isPartial);
    // A survey's work is its report, so there is no diff to see first.
    const commit = picked.files.length === 0 ? range?.after : seen?.commit;
    // Where the person has judged that commit already, they mean the newer one, and must see it first.
    const sinceReview =
      commit !== range?.after && reviews.some((review) => review.byPerson && review.commit === commit);
    if (!commit || sinceReview) {
      if (await showChanges(this.openedDiffs, picked, { sinceReview })) {
        tell('info', l10n.t('These are the changes of {0}. Approve them?', mission.id), ['approve'], target);
      }
      return;
    }
    if (!(await mayLeaveOutDamaged(picked))) return;
    const drafts = await this.draftsOf(picked);
    if (drafts.length > 0) {
      const question = l10n.t('Approve {0} without sending your comments?', mission.id);
      const detail = l10n.t('They are kept with the approval, and the worker is not asked to act on them.');
      if (!(await confirm(question, detail, l10n.t('Approve')))) return;
    }
    await this.record(picked, { commit, status: 'clean', merge: 'merge', findings: [] }, drafts);

    const now = await repository.tower.missionDetail(mission.id);
    if (now.range && now.lastReviewed !== now.range.after) {
      const text = l10n.t(
        'You approved {0}, but {1} has since moved on to {2}. The newer work is not approved.',
        short(commit),
        mission.id,
        short(now.range.after),
      );
      tell('warning', text, ['showChangesSinceReview'], target);
      return;
    }
    const approved = l10n.t('Approved {0} at {1}.', mission.id, short(commit));
    const [blocker] = causeFirst(now.blockers);
    const shown = { ...target, tips: tipsOf([now]) };
    if (!blocker || groupOf(now) === 'ready') {
      tell('info', approved, [blocker ? 'land' : 'merge'], shown);
    } else {
      const [title, commands] = [blockerTitle(blocker.code), commandsForBlocker(blocker, now)];
      tell('info', `${approved} ${l10n.t('Still in the way: {0}', title)}`, commands.slice(0, 2), shown);
    }
  }

  async requestChanges(picked: PickedMission): Promise<void> {
    const { mission, target } = picked;
    const commit = this.openedDiffs.of(target)[0]?.commit ?? picked.range?.after;
    if (!commit) {
      tell('info', l10n.t('{0} has no changes to show.', mission.id));
      return;
    }
    if (!(await mayLeaveOutDamaged(picked))) return;
    const title = missionLabel(mission);
    const { length } = await this.draftsOf(picked);
    const summary = await (length > 0
      ? askText(l10n.t('Line comments to send: {0}. Add an overall comment if you like.', length), {
          title,
          validateInput: () => undefined,
        })
      : askText(l10n.t('What should the worker change?'), { title }));
    if (summary === undefined) return;
    const findings = summary.trim() ? [{ text: summary }] : [];
    // Read again: the box stays open while the person goes on commenting.
    const drafts = await this.draftsOf(picked);
    const warnings = await this.record(
      picked,
      { commit, status: 'p2', merge: 'fix-then-merge', findings },
      drafts,
    );
    tellWarnings(warnings, ['showChangesSinceReview'], target);

    const worker = workerOf(picked);
    if (worker) tell('info', l10n.t('Your review was sent to {0}.', worker.name));
    else {
      tell(
        'info',
        l10n.t('{0} has no worker. The next one gets your review.', mission.id),
        ['spawnWorker'],
        target,
      );
    }
  }

  private async draftsOf({ repository, mission }: PickedMission): Promise<Draft[]> {
    return (await this.comments.draftsIn(repository).list()).filter(
      ({ missionId }) => missionId === mission.id,
    );
  }

  /** The drafts go only once Tower has stored the review. Resolves to Tower's warnings. */
  private async record(
    { repository, mission }: PickedMission,
    verdict: Pick<Review, 'commit' | 'status' | 'merge' | 'findings'>,
    drafts: Draft[],
  ): Promise<string[]> {
    const findings = [...verdict.findings, ...drafts.map((draft) => asFinding(draft, verdict.commit))];
    const { warnings } = await repository.run('review', { ...verdict, missionId: mission.id, findings });
    await this.comments.draftsIn(repository).remove(drafts);
    await this.comments.refresh();
    return warnings;
  }
}

/** A draft that cannot be read may be about any mission, so the person decides. */
async function mayLeaveOutDamaged({ repository }: PickedMission): Promise<boolean> {
  const damage: string[] = [];
  await draftsIn(repository, (each) => damage.push(each)).list();
  if (damage.length === 0) return true;
  const question = l10n.t('Go on without the comments that cannot be read?');
  return confirm(question, damage.join('\n'), l10n.t('Go On'));
}
