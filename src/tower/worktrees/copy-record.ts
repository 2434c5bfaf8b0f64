import { createHash } from 'node:crypto';
import { createReadStream, readFileSync, readlinkSync, type Stats } from 'node:fs';
import { lstat, utimes } from 'node:fs/promises';
import { join, sep } from 'node:path';
import { sleep, systemClock } from '../../platform/clock';
import { readTextIfPresent, writeAtomic } from '../../platform/files';
import { entryAtSync, inSlices, SMALL_FILE_BYTES } from '../../platform/slices';
import { missionFolder, type Project } from '../runtime/context';
import { damagedFile } from '../store/damage';
import type { WorktreeLocation } from './location';

// `copied.json` pairs each copy's path with what shows that it is unedited: the SHA-256 of its content, or its stamp.
// A stamp needs no reading of the file. Only when it has changed is the copy compared with the checkout's file.
// Earlier releases take a stamp for a digest that does not match, so they keep the copy as work.

/** So many copies, those nearest the root, are hashed at once. Files like `.env` then never depend on the checkout. */
const HASHED_AT_ONCE = 100;
/** Longer than a tick of the clock that Linux, macOS and Windows put on files. */
const TICK_MS = 20;

const STAMP = 'stamp ';

/** A program can put a file's size and modification time back after an edit, but not its change time. */
function stampFrom({ ino, size, mtimeMs, ctimeMs }: Stats): string {
  return `${STAMP}${ino} ${size} ${mtimeMs} ${ctimeMs}`;
}

export function digestsFile(project: Project, id: string): string {
  return join(missionFolder(project, id), 'copied.json');
}

export async function recordedDigests(project: Project, id: string): Promise<[string, string][]> {
  const file = digestsFile(project, id);
  const text = await readTextIfPresent(file);
  try {
    const pairs: unknown = JSON.parse(text ?? '[]');
    if (Array.isArray(pairs) && pairs.every(isPair)) return pairs;
  } catch {
    // Text that is not JSON is reported like JSON of the wrong shape.
  }
  throw damagedFile(file, 'is corrupt, so Tower cannot tell which copied files were edited');
}

/** Written by hand, because a schema takes many times as long on a whole `node_modules`. */
function isPair(value: unknown): value is [string, string] {
  return Array.isArray(value) && value.length === 2 && value.every((part) => typeof part === 'string');
}

export function writeRecord(project: Project, id: string, pairs: Iterable<[string, string]>): Promise<void> {
  return writeAtomic(digestsFile(project, id), JSON.stringify([...pairs]));
}

/** Adds new copies to the record. Each comes with what `lstat` said just after it was made. */
export async function recordCopies(
  project: Project,
  { path: root }: WorktreeLocation,
  id: string,
  copies: ReadonlyMap<string, Stats>,
): Promise<void> {
  if (copies.size === 0) return;
  const record = new Map(await recordedDigests(project, id));
  const small = [...copies.keys()].filter((path) => (copies.get(path)?.size ?? 0) <= SMALL_FILE_BYTES);
  const hashed = new Set(nearestTheRoot(small, HASHED_AT_ONCE));
  const now = hashed.size < copies.size ? await nextTickOfDisk(root) : 0;
  await inSlices(copies, ([path, entry]) => {
    // An edit within the same tick of the disk's clock would leave the stamp as it is.
    if (entry.ctimeMs < now && !hashed.has(path)) return record.set(path, stampFrom(entry));
    return digestOf(join(root, path)).then((digest) => record.set(path, digest));
  });
  await writeRecord(project, id, record);
}

function nearestTheRoot(paths: readonly string[], count: number): string[] {
  const byDepth: string[][] = [];
  for (const path of paths) {
    let depth = 0;
    for (let at = path.indexOf('/'); at >= 0; at = path.indexOf('/', at + 1)) depth++;
    (byDepth[depth] ??= []).push(path);
  }
  return byDepth.flatMap((level) => level.slice(0, count)).slice(0, count);
}

