import { mkdir, open, rename, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import type * as z from 'zod';
import { unlessMissing } from '../../platform/files';

interface JournalOptions {
  /** Past this size the file moves to `<name>.1`, which replaces the one before. */
  rotateAtBytes?: number;
  sync?: boolean;
}

/** An append-only file with one JSON record per line. A line torn by a crash is skipped. */
export class Journal<T> {
  constructor(
    private readonly path: string,
    private readonly schema: z.ZodType<T>,
    private readonly options: JournalOptions = {},
  ) {}

  async append(records: readonly T[]): Promise<void> {
    if (records.length === 0) return;
    await mkdir(dirname(this.path), { recursive: true });
    await this.rotateIfFull();
    const file = await open(this.path, 'a+');
    try {
      const { size } = await file.stat();
      const torn = size > 0 && (await file.read(Buffer.alloc(1), 0, 1, size - 1)).buffer.toString() !== '\n';
      await file.appendFile(
        (torn ? '\n' : '') + records.map((record) => `${JSON.stringify(record)}\n`).join(''),
      );
      if (this.options.sync) await file.sync();
    } finally {
      await file.close();
    }
  }

  /** The records in the last `bytes` of the journal, oldest first. */
  async latest(bytes: number): Promise<T[]> {
    const recent = await readEnd(this.path, bytes);
    const earlier = await readEnd(`${this.path}.1`, bytes - recent.length);
    return `${earlier.toString()}\n${recent.toString()}`.split('\n').flatMap((line) => {
      try {
        return [this.schema.parse(JSON.parse(line))];
      } catch {
        return [];
      }
    });
  }

  private async rotateIfFull(): Promise<void> {
    const { rotateAtBytes } = this.options;
    if (rotateAtBytes === undefined) return;
    const size = (await unlessMissing(stat(this.path)))?.size ?? 0;
    if (size > rotateAtBytes) await rename(this.path, `${this.path}.1`);
  }
}

async function readEnd(path: string, bytes: number): Promise<Buffer> {
  const file = await unlessMissing(open(path));
  if (!file) return Buffer.alloc(0);
  try {
    const { size } = await file.stat();
    const length = Math.min(size, bytes);
    return (await file.read(Buffer.alloc(length), 0, length, size - length)).buffer;
  } finally {
    await file.close();
  }
}
