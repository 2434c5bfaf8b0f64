import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { exists, namesIn, readTextIfPresent, writeAtomic } from '../../platform/files';
import type { Repository } from '../git/repository';
import { phraseSchema } from '../model/values';
import { parseIfValid } from './lenient-json';

/**
 * `new` until its files and copies are all there, `pending` while its set-up is due or under way, and then
 * `ready` or `failed`. Once it is `removing`, it is never used.
 */
export const SPARE_STAGES = ['new', 'pending', 'ready', 'failed', 'removing'] as const;

const spareSchema = z.object({
  /** The mission that it is for, which may not be planned yet. */
  id: z.string(),
  path: z.string(),
  gitName: z.string(),
  madeBy: z.string(),
  port: z.int(),
  ports: z.int(),
  /** A digest of the settings that it was made with. */
  settings: z.string(),
  stage: z.enum(SPARE_STAGES),
  /** The commit that is checked out. */
  head: z.string(),
  /** The commit that git is checking out in its place. A spare that a crash left so is not used. */
  movingTo: z.string().optional(),
  setupKey: z.string().optional(),
  /** What the set-up and the hooks left uncommitted, each path with its stamp. Any other change is a person's. */
  ownFiles: z.array(z.tuple([z.string(), z.string()])),
  /** The repositories that the set-up made in it, as for a dependency that comes from git. */
  ownClones: z.array(z.string()),
  /** It held no work, and its files are being deleted. */
  isErasing: z.boolean().optional(),
  /** What to say about the set-up at the spawn. */
  warnings: z.array(phraseSchema),
});

/** A worktree that was prepared ahead of its mission. */
export type Spare = z.infer<typeof spareSchema>;

/** The missions that have a spare's record, whether or not it can be read. */
export async function spareIds(repository: Repository): Promise<string[]> {
  const names = await namesIn(folderOf(repository));
  return names.flatMap((name) => /^(M\d+)\.json$/.exec(name)?.[1] ?? []);
}

export function hasSpare(repository: Repository, id: string): Promise<boolean> {
  return exists(fileOf(repository, id));
}

/** Undefined where the record is missing or damaged. */
export async function readSpare(repository: Repository, id: string): Promise<Spare | undefined> {
  return parseIfValid(await readTextIfPresent(fileOf(repository, id)), spareSchema);
}

export async function readSpares(repository: Repository): Promise<Spare[]> {
  const spares = await Promise.all((await spareIds(repository)).map((id) => readSpare(repository, id)));
  return spares
    .filter((spare) => spare !== undefined)
    .sort((a, b) => a.id.localeCompare(b.id, 'en', { numeric: true }));
}

export function writeSpare(repository: Repository, spare: Spare): Promise<void> {
  return writeAtomic(fileOf(repository, spare.id), JSON.stringify(spare));
}

export function forgetSpare(repository: Repository, id: string): Promise<void> {
  return rm(fileOf(repository, id), { force: true });
}

function folderOf({ stateDir }: Repository): string {
  return join(stateDir, 'spares');
}

function fileOf(repository: Repository, id: string): string {
  return join(folderOf(repository), `${id}.json`);
}
