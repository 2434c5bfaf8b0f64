import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { cp, readlink } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { entryAt, exists, readTextIfPresent, writeAtomic } from '../../platform/files';
import { firstFew, phrase, type Phrase } from '../../platform/phrase';
import { ignoredAmong, untrackedFilesMatching } from '../git/files';
import { tidyPatterns } from '../rules/patterns';
import { type Context, missionFolder, type Project } from '../runtime/context';
import { damagedFile } from '../store/damage';
import { gitIn, type WorktreeLocation } from './location';

const digestsSchema = z.array(z.tuple([z.string(), z.string()]));

const ENVIRONMENT_MARKER = /^(.+)\/(pyvenv\.cfg$|conda-meta\/)/;

interface Wanted {
  files: string[];
  /** The environments that were named too, and that a copy would break. */
  environments: string[];
}

/** The checkout's ignored files that `worktrees.copy` and `.worktreeinclude` name. */
export async function filesToCopy(context: Context, location: WorktreeLocation): Promise<Wanted> {
  const { checkout } = context.repository;
  const include = (await readTextIfPresent(join(checkout, '.worktreeinclude'))) ?? '';
  const patterns = tidyPatterns([...context.config['worktrees.copy'], ...include.split('\n')]);
  if (patterns.length === 0) return { files: [], environments: [] };

  const named = await untrackedFilesMatching(context.git, patterns);
  // A file that the worktree does not ignore would be taken for the mission's work.
  const ignored = await ignoredAmong(gitIn(context, location), named);
  const environments = [...new Set(ignored.flatMap((path) => ENVIRONMENT_MARKER.exec(path)?.[1] ?? []))];
  const files = ignored.filter((path) => !environments.some((folder) => path.startsWith(`${folder}/`)));
  return { files, environments };
}

/** Whether a folder is a Python or conda environment, whose scripts and links name the path where it was made. */
export async function isEnvironment(folder: string): Promise<boolean> {
  return (await exists(join(folder, 'pyvenv.cfg'))) || exists(join(folder, 'conda-meta'));
}

export function cannotBeCopied(environments: readonly string[]): Phrase {
  return phrase(
    '{0} was not copied, because an environment names its own path. Make one in worktrees.setup instead.',
    firstFew(environments),
  );
}

/** Copies files from the checkout, and returns those that it did. It never overwrites one. */
export async function copyFromCheckout(
  { repository }: Project,
  location: WorktreeLocation,
  files: readonly string[],
): Promise<string[]> {
  const copied: string[] = [];
  for (const path of files) {
    const target = join(location.path, path);
    if (await exists(target)) continue;
    await cp(join(repository.checkout, path), target, { verbatimSymlinks: true });
    copied.push(path);
  }
  return copied;
}

/** Gives a mission's worktree its copies, and returns the environments that were left out. */
export async function copyIgnoredFiles(
  context: Context,
  location: WorktreeLocation,
  id: string,
): Promise<string[]> {
  const { files, environments } = await filesToCopy(context, location);
  await recordAsUnedited(context, location, id, await copyFromCheckout(context, location, files));
  return environments;
}

/** Takes these copies as they are now for what the mission was given. */
export async function recordAsUnedited(
  project: Project,
  location: WorktreeLocation,
  id: string,
  files: readonly string[],
): Promise<void> {
  if (files.length === 0) return;
  const digests = new Map(await recordedDigests(project, id));
  for (const path of files) digests.set(path, await digestOf(join(location.path, path)));
  await writeAtomic(digestsFile(project, id), JSON.stringify([...digests]));
}

/** The copied files that someone has changed since. Git ignores them, yet they are work. */
export async function editedCopies(
  project: Project,
  location: WorktreeLocation,
  id: string,
): Promise<string[]> {
  const edited: string[] = [];
  for (const [path, digest] of await recordedDigests(project, id)) {
    const file = join(location.path, path);
    if ((await exists(file)) && (await digestOf(file)) !== digest) edited.push(path);
  }
  return edited;
}

/** Replaces a damaged record. Nobody can tell any more which copies were edited, so all of them count as work. */
export async function recordAllAsEdited(
  context: Context,
  location: WorktreeLocation,
  id: string,
): Promise<void> {
  const { files } = await filesToCopy(context, location);
  await writeAtomic(digestsFile(context, id), JSON.stringify(files.map((path) => [path, ''])));
}

export function digestsFile(project: Project, id: string): string {
  return join(missionFolder(project, id), 'copied.json');
}

export async function recordedDigests(project: Project, id: string): Promise<[string, string][]> {
  const file = digestsFile(project, id);
  const text = await readTextIfPresent(file);
  try {
    return digestsSchema.parse(JSON.parse(text ?? '[]'));
  } catch {
    throw damagedFile(file, 'is corrupt, so Tower cannot tell which copied files were edited');
  }
}

async function digestOf(file: string): Promise<string> {
  const entry = await entryAt(file);
  const hash = createHash('sha256');
  if (entry?.isSymbolicLink()) hash.update(await readlink(file));
  else if (entry?.isFile()) for await (const chunk of createReadStream(file)) hash.update(chunk as Buffer);
  return hash.digest('hex');
}
