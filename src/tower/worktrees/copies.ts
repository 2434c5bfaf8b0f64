import { createHash } from 'node:crypto';
import { lstatSync, type Stats } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join, sep } from 'node:path';
import { copyListed } from '../../platform/copy';
import { exists, readTextIfPresent, writeAtomic } from '../../platform/files';
import { firstFew, phrase, type Phrase } from '../../platform/phrase';
import { entryAtSync, inSlices } from '../../platform/slices';
import { untrackedFilesMatching } from '../git/files';
import { ignoredFiles } from '../git/ignored';
import { tidyPatterns } from '../rules/patterns';
import { type Context, missionFolder, type Project } from '../runtime/context';
import { digestsFile, recordCopies, recordedDigests, writeRecord } from './copy-record';
import { gitIn, type WorktreeLocation } from './location';

export { digestsFile, editedCopies, recordAsUnedited, recordedDigests } from './copy-record';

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
  const ignored = await ignoredFiles(gitIn(context, location), named);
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

/** Gives a mission's worktree its copies, and returns the environments that were left out. It never overwrites a file. */
export async function copyIgnoredFiles(
  context: Context,
  location: WorktreeLocation,
  id: string,
): Promise<string[]> {
  const { files, environments } = await filesToCopy(context, location);
  if (files.length === 0) return environments;
  const originals = new Originals();
  const copies = new Map<string, Stats>();
  await copyListed(context.repository.checkout, location.path, files, {
    onOriginal: (path, original) => originals.add(path, original),
    onCopied: (path) => copies.set(path, lstatSync(location.path + sep + path)),
  });
  const hasCopiedAll = copies.size === files.length;
  if (!hasCopiedAll) {
    // A try that was cut short has left copies without a record, and an edit to those must count too.
    const recorded = new Map(await recordedDigests(context, id));
    await inSlices(files, (path) => {
      const left = !copies.has(path) && !recorded.has(path) && entryAtSync(location.path + sep + path);
      if (left) copies.set(path, left);
    });
  }
  await recordCopies(context, location, id, copies);
  // A copy that was there already is as old as the earlier note says.
  const note = originalsFile(context, id);
  if (hasCopiedAll || !(await exists(note))) {
    await writeAtomic(note, originals.digest(), { sync: false });
  }
  return environments;
}

/** False if a file that would be copied now is new, gone or changed in the checkout since the copies were made. */
export async function copiesAreCurrent(
  context: Context,
  location: WorktreeLocation,
  id: string,
): Promise<boolean> {
  const { files } = await filesToCopy(context, location);
  const originals = new Originals();
  await inSlices(files, (path) => {
    const original = entryAtSync(context.repository.checkout + sep + path);
    if (original) originals.add(path, original);
  });
  const noted = await readTextIfPresent(originalsFile(context, id));
  return noted === undefined ? files.length === 0 : noted === originals.digest();
}

/** Deletes the records of a worktree's copies. Only for a worktree that is gone, or holds nobody's work. */
export async function forgetCopies(project: Project, id: string): Promise<void> {
  for (const file of [originalsFile(project, id), digestsFile(project, id)]) await rm(file, { force: true });
}

/** The state of the checkout's files, in one digest. None of them is read. */
class Originals {
  private readonly names: string[] = [];
  private readonly numbers: number[] = [];

  add(path: string, { ino, size, mtimeMs, ctimeMs }: Stats): void {
    this.names.push(path);
    this.numbers.push(ino, size, mtimeMs, ctimeMs);
  }

  digest(): string {
    return createHash('sha256')
      .update(this.names.join('\0'))
      .update(new Float64Array(this.numbers))
      .digest('hex');
  }
}

function originalsFile(project: Project, id: string): string {
  return join(missionFolder(project, id), 'copied-from.txt');
}

/** Replaces a damaged record. Nobody can tell any more which copies were edited, so all of them count as work. */
export async function recordAllAsEdited(
  context: Context,
  location: WorktreeLocation,
  id: string,
): Promise<void> {
  const { files } = await filesToCopy(context, location);
  await writeRecord(
    context,
    id,
    files.map((path) => [path, '']),
  );
}
