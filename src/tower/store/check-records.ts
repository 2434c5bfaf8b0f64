import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { exists, namesIn, readTextIfPresent, writeAtomic } from '../../platform/files';
import type { Repository } from '../git/repository';
import { parseIfValid } from './lenient-json';

// What Tower knows of its check worktrees. They hold nobody's work, so an unreadable record counts as none.

const recordSchema = z.object({
  name: z.string(),
  path: z.string(),
  gitName: z.string(),
  port: z.int(),
  ports: z.int(),
  /** The key of the set-up that last passed there. */
  key: z.string().optional(),
  /** Stands for the files that were copied in before that set-up. */
  copies: z.string().optional(),
  /** Set-up commands have run there, so the teardown commands are due before the next. */
  needsTeardown: z.boolean().optional(),
  usedAt: z.number(),
});
export type CheckRecord = z.infer<typeof recordSchema>;

/** Untracked paths, each with a stamp that changes when its content does. */
export type Stamps = ReadonlyMap<string, string>;
const stampsSchema = z.array(z.tuple([z.string(), z.string()]));

export async function readCheckRecords(repository: Repository): Promise<CheckRecord[]> {
  const names = await namesIn(folderOf(repository));
  const records = names.map((name) =>
    readJson(join(folderOf(repository), name, 'record.json'), recordSchema),
  );
  return (await Promise.all(records)).filter((record) => record !== undefined);
}

export function writeCheckRecord(repository: Repository, record: CheckRecord): Promise<void> {
  return writeJson(join(folderOf(repository), record.name, 'record.json'), record);
}

export function removeCheckRecord(repository: Repository, name: string): Promise<void> {
  return rm(join(folderOf(repository), name), { recursive: true, force: true });
}

/** What the set-up made in a check worktree. */
export async function readMade(repository: Repository, name: string): Promise<Stamps | undefined> {
  const entries = await readJson(join(folderOf(repository), name, 'made.json'), stampsSchema);
  return entries && new Map(entries);
}

export function writeMade(repository: Repository, name: string, made: Stamps): Promise<void> {
  return writeJson(join(folderOf(repository), name, 'made.json'), [...made]);
}

export async function damagedCheckFiles(repository: Repository): Promise<string[]> {
  const damaged: string[] = [];
  for (const name of await namesIn(folderOf(repository))) {
    for (const [base, schema] of Object.entries({ 'record.json': recordSchema, 'made.json': stampsSchema })) {
      const file = join(folderOf(repository), name, base);
      if ((await exists(file)) && !(await readJson<unknown>(file, schema).catch(() => undefined))) {
        damaged.push(file);
      }
    }
  }
  return damaged;
}

function folderOf({ stateDir }: Repository): string {
  return join(stateDir, 'check-worktrees');
}

function writeJson(file: string, value: unknown): Promise<void> {
  return writeAtomic(file, JSON.stringify(value), { sync: false });
}

async function readJson<T>(file: string, schema: z.ZodType<T>): Promise<T | undefined> {
  return parseIfValid(await readTextIfPresent(file), schema);
}
