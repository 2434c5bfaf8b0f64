import pLimit from 'p-limit';
import type { Clock } from '../../platform/clock';
import type { CodedError } from '../../platform/errors';
import { cannotWrite } from '../folder/cannot-write';
import { type CatchRecord, DamagedRecordError } from '../folder/catches';
import type { ProbeFolder, Release } from '../folder/probe-folder';
import type { Retention } from './status';

const RETRY_MS = 2000;

interface Owner {
  id: string;
  folder: ProbeFolder;
  clock: Clock;
  describe(): Omit<CatchRecord, 'retention'>;
  onChange(): void;
}

/** Whether a probe is kept. It holds in memory at once, and is written until the disk has it. */
export class Keep {
  /** Whether the disk agrees with `retention` yet. */
  saved = true;
  /** Why the last write failed. */
  error?: string;
  /** What is wrong with the file that holds the card's text. The Keep does not depend on that file. */
  damage?: string;
  /** Whether it lost its Keep by anything but a verdict. */
  wasKept = false;
  private readonly writes = pLimit(1);
  private cancelRetry?: () => void;
  private releaseFolder?: Release;
  private isClosed = false;
  private isTooLate = false;

  constructor(
    private readonly owner: Owner,
    public retention: Retention = 'none',
  ) {}

  /** Whether it is a Keep that the disk has refused so far, and may yet take. */
  get isUnsaved(): boolean {
    return this.retention !== 'none' && this.error !== undefined && !this.isTooLate;
  }

  /** Rejects where the disk refuses. The probe stays protected in this window all the same. */
  set(retention: Retention): Promise<void> {
    this.retention = retention;
    this.saved = false;
    this.wasKept &&= retention === 'none';
    const { id, folder } = this.owner;
    // Until the manifest has the Keep, another window would take the probe for an orphan.
    if (retention !== 'none') this.releaseFolder ??= folder.extendClaim();
    const listed = folder.setKept(id, retention !== 'none', this.wasKept);
    // The sequence below reports this failure, but may get to it later than Node's check for unhandled ones.
    listed.catch(() => undefined);
    return this.writes(async () => {
      this.cancelRetry?.();
      try {
        await listed;
        if (this.retention === retention) this.letOthersIn();
        await this.writeRecord();
        this.saved = this.retention === retention;
        this.error = undefined;
      } catch (error) {
        throw this.failed(error);
      } finally {
        this.owner.onChange();
      }
    });
  }

  letGo(): Promise<void> {
    this.wasKept ||= this.retention !== 'none';
    return this.set('none');
  }

  markFormerlyKept(): void {
    this.wasKept = true;
    this.setQuietly('none');
  }

  /** For a change that no caller waits for. A failure shows on the card. */
  setQuietly(retention: Retention): void {
    this.set(retention).catch(() => undefined);
  }

  /** Waits for the writes under way, and gives an unsaved Keep its last try. */
  async close(): Promise<void> {
    this.isClosed = true;
    await this.writes(() => this.cancelRetry?.());
    if (this.isUnsaved) await this.set(this.retention).catch(() => undefined);
    this.letOthersIn();
  }

  /** Notes a failed write, and returns the error to show. */
  private failed(cause: unknown): CodedError {
    const { folder, clock } = this.owner;
    const error = cannotWrite(folder.path, cause);
    this.error = error.message;
    // The probe is gone, or is being deleted.
    this.isTooLate = error.code === 'invalid-transition';
    // Letting a probe go is not repeated, because that could undo another window's later Keep.
    if (!this.isUnsaved || this.isClosed) this.letOthersIn();
    else this.cancelRetry = clock.after(RETRY_MS, () => this.setQuietly(this.retention));
    return error;
  }

  private letOthersIn(): void {
    this.releaseFolder?.();
    this.releaseFolder = undefined;
  }

  private async writeRecord(): Promise<void> {
    const { id, folder } = this.owner;
    const { retention } = this;
    try {
      if (retention === 'none') await folder.catches.remove(id);
      else await folder.catches.write(id, { ...this.owner.describe(), retention });
      this.damage = undefined;
    } catch (error) {
      if (!(error instanceof DamagedRecordError)) throw error;
      this.damage = error.message;
    }
  }
}
