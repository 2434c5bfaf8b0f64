import { CodedError } from './errors';
import { writeAtomic } from './files';

export type StoredData = Record<string, unknown>;

/** A file's content in memory, migrated if it was older than this code. */
export interface Opened<T = StoredData> {
  data: T;
  /** The version that the file has on disk. */
  version: number;
  isWritable: boolean;
}

/**
 * The rules for a JSON file that several releases share. Its owner must keep the fields that it does not
 * know. A newer release sets `oldestWriter` in the file to the oldest version of the format whose code may
 * still change it.
 */
export class StoredFormat {
  readonly version: number;

  constructor(
    private readonly firstVersion: number,
    /** In order. Each takes the data from one version to the next. */
    private readonly migrations: readonly ((data: StoredData) => StoredData)[] = [],
  ) {
    this.version = firstVersion + migrations.length;
  }

  /** Migrates in memory only. Undefined for a version that this code cannot read. */
  open(data: StoredData, version: number): Opened | undefined {
    if (!Number.isInteger(version) || version < this.firstVersion) return undefined;
    const oldestWriter = typeof data.oldestWriter === 'number' ? data.oldestWriter : undefined;
    if (version > this.version && oldestWriter === undefined) return undefined;
    const pending = this.migrations.slice(version - this.firstVersion);
    return {
      data: pending.reduce((older, migrate) => migrate(older), data),
      version,
      isWritable: (oldestWriter ?? version) <= this.version,
    };
  }

  /** Call it before replacing a file. It keeps the content of an older version as `<file>.v<version>`. */
  async prepareToWrite(file: string, opened: Opened<unknown>, content: string | Uint8Array): Promise<void> {
    assertWritable(file, opened);
    if (opened.version < this.version) await writeAtomic(`${file}.v${opened.version}`, content);
  }
}

export function assertWritable(file: string, { isWritable }: Opened<unknown>): void {
  if (isWritable) return;
  throw new CodedError(
    'state-unsupported',
    `${file} was written by a newer Tower & Scout. This one can read it, but not change it. Update this one.`,
  );
}
