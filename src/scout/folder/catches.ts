import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { CodedError } from '../../platform/errors';
import { writeAtomic } from '../../platform/files';
import { parseJson, readStoredText } from '../../platform/stored-file';
import { type Opened, StoredFormat } from '../../platform/stored-format';
import { describeIssues } from '../issues';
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
  /** The name of the baseline's folder, where one judged it. */
  baseline: z.string().optional(),
  judgement: judgementSchema.optional(),
  score: z.number().nullable(),
  z: z.number().optional(),
  hits: z.array(z.object({ phrase: z.string(), side: z.enum(['old', 'rollout']), count: z.int() })),
  cutOff: z.boolean().optional(),
  retries: z.int().optional(),
  tokens: z.number(),
  entries: z.array(
    z.object({
      kind: z.enum(['prompt', 'reasoning', 'text']),
      text: z.string(),
      dropped: z.string().optional(),
      cutOff: z.boolean().optional(),
    }),
  ),
});

export type CatchRecord = z.infer<typeof recordSchema>;

/** A record that cannot be read. Scout neither rewrites nor removes it. */
export class DamagedRecordError extends CodedError {
  constructor(path: string, flaw: string) {
    super(
      'state-corrupt',
      `${path} cannot be read: ${flaw}. Repair it or move it away; no Keep depends on it.`,
    );
  }
}

/** What the card of each kept probe shows. The Keep itself is in the manifest, and does not depend on these. */
export class CatchRecords {
  constructor(private readonly folder: string) {}

  /** Undefined where the record is missing or from a newer release; the card then comes back bare. */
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

  async remove(id: string): Promise<void> {
    const isIntact = await this.load(id).then(Boolean, () => false);
    if (isIntact) await rm(this.pathOf(id), { force: true });
  }

  /** Undefined where the file is missing. `opened` is missing where its version is too new to read. */
  private async load(id: string): Promise<{ text: string; opened?: Opened } | undefined> {
    const path = this.pathOf(id);
    const damaged = (flaw: string): Error => new DamagedRecordError(path, flaw);
    const text = await readStoredText(path, damaged);
    if (text === undefined) return undefined;
    const stored = versionSchema.safeParse(parseJson(text, damaged)).data;
    if (!stored) throw damaged('its version is missing or is not a number');
    const opened = FORMAT.open(stored, stored.version);
    const flaws = opened?.isWritable ? recordSchema.safeParse(opened.data).error : undefined;
    if (flaws) throw damaged(describeIssues(flaws));
    return { text, opened };
  }

  private pathOf(id: string): string {
    return join(this.folder, '.rollout-catches', `${id}.json`);
  }
}
