import * as vscode from 'vscode';
import type { Review } from '../../tower/model/records';
import { approvalOf } from '../../tower/rules/approval';
import { causeFirst, groupOf, tipsOf, workerOf } from '../missions/groups';
import type { PickedMission } from '../missions/pick';
import { blockerTitle, commandsForBlocker } from '../missions/remedies';
import { missionLabel } from '../missions/wording';
import { confirm, tell, tellWarnings } from '../ui/notifications';
import { askAndKeep } from '../ui/questions';
import { unfinished } from '../ui/unfinished';
import type { Comments } from './comments';
import { asReviewed } from './comparison';
import type { Draft } from './drafts';
import type { OpenedDiffs } from './opened-diffs';
import { asFinding } from './placement';
import { hasSeenAll } from './seen';
import { short, showChanges } from './show-changes';
import { typedComments, type Unadded } from './typed-comments';
import { chooseUnadded, clearUnadded, mayLeaveOutDamaged } from './unsent';

const { l10n } = vscode;

/** A person's two answers to a mission's work. */
export class Verdicts {
  constructor(
    private readonly openedDiffs: OpenedDiffs,
    private readonly comments: Comments,
  ) {}

  async approve(picked: PickedMission): Promise<void> {
    const { repository, mission, target } = picked;
    const commit = await this.commitToApprove(picked);
    if (!commit || !(await mayLeaveOutDamaged(picked))) return;
    const unadded = await chooseUnadded(picked);
    if (!unadded) return;
    if (unadded.length + (await this.draftsOf(picked)).length > 0) {
      const question = l10n.t('Approve {0} without sending your comments?', mission.id);
      const detail = l10n.t('They are kept with the approval, and the worker is not asked to act on them.');
      if (!(await confirm(question, detail, l10n.t('Approve')))) return;
    }
    await this.record(picked, { commit, status: 'clean', merge: 'merge', findings: [] }, unadded);

    const now = await repository.tower.missionDetail(mission.id);
    if (now.range && !approvalOf(now, now.reviews, now.range.after)?.isCurrent) {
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
    const chosen = await chooseUnadded(picked);
    if (!chosen) return;
    const topic = ['requestChanges', picked.repository.checkout, mission.id];
    const options = { title: missionLabel(mission) };
    const { length } = await this.draftsOf(picked);
    const prompt =
      length > 0
        ? l10n.t('Line comments to send: {0}. Add an overall comment if you like.', length)
        : l10n.t('Add an overall comment if you like.');
    const summary = await (length + chosen.length > 0
      ? askAndKeep(topic, prompt, { ...options, validateInput: () => undefined })
      : askAndKeep(topic, l10n.t('What should the worker change?'), options));
    if (summary === undefined) return;
    // Ask again: the box stays open while the person goes on commenting.
    const unadded = await chooseUnadded(picked, chosen);
    if (!unadded) return;
    const findings = summary.trim() ? [{ text: summary }] : [];
    const warnings = await this.record(
      picked,
      { commit, status: 'p2', merge: 'fix-then-merge', findings },
      unadded,
    );
    unfinished.forget(topic);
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

  /** The commit of the diff in front or last opened, if all of it was shown. Otherwise this shows what is missing. */
  private async commitToApprove(picked: PickedMission): Promise<string | undefined> {
    const { repository, mission, target, range, reviews, files } = picked;
    if (range && files.length === 0) {
      // A survey's work is its report, so there is no diff to see first.
      if (mission.kind === 'survey') return range.after;
      const question = l10n.t('{0} changes no file. Approve it all the same?', mission.id);
      const detail = l10n.t('Its commits, if it has any, leave the base as it is.');
      return (await confirm(question, detail, l10n.t('Approve'))) ? range.after : undefined;
    }
    const showings = this.openedDiffs.of(target);
    const isSeen = (commit: string): boolean => hasSeenAll(showings, picked, commit);
    const own = reviews.filter(({ byPerson }) => byPerson);
    const shown = showings[0]?.commit;
    // Where the person has judged that commit already, they mean the newest.
    const meant = own.some(({ commit }) => commit === shown) ? range?.after : shown;
    if (meant && isSeen(meant)) return meant;

    const judged = own.at(-1)?.commit;
    const sinceReview = judged !== undefined && isSeen(judged);
    if (sinceReview && range) {
      const { history } = repository.tower;
      const news = await history.changes(await asReviewed(history, judged, range), range.after);
      // As after an amended message: the files are those that they saw.
      if (news.length === 0) return range.after;
    }
    if (await showChanges(this.openedDiffs, picked, { sinceReview })) {
      const text =
        shown && !sinceReview
          ? l10n.t('You had not been shown all the changes of {0}. Here they are. Approve them?', mission.id)
          : l10n.t('These are the changes of {0}. Approve them?', mission.id);
      tell('info', text, ['approve'], target);
    }
    return undefined;
  }

  /** As they read on screen, saved or not. */
  private async draftsOf({ repository, mission }: PickedMission): Promise<Draft[]> {
    return (await this.comments.draftsIn(repository).list())
      .filter(({ missionId }) => missionId === mission.id)
      .map((draft) => typedComments.asEdited(draft));
  }

  /** The drafts go only once Tower has stored the review. Resolves to Tower's warnings. */
  private async record(
    picked: PickedMission,
    verdict: Pick<Review, 'commit' | 'status' | 'merge' | 'findings'>,
    unadded: readonly Unadded[],
  ): Promise<string[]> {
    const { repository, mission } = picked;
    const drafts = await this.draftsOf(picked);
    const findings: Review['findings'] = [...verdict.findings, ...unadded.map(({ text }) => ({ text }))];
    for (const draft of drafts) {
      findings.push(await asFinding(repository.tower.history, picked, draft, verdict.commit));
    }
    const { warnings } = await repository.run('review', { ...verdict, missionId: mission.id, findings });
    await this.comments.draftsIn(repository).remove(drafts);
    for (const draft of drafts) typedComments.endEdit(draft);
    await clearUnadded(unadded);
    await this.comments.refresh();
    return warnings;
  }
}
