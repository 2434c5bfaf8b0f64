import type { Clock } from '../platform/clock';
import { messageOf } from '../platform/errors';
import type { Log } from '../platform/events';
import { labelsOf } from './attempt/plan';
import type { Cards } from './cards';
import { DEFAULT_CRITERIA, phraseDetector } from './classifier/classifier';
import type { Cleanup } from './cleanup';
import type { CatchRecord } from './folder/catches';
import type { ProbeFolder } from './folder/probe-folder';

const RECOUNT_MS = 10_000;
/** After a reload the old window lingers for a moment. Nothing is counted meanwhile, so looking is cheap. */
const WHILE_BUSY_MS = 1000;

interface Parts {
  cards: Cards;
  cleanup: Cleanup;
  clock: Clock;
  log: Log;
  onChange: () => void;
}

/** What a folder holds besides this window's cards: earlier catches, orphans, another window's run. */
export class FolderContents {
  busyElsewhere = false;
  error: string | null = null;
  private orphanIds: string[] = [];
  private countedAt = -Infinity;
  private counting = false;

  constructor(
    readonly folder: ProbeFolder,
    private readonly parts: Parts,
  ) {}

  get orphans(): number {
    const { owned } = this.folder.manifest.lists;
    return this.busyElsewhere ? 0 : this.orphanIds.filter((id) => owned.has(id)).length;
  }

  /** Returns at once. The count shows in a later state. */
  countIfDue(): void {
    const { clock, log, onChange } = this.parts;
    const interval = this.busyElsewhere ? WHILE_BUSY_MS : RECOUNT_MS;
    if (this.counting || clock.now() - this.countedAt < interval) return;
    this.counting = true;
    this.countedAt = clock.now();
    void this.count()
      .catch((error: unknown) => log(`Scout could not count orphans: ${messageOf(error)}`))
      .finally(() => {
        this.counting = false;
        onChange();
      });
  }

  /** Brings back the cards of earlier catches. It needs no DSH, and never rejects. */
  async survey(): Promise<void> {
    try {
      this.busyElsewhere = await this.folder.isBusyElsewhere();
      await this.folder.manifest.load();
      // A Keep in a run that is under way may yet be withdrawn.
      if (!this.busyElsewhere) {
        await this.noticeRepairs();
        await this.restoreCatches();
      }
      this.error = null;
    } catch (error) {
      this.error = messageOf(error);
    }
  }

  private async count(): Promise<void> {
    await this.survey();
    const countable = !this.busyElsewhere && this.error === null;
    this.orphanIds = countable ? await this.parts.cleanup.orphansOf(this.folder) : [];
  }

  private async restoreCatches(): Promise<void> {
    const { folder } = this;
    const { cards } = this.parts;
    const lacksCard = (id: string): boolean => folder.manifest.lists.protected.has(id) && !cards.get(id);
    const missing = [...folder.manifest.lists.protected].filter(lacksCard);
    if (missing.length === 0) return;
    const phrases = await folder.phrases().catch(() => DEFAULT_CRITERIA.phrases);
    const byPhrases = phraseDetector({ ...DEFAULT_CRITERIA, phrases });
    const found = [];
    for (const id of missing) {
      const { record, damage } = await this.recordOf(id);
      const baseline = folder.baselines.named(record?.baseline);
      // Without its baseline, a catch still has its verdict and its unusual words. Only the highlights are missing.
      const fitted = await baseline?.fit().catch(() => undefined);
      const detector = baseline ? fitted?.model.detector('loose') : byPhrases;
      const plan = { id, folder, detector, baseline, model: record?.model ?? {}, autoDelete: false };
      found.push({
        plan,
        record,
        damage,
        label: await labelsOf(plan)
          .labelOf(id)
          .catch(() => null),
      });
    }
    const last = Number.MAX_SAFE_INTEGER;
    found.sort((a, b) => (a.record?.number ?? last) - (b.record?.number ?? last));
    for (const { plan, record, damage, label } of found) {
      if (!lacksCard(plan.id)) continue;
      const card = cards.add(plan, record ?? { retention: 'manual' });
      card.label = label;
      card.keep.damage = damage;
    }
  }

  /** Catches up with each damaged record that has since been repaired or moved away. */
  private async noticeRepairs(): Promise<void> {
    const { cards } = this.parts;
    for (const card of cards.all.filter(({ plan, keep }) => plan.folder === this.folder && keep.damage)) {
      const { record, damage } = await this.recordOf(card.plan.id);
      if (damage || !card.keep.saved) continue;
      // A bare card has less than the repaired file, and is restored from it next.
      if (record && card.transcript.entries.length === 0) cards.remove(card);
      else card.keep.setQuietly(card.keep.retention);
    }
  }

  private recordOf(id: string): Promise<{ record?: CatchRecord; damage?: string }> {
    return this.folder.catches.read(id).then(
      (record) => ({ record }),
      (error: unknown) => ({ damage: messageOf(error) }),
    );
  }
}
