import pLimit from 'p-limit';
import { messageOf } from '../../platform/errors';
import type { CatchRecord } from '../folder/catches';
import type { ProbeFolder } from '../folder/probe-folder';
import type { Retention } from './status';

interface Owner {
  id: string;
  folder: ProbeFolder;
  describe(): Omit<CatchRecord, 'retention'>;
  onChange(): void;
}

/** Whether a probe is kept. It holds in memory at once, and the disk follows. */
export class Keep {
  /** Whether the disk agrees with `retention` yet. */
  saved = true;
  error?: string;
  private readonly writes = pLimit(1);

  constructor(
    private readonly owner: Owner,
    public retention: Retention = 'none',
  ) {}

  /** Rejects where the disk refuses. The probe stays protected in this window all the same. */
  set(retention: Retention): Promise<void> {
    this.retention = retention;
    this.saved = false;
    const { id, folder } = this.owner;
    const listed = folder.setKept(id, retention !== 'none');
    // The sequence below reports this failure, but may get to it later than Node's check for unhandled ones.
    listed.catch(() => undefined);
    return this.writes(async () => {
      try {
        await listed;
        await this.writeRecord();
        this.saved = this.retention === retention;
        this.error = undefined;
      } catch (error) {
        this.error = messageOf(error);
        throw error;
      } finally {
        this.owner.onChange();
      }
    });
  }

  /** For a change that no caller waits for. A failure shows on the card. */
  setQuietly(retention: Retention): void {
    this.set(retention).catch(() => undefined);
  }

  written(): Promise<void> {
    return this.writes(() => undefined);
  }

  private writeRecord(): Promise<void> {
    const { id, folder } = this.owner;
    const { retention } = this;
    if (retention === 'none') return folder.catches.remove(id);
    return folder.catches.write(id, { ...this.owner.describe(), retention });
  }
}
