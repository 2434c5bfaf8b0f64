import { inSlices } from '../../platform/slices';
import type { Change } from '../git/changes';
import type { Range } from '../git/ranges';
import { NOT_UTF8 } from '../git/git';
import { mergedByLines, readLineEdits } from '../git/line-merge';
import { readMergeBases } from '../git/merge-bases';
import { editsConflict, type LineEdit } from '../rules/line-edits';
import { sharedBy } from '../rules/sets';
import type { Project } from '../runtime/context';
import { fewAtOnce } from './few-at-once';
import { foldersCollide, type Footprint, readFootprints } from './footprints';

// When many missions edit one file, such as a lockfile, a trial merge of every pair takes time by the square of
// their number. Here git compares each mission's file once, and the pairs are judged from those edits.

type Reader = Pick<Project, 'git' | 'history'>;
export type Pair = readonly [Footprint, Footprint];

/** One side's change to a file that both sides have changed. */
type Version = Change & Pick<Footprint, 'from' | 'to'>;
type SharedFile = readonly [Version, Version];

/** Reading a file's edits costs about as much as this many trial merges. */
const FEWEST_PAIRS = 3;
const LARGEST_FILE = 64 * 1024 * 1024;

/** By pair of missions, the files in which a merge would conflict. A pair is left out if it takes a merge to tell. */
export async function conflictsByEdits(reader: Reader, pairs: readonly Pair[]): Promise<Map<Pair, string[]>> {
  const conflicts = new Map<Pair, string[]>();
  if (pairs.length < FEWEST_PAIRS) return conflicts;
  const shared = await sharedSinceMergeBases(reader, pairs);
  const texts = await readTexts(reader, await worthReading(reader, shared.values()));
  await inSlices(shared, ([pair, files]) => {
    const paths = conflictingAmong(files, texts);
    if (paths) conflicts.set(pair, paths);
  });
  return conflicts;
}

/** Undefined if the edits leave any of the files in doubt. */
function conflictingAmong(
  files: readonly SharedFile[],
  texts: ReadonlyMap<string, EditedText>,
): string[] | undefined {
  const paths: string[] = [];
  for (const [ours, theirs] of files) {
    const [first, second] = [texts.get(keyOf(ours)), texts.get(keyOf(theirs))];
    const isConflict = first && second && editsConflict(first.original, first.edits, second.edits);
    if (isConflict === undefined) return undefined;
    if (isConflict) paths.push(ours.path);
  }
  return paths;
}

/** A merge sees all that each side has changed since their merge base, which may be older than its start. */
async function sharedSinceMergeBases(
  { git }: Reader,
  pairs: readonly Pair[],
): Promise<Map<Pair, SharedFile[]>> {
  const sides = [...new Set(pairs.flat())];
  const [starts, tips] = [sides.map(({ from }) => from), sides.map(({ to }) => to)];
  const mergeBaseOf = await readMergeBases(git, starts, tips);
  const bases = new Map<Pair, string>();
  const older = new Map<string, Range>();
  await inSlices(pairs, (pair) => {
    const base = mergeBaseOf(pair[0].to, pair[1].to);
    if (base === undefined) return;
    bases.set(pair, base);
    for (const { from, to } of pair) if (from !== base) older.set(base + to, [base, to]);
  });
  const footprints = new Map<string, Footprint>();
  await inSlices(await readFootprints(git, [...older.values()]), (each) =>
    footprints.set(each.from + each.to, each),
  );
  const shared = new Map<Pair, SharedFile[]>();
  await inSlices(bases, ([pair, base]) => {
    const [a, b] = pair.map((side) => (side.from === base ? side : footprints.get(base + side.to)));
    const files = a && b && plainlySharedFiles([a, b]);
    if (files) shared.set(pair, files);
  });
  return shared;
}

/** Undefined unless the sides meet only in ordinary files whose content both have edited. */
function plainlySharedFiles([a, b]: Pair): SharedFile[] | undefined {
  if (foldersCollide(a, b)) return undefined;
  const files: SharedFile[] = [];
  for (const path of sharedBy(a.files, b.files).sort(inGitsOrder)) {
    const [ours, theirs] = [a, b].map((side) => editedIn(side, path));
    if (!ours || !theirs) return undefined;
    if (ours.object !== theirs.object) files.push([ours, theirs]);
  }
  return files;
}

function inGitsOrder(a: string, b: string): number {
  return Buffer.compare(Buffer.from(a), Buffer.from(b));
}

function editedIn({ files, from, to }: Footprint, path: string): Version | undefined {
  const change = files.get(path);
  const isPlain =
    change?.mode.startsWith('100') && change.mode === change.oldMode && !path.includes(NOT_UTF8);
  return change && isPlain ? { ...change, from, to } : undefined;
}

/** By file, its different versions. A file that few pairs share is left to their trial merges. */
async function worthReading(
  { git }: Reader,
  shared: Iterable<SharedFile[]>,
): Promise<Map<string, Version[]>> {
  const byPath = new Map<string, { merges: number; versions: Map<string, Version> }>();
  await inSlices(shared, (files) => {
    for (const sides of files) {
      const entry = byPath.get(sides[0].path) ?? { merges: 0, versions: new Map<string, Version>() };
      byPath.set(sides[0].path, entry);
      // One trial merge answers for all the files of a pair.
      entry.merges += 1 / files.length;
      for (const version of sides) entry.versions.set(keyOf(version), version);
    }
  });
  const contested = [...byPath].filter(([, { merges }]) => merges >= 1);
  if (contested.length === 0) return new Map();
  const plain = await mergedByLines(
    git,
    contested.map(([path]) => path),
  );
  return new Map(
    contested
      .filter(([path]) => plain.has(path))
      .map(([path, { versions }]) => [path, [...versions.values()]]),
  );
}

function keyOf({ path, oldObject, object }: Version): string {
  return `${oldObject} ${object} ${path}`;
}

interface EditedText {
  original: readonly string[];
  edits: readonly LineEdit[];
}

/** By `keyOf`. A binary file is left out, since git does not merge it by lines. */
async function readTexts(
  reader: Reader,
  files: ReadonlyMap<string, Version[]>,
): Promise<Map<string, EditedText>> {
  const texts = new Map<string, EditedText>();
  await fewAtOnce(files, async ([path, versions]) => {
    const [originals, allEdits] = await Promise.all([
      originalsOf(reader, versions),
      readLineEdits(reader.git, path, versions),
    ]);
    await inSlices(versions.entries(), ([index, version]) => {
      const [original, edits] = [originals.get(version.oldObject), allEdits[index]];
      if (original && edits?.every(({ text }) => !text.includes('\0'))) {
        texts.set(keyOf(version), { original, edits });
      }
    });
  });
  return texts;
}

async function originalsOf(
  { history }: Reader,
  versions: readonly Version[],
): Promise<Map<string, string[]>> {
  const originals = new Map<string, string[]>();
  const objects = [...new Set(versions.map(({ oldObject }) => oldObject))];
  for await (const { object, bytes } of history.blobs(objects, LARGEST_FILE)) {
    if (bytes && !bytes.includes(0)) originals.set(object, bytes.toString('latin1').split(/(?<=\n)/));
  }
  return originals;
}
