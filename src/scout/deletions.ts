import type { LimitFunction } from 'p-limit';
import { CodedError } from '../platform/errors';
import type { Attempt } from './attempt/attempt';
import type { Cards } from './cards';
import type { Cleanup } from './cleanup';
import type { ProbeFolder } from './folder/probe-folder';
import { NOTICES } from './messages';
import type { Preparation } from './preparation';
import type { DeleteAction } from './wire';

/** Decides whether a deletion may go ahead. `formerlyKept` counts its probes that lost their Keep, and not by a verdict. */
export type Consent = (deletion: { folder: string; formerlyKept: number }) => Promise<boolean>;

interface Parts {
  cards: Cards;
  cleanup: Cleanup;
  preparation: Preparation;
  queue: LimitFunction;
  currentFolder(): ProbeFolder | undefined;
}

/** Clear, Sweep and Delete All: what each of them takes. */
export class Deletions {
  constructor(private readonly parts: Parts) {}

  async perform(request: DeleteAction, consent?: Consent): Promise<void> {
    const { cards, cleanup, preparation, queue } = this.parts;
    const { action } = request;
    // Only what had finished when the user asked, however long a question or the queue then takes.
    const ended = cards.all.filter(({ isLive, isDeletable }) => !isLive && isDeletable);
    const named = action === 'clear' ? undefined : request.folder;
    const folder = named === undefined ? this.parts.currentFolder() : await preparation.requireFolder(named);
    if (!folder) throw new CodedError('config-invalid', NOTICES.noFolder);
    const finished = ended.filter(
      ({ plan }) => action === 'clear' || (action === 'delete-all' && plan.folder === folder),
    );
    if (consent) {
      const formerlyKept = await this.countFormerlyKept(finished, action === 'clear' ? undefined : folder);
      if (!(await consent({ folder: folder.path, formerlyKept }))) return;
    }
    await queue(async () => {
      if (finished.some(({ isDeletable }) => isDeletable)) await this.requireDeletion();
      await cleanup.deleteCards(finished);
      if (action !== 'clear') await cleanup.deleteOrphans(folder, () => this.requireDeletion());
    });
  }

  private async countFormerlyKept(cards: Attempt[], swept?: ProbeFolder): Promise<number> {
    await swept?.manifest.load();
    const orphans = swept ? this.parts.cleanup.unaccounted(swept) : [];
    const keptOrphans = orphans.filter((id) => swept?.manifest.lists.formerlyKept.has(id));
    return cards.filter(({ keep }) => keep.wasKept).length + keptOrphans.length;
  }

  /** It may start DSH, so it is asked only when there is something to delete. */
  private async requireDeletion(): Promise<void> {
    const { preparation } = this.parts;
    const { canDelete } = preparation.catalog ?? (await preparation.askCatalog());
    if (!canDelete) throw new CodedError('invalid-transition', NOTICES.cannotDelete);
  }
}
