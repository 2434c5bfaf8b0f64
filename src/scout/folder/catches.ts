import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { readTextIfPresent, writeAtomic } from '../../platform/files';
import { type Opened, StoredFormat } from '../../platform/stored-format';
import { withUnknownFields } from './unknown-fields';

/** To change the format, add a migration here. */
const FORMAT = new StoredFormat(1);

const versionSchema = z.looseObject({ version: z.number() });

const judgementSchema = z.union([
  z.object({
    verdict: z.literal('old'),
    reason: z.enum(['chinese', 'ttft_fast', 'tps', 'decisive', 'score', 'window', 'ended']),
  }),
  z.object({ verdict: z.literal('rollout'), reason: z.enum(['decisive', 'score', 'shape']) }),
  z.object({ verdict: z.literal('unknown'), reason: z.enum(['empty', 'stopped', 'failed']) }),
]);

const recordSchema = z.object({
  number: z.int().positive(),
  title: z.string().optional(),
  retention: z.enum(['automatic', 'manual']),
  model: z.object({ provider: z.string(), model: z.string(), reasoningEffort: z.string() }).partial(),
  judgement: judgementSchema.optional(),
  score: z.number().nullable(),
  hits: z.array(z.object({ phrase: z.string(), side: z.enum(['old', 'rollout']), count: z.int() })),
  tokens: z.number(),
  entries: z.array(z.object({ kind: z.enum(['prompt', 'reasoning', 'text']), text: z.string() })),
});

export type CatchRecord = z.infer<typeof recordSchema>;

/** What the card of each kept probe shows. The Keep itself is in the manifest, and does not depend on these. */
export class CatchRecords {
  constructor(private readonly folder: string) {}

  /** Undefined where the record is missing or unreadable; the card then comes back bare. */
  async read(id: string): Promise<CatchRecord | undefined> {
    return recordSchema.safeParse((await this.load(id))?.opened?.data).data;
  }

  async write(id: string, record: CatchRecord): Promise<void> {
    const path = this.pathOf(id);
    const file = await this.load(id);
    if (file) {
      // A newer release's record stays as it is. That is no failure, since the Keep does not depend on it.
      if (!file.opened?.isWritable) return;
      await FORMAT.prepareToWrite(path, file.opened, file.text);
    }
    const stored = file?.opened?.data;
    const version = Math.max(file?.opened?.version ?? 0, FORMAT.version);
    const whole = withUnknownFields({ version, ...record }, stored, recordSchema.safeParse(stored).data);
    await writeAtomic(path, JSON.stringify(whole));
  }

  remove(id: string): Promise<void> {
    return rm(this.pathOf(id), { force: true });
  }

  /** Undefined where the file is missing or damaged. `opened` is missing where its version cannot be read. */
  private async load(id: string): Promise<{ text: string; opened?: Opened } | undefined> {
    try {
      const text = (await readTextIfPresent(this.pathOf(id))) ?? '';
      const stored = versionSchema.parse(JSON.parse(text));
      return { text, opened: FORMAT.open(stored, stored.version) };
    } catch {
      return undefined;
    }
  }

  private pathOf(id: string): string {
    return join(this.folder, '.rollout-catches', `${id}.json`);
  }
}
