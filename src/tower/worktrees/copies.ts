import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { cp, readlink } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { entryAt, exists, readTextIfPresent, writeAtomic } from '../../platform/files';
import { ignoredAmong, untrackedFilesMatching } from '../git/files';
import { type Context, missionFolder, type Project } from '../runtime/context';
import { gitIn, type WorktreeLocation } from './location';

const digestsSchema = z.array(z.tuple([z.string(), z.string()]));

/** Copies the ignored files that `worktrees.copy` and `.worktreeinclude` name. It never overwrites one. */
export async function copyIgnoredFiles(
  context: Context,
  location: WorktreeLocation,
  id: string,
): Promise<void> {
  const { checkout } = context.repository;
  const include = (await readTextIfPresent(join(checkout, '.worktreeinclude'))) ?? '';
  const patterns = [...context.config['worktrees.copy'], ...include.split('\n')]
    .map((pattern) =>
      pattern
        .trim()
        .replace(/\\(?=[\w.])/g, '/')
        .replace(/^\.\//, '/'),
    )
    .filter((pattern) => pattern !== '' && !pattern.startsWith('#'));
  if (patterns.length === 0) return;

  const named = await untrackedFilesMatching(context.git, patterns);
  // A file that the worktree does not ignore would be taken for the mission's work.
  const ignored = await ignoredAmong(gitIn(context, location), named);
  const digests = new Map(await recordedDigests(context, id));
  for (const path of ignored) {
    const target = join(location.path, path);
    if (await exists(target)) continue;
    await cp(join(checkout, path), target, { verbatimSymlinks: true });
    digests.set(path, await digestOf(target));
  }
  await writeAtomic(digestsFile(context, id), JSON.stringify([...digests]));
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

function digestsFile(project: Project, id: string): string {
  return join(missionFolder(project, id), 'copied.json');
}

async function recordedDigests(project: Project, id: string): Promise<[string, string][]> {
  return digestsSchema.parse(JSON.parse((await readTextIfPresent(digestsFile(project, id))) ?? '[]'));
}

async function digestOf(file: string): Promise<string> {
  const entry = await entryAt(file);
  const hash = createHash('sha256');
  if (entry?.isSymbolicLink()) hash.update(await readlink(file));
  else if (entry?.isFile()) for await (const chunk of createReadStream(file)) hash.update(chunk as Buffer);
  return hash.digest('hex');
}
