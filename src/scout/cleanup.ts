import type { LimitFunction } from 'p-limit';
import type { StoringRuntime } from '../agents/runtime';
import { CodedError, messageOf } from '../platform/errors';
import type { Log } from '../platform/events';
import type { Attempt } from './attempt/attempt';
import type { Cards } from './cards';
import type { ProbeFolder } from './folder/probe-folder';
import { NOTICES } from './messages';

/** Each batch costs two writes of the manifest. */
const BATCH = 50;

const isFree = ({ isDeletable, ownsResources }: Attempt): boolean => isDeletable && !ownsResources;

/** Every deletion goes through here. */
export class Cleanup {
  constructor(
    private readonly runtime: StoringRuntime,
    private readonly cards: Cards,
    private readonly log: Log,
  ) {}

  /** The conversations of a folder that are owned, unprotected and without a card. */
  async orphansOf(folder: ProbeFolder): Promise<string[]> {
    // Where the manifest leaves no candidate, there is no need to start DSH.
    if (this.unaccounted(folder).length === 0) return [];
    const existing = new Set(await this.runtime.list(folder.path));
    return this.unaccounted(folder).filter((id) => existing.has(id));
  }

  async deleteCards(attempts: Attempt[]): Promise<void> {
    const ended = attempts.filter(({ isLive, isDeletable }) => !isLive && isDeletable);
    await Promise.all(ended.map((attempt) => attempt.drained()));
    const failures: unknown[] = [];
    for (const folder of new Set(ended.map(({ plan }) => plan.folder))) {
      const ids = ended.filter(({ plan }) => plan.folder === folder).map(({ plan }) => plan.id);
      await folder
        .whileClaimed(() => this.delete(folder, ids))
        .catch((error: unknown) => failures.push(error));
    }
    if (failures.length > 0) throw failures[0];
  }

  /** With `autoDelete`, a discarded probe goes as soon as it has drained, unless it is being read or was once kept. */
  deleteIfDue(attempt: Attempt, queue: LimitFunction): void {
    const { fade, keep } = attempt;
    const isDue = (): boolean =>
      fade.discard === 'committed' && !fade.held && !keep.wasKept && isFree(attempt);
    if (!attempt.plan.autoDelete || attempt.deletion.is !== 'none' || !isDue()) return;
    attempt.deletion = { is: 'queued' };
    queue(() => this.deleteCards(isDue() ? [attempt] : [])).catch((error: unknown) => {
      if (attempt.deletion.is === 'queued') attempt.deletion = { is: 'failed', error: messageOf(error) };
    });
  }

  deleteOrphans(folder: ProbeFolder, requireDeletion: () => Promise<void>): Promise<void> {
    return folder.whileClaimed(async () => {
      await folder.manifest.load();
      const candidates = this.unaccounted(folder);
      if (candidates.length === 0) return;
      await requireDeletion();
      const existing = new Set(await this.runtime.list(folder.path));
      const orphans = candidates.filter((id) => existing.has(id));
      // These were recorded but never created, or were deleted in DSH.
      const gone = candidates.filter((id) => !existing.has(id));
      await forget(folder, [], gone);
      await this.delete(folder, orphans);
    });
  }

  /** Includes those that no longer exist in DSH. */
  unaccounted({ manifest: { lists } }: ProbeFolder): string[] {
    return [...lists.owned].filter((id) => !lists.protected.has(id) && !this.cards.get(id));
  }

  private async delete(folder: ProbeFolder, ids: string[]): Promise<void> {
    let allDeleted = true;
    for (let start = 0; start < ids.length; start += BATCH) {
      const marked = await this.mark(folder, ids.slice(start, start + BATCH));
      const deleted: string[] = [];
      for (const id of marked) {
        const outcome = await this.unlink(folder, id);
        if (outcome === 'deleted') deleted.push(id);
        allDeleted &&= outcome !== 'failed';
      }
      await forget(folder, marked, deleted);
    }
    if (!allDeleted) throw new CodedError('tool-internal', NOTICES.deletionFailed);
  }

  /** Decides under the manifest's lock, where a Keep from another window cannot be missed. */
  private mark(folder: ProbeFolder, ids: string[]): Promise<string[]> {
    return folder.manifest.update((lists) =>
      ids.filter((id) => {
        const card = this.cards.get(id);
        if (card && !isFree(card)) return false;
        if (lists.protected.has(id)) card?.setKept(true).catch(() => undefined);
        else if (lists.owned.has(id)) lists.deleting.add(id);
        else if (card) this.cards.remove(card);
        return lists.owned.has(id) && !lists.protected.has(id);
      }),
    );
  }

  private async unlink(folder: ProbeFolder, id: string): Promise<'deleted' | 'spared' | 'failed'> {
    // A Keep does not wait for the queue, so one may have come since the batch was marked.
    const card = this.cards.get(id);
    if (card && !isFree(card)) return 'spared';
    if (card) card.deletion = { is: 'unlinking' };
    try {
      await this.runtime.delete(id, folder.path);
      await folder.catches.remove(id);
      if (card) this.cards.remove(card);
      return 'deleted';
    } catch (error) {
      this.log(`Scout could not delete ${id}: ${messageOf(error)}`);
      if (card) card.deletion = { is: 'failed', error: messageOf(error) };
      return 'failed';
    }
  }
}

function forget(folder: ProbeFolder, unmarked: string[], gone: string[]): Promise<void> {
  return folder.manifest.update((lists) => {
    for (const id of unmarked) lists.deleting.delete(id);
    for (const id of gone) for (const list of Object.values(lists)) list.delete(id);
  });
}
