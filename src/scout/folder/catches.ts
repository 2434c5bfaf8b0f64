import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { readTextIfPresent, writeAtomic } from '../../platform/files';

const judgementSchema = z.union([
  z.object({
    verdict: z.literal('old'),
    reason: z.enum(['chinese', 'ttft_fast', 'tps', 'decisive', 'score', 'window', 'ended']),
  }),
  z.object({ verdict: z.literal('rollout'), reason: z.enum(['decisive', 'score', 'shape']) }),
  z.object({ verdict: z.literal('unknown'), reason: z.enum(['empty', 'stopped', 'failed']) }),
]);

const recordSchema = z.object({
  version: z.literal(1),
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
  read(id: string): Promise<CatchRecord | undefined> {
    return readTextIfPresent(this.pathOf(id))
      .then((text) => recordSchema.parse(JSON.parse(text ?? '')))
      .catch(() => undefined);
  }

  write(id: string, record: CatchRecord): Promise<void> {
    return writeAtomic(this.pathOf(id), JSON.stringify(record));
  }

  remove(id: string): Promise<void> {
    return rm(this.pathOf(id), { force: true });
  }

  private pathOf(id: string): string {
    return join(this.folder, '.rollout-catches', `${id}.json`);
  }
}