/**
 * The earliest change time that an edit could get from now on. The folder's times are set to what they are already,
 * so a disk that keeps no change time of its own, such as FAT, answers with a time in the past.
 */
async function nextTickOfDisk(folder: string): Promise<number> {
  await sleep(systemClock, TICK_MS);
  const { atime, mtime } = await lstat(folder);
  await utimes(folder, atime, mtime);
  return (await lstat(folder)).ctimeMs;
}

interface Verdicts {
  edited: string[];
  /** The digests of the copies whose stamp has changed, and whose content has not. */
  touched: Map<string, string>;
}

async function judgeCopies(
  { repository }: Project,
  { path: root }: WorktreeLocation,
  record: Iterable<[string, string]>,
): Promise<Verdicts> {
  const verdicts: Verdicts = { edited: [], touched: new Map() };
  const compare = async (path: string, recorded: string, entry: Stats): Promise<void> => {
    const isStamp = recorded.startsWith(STAMP);
    const expected = isStamp
      ? await digestOfOriginal(join(repository.checkout, path), entry, recorded)
      : recorded;
    if (!expected || expected !== (await digestOf(join(root, path), entry))) verdicts.edited.push(path);
    else if (isStamp) verdicts.touched.set(path, expected);
  };
  await inSlices(record, ([path, recorded]) => {
    const entry = entryAtSync(root + sep + path);
    return entry && stampFrom(entry) !== recorded ? compare(path, recorded, entry) : undefined;
  });
  return verdicts;
}

/** Undefined where the checkout's file cannot vouch for the copy, which then counts as work. */
async function digestOfOriginal(file: string, copy: Stats, stamp: string): Promise<string | undefined> {
  try {
    const original = entryAtSync(file);
    if (original?.size !== copy.size || original.isFile() !== copy.isFile() || copy.isDirectory()) {
      return undefined;
    }
    // Someone may have made the same edit in both places, and the next install there would erase it.
    const copiedAt = Number(stamp.split(' ').at(-1));
    if (original.ctimeMs > copiedAt) return undefined;
    // Through a linked folder, the checkout's path may lead to the copy itself.
    const isTheCopy = original.ino === copy.ino && original.dev === copy.dev && copy.nlink === 1;
    return isTheCopy ? undefined : await digestOf(file, original);
  } catch {
    return undefined;
  }
}

/** The copied files that someone has changed since. Git ignores them, yet they are work. */
export async function editedCopies(
  project: Project,
  location: WorktreeLocation,
  id: string,
): Promise<string[]> {
  return (await judgeCopies(project, location, await recordedDigests(project, id))).edited;
}

/**
 * Takes these copies as they are now for what the mission was given. Copies that were written again with the same
 * content get their digests too, so that a later change in the checkout casts no doubt on them.
 */
export async function recordAsUnedited(
  project: Project,
  location: WorktreeLocation,
  id: string,
  files: readonly string[],
): Promise<void> {
  const record = new Map(await recordedDigests(project, id));
  const stamped = [...record].filter(([, recorded]) => recorded.startsWith(STAMP));
  const { touched: digests } = await judgeCopies(project, location, stamped);
  await inSlices(files, async (path) => digests.set(path, await digestOf(join(location.path, path))));
  if (digests.size > 0) await writeRecord(project, id, new Map([...record, ...digests]));
}

async function digestOf(file: string, entry = entryAtSync(file)): Promise<string> {
  const hash = createHash('sha256');
  if (entry?.isSymbolicLink()) hash.update(readlinkSync(file));
  else if (entry?.isFile() && entry.size <= SMALL_FILE_BYTES) hash.update(readFileSync(file));
  else if (entry?.isFile()) for await (const chunk of createReadStream(file)) hash.update(chunk as Buffer);
  return hash.digest('hex');
}
