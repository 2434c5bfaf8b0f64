import type { LimitFunction } from 'p-limit';
import { CodedError } from '../platform/errors';
import { labelsOf } from './attempt/plan';
import type { Cards } from './cards';
import type { BaselineFolder } from './folder/baseline-folder';
import { NOTICES } from './messages';
import type { ConversationView, HoldAction, Label, Review } from './wire';

/** What a person does to one card. A hold or a Keep takes effect at once, whatever the queue is waiting for. */
export class CardActions {
  constructor(
    private readonly cards: Cards,
    private readonly queue: LimitFunction,
  ) {}

  review(request: HoldAction): Review {
    const { action, id, lease } = request;
    const card = this.cards.get(id);
    const reason = card ? card.fade.review(request) : 'unknown-probe';
    return { action, id, lease, accepted: reason === null, reason };
  }

  conversation(id: string): ConversationView {
    const { transcript, plan } = this.cards.require(id);
    return { id, entries: transcript.view(plan.detector) };
  }

  setKept(id: string, kept: boolean): Promise<void> {
    const attempt = this.cards.require(id);
    if (attempt.deletion.is === 'unlinking') throw new CodedError('invalid-transition', NOTICES.beingDeleted);
    attempt.deletion = { is: 'none' };
    return attempt.setKept(kept);
  }

  async rename(id: string, title: string): Promise<void> {
    const attempt = this.cards.require(id);
    attempt.title = title;
    const takesTitleAtClose = attempt.isLive;
    await this.setKept(id, true);
    if (takesTitleAtClose) return;
    await this.queue(async () => {
      if (!attempt.isLive) await attempt.drained();
      if (attempt.ownsResources) return;
      await attempt.plan.folder.whileClaimed(() => attempt.publishTitle(title));
    });
  }

  async label(id: string, label: Label | null): Promise<void> {
    const attempt = this.cards.require(id);
    const text = attempt.transcript.judged?.text ?? '';
    if (label && text === '') throw new CodedError('invalid-transition', NOTICES.noReasoning);
    await this.queue(() => labelsOf(attempt.plan).label(id, label, text));
    attempt.label = label;
  }

  /** Works without the probe's card too. */
  async removeLabel(baseline: BaselineFolder, id: string): Promise<void> {
    const wasThere = await this.queue(() => baseline.labels.remove(id));
    if (!wasThere) throw new CodedError('invalid-argument', NOTICES.noSuchLabel);
    const card = this.cards.get(id);
    if (card) card.label = null;
  }
}
