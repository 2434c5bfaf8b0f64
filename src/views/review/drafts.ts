import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { messageOf } from '../../platform/errors';
import type { Log } from '../../platform/events';
import { entryAt, namesIn, writeAtomic } from '../../platform/files';
import { parseJson, readStoredText } from '../../platform/stored-file';
import type { OpenRepository } from '../repositories/open-repository';

const draftSchema = z.object({
  id: z.uuid(),
  missionId: z.string(),
  path: z.string(),
  commit: z.string().optional(),
  uncommitted: z.boolean().optional(),
  /** It was written on the older side of a diff. */
  left: z.boolean().optional(),
  /** It was written on a description of the file. */
  details: z.boolean().optional(),
  /** From 1. Both are missing on a comment about the whole file. */
  line: z.int().min(1).optional(),
  endLine: z.int().min(1).optional(),
  /** The first line, as it read when the comment was written. */
  quote: z.string(),
  text: z.string(),
  at: z.string(),
});

/** A draft that is edited or moved keeps the fields that a newer release gave it. */
const storedSchema = draftSchema.loose();

/** A review comment that has not been sent. */
export type Draft = z.infer<typeof draftSchema>;

/** Each draft is a file of its own in the state folder, so no reload and no other window can lose one. */
export class Drafts {
  private readonly folder: string;

  constructor(
    stateDir: string,
    /** Hears of each file that cannot be read. */
    private readonly onDamage: Log,
  ) {
    this.folder = join(stateDir, 'review-drafts');
  }

  /** Oldest first. A file that cannot be read is reported and left where it is. */
  async list(): Promise<Draft[]> {
    if ((await entryAt(this.folder))?.isFile()) {
      this.onDamage(`${this.folder} is a file, and should be the folder of review comments. Move it away.`);
    }
    const drafts: Draft[] = [];
    for (const name of (await namesIn(this.folder)).filter((each) => each.endsWith('.json'))) {
      try {
        const draft = await readDraft(join(this.folder, name));
        if (draft) drafts.push(draft);
      } catch (error) {
        this.onDamage(messageOf(error));
      }
    }
    return drafts.sort((a, b) => a.at.localeCompare(b.at));
  }

  save(draft: Draft): Promise<void> {
    return writeAtomic(this.fileOf(draft), JSON.stringify(draft));
  }

  async remove(drafts: readonly Draft[]): Promise<void> {
    await Promise.all(drafts.map((draft) => rm(this.fileOf(draft), { force: true })));
  }

  /** Undo opens a mission's work again under a new id. */
  async move(from: string, to: string): Promise<void> {
    const drafts = (await this.list()).filter(({ missionId }) => missionId === from);
    await Promise.all(drafts.map((draft) => this.save({ ...draft, missionId: to })));
  }

  private fileOf({ id }: Draft): string {
    return join(this.folder, `${id}.json`);
  }
}

async function readDraft(file: string): Promise<Draft | undefined> {
  const damaged = (flaw: string): Error =>
    new Error(
      `${file} is not a review comment: ${flaw}. Repair it, or delete it and write the comment again.`,
    );
  const text = await readStoredText(file, damaged);
  if (text === undefined) return undefined;
  const { data } = storedSchema.safeParse(parseJson(text, damaged));
  if (!data) throw damaged('a field is missing or has the wrong type');
  return data;
}

export function draftsIn({ tower }: OpenRepository, log: Log): Drafts {
  return new Drafts(tower.repository.stateDir, log);
}
