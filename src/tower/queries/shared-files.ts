import type { Change } from '../git/changes';
import { NOT_UTF8 } from '../git/git';
import { mergedByLines, readLineEdits } from '../git/line-merge';
import { readMergeBases } from '../git/merge-bases';
import { editsConflict, type LineEdit } from '../rules/line-edits';
import { sharedBy } from '../rules/sets';
import type { Project } from '../runtime/context';
import { fewAtOnce } from './few-at-once';
import { foldersCollide, type Footprint, footprintOf } from './footprints';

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

/** For each pair of missions, the files in which a merge would conflict. Undefined where it takes a merge to tell. */
export async function conflictsByEdits(
  reader: Reader,
  pairs: readonly Pair[],
): Promise<(string[] | undefined)[]> {
  if (pairs.length < FEWEST_PAIRS) return pairs.map(() => undefined);
  const shared = (await sinceMergeBases(reader, pairs)).map((pair) => pair && plainlySharedFiles(pair));
  const texts = await readTexts(reader, await worthReading(reader, shared));
  return shared.map((files) => {
    const verdicts = files?.map(([ours, theirs]) => {
      const [first, second] = [texts.get(keyOf(ours)), texts.get(keyOf(theirs))];
      return first && second && editsConflict(first.original, first.edits, second.edits);
    });
    if (!files || !verdicts || verdicts.includes(undefined)) return undefined;
    return files.filter((_, index) => verdicts[index]).map(([{ path }]) => path);
  });
}

/** A merge sees all that each side has changed since their merge base, which may be older than its start. */
async function sinceMergeBases(
  { git, history }: Reader,
  pairs: readonly Pair[],
): Promise<(Pair | undefined)[]> {
  const sides = [...new Set(pairs.flat())];
  const [starts, tips] = [sides.map(({ from }) => from), sides.map(({ to }) => to)];
  const mergeBaseOf = await readMergeBases(git, starts, tips);
  const bases = pairs.map(([a, b]) => mergeBaseOf(a.to, b.to));
  const ranges = new Map<string, readonly [string, string]>();
  for (const [index, base] of bases.entries()) {
    if (base) for (const { to } of pairs[index] ?? []) ranges.set(base + to, [base, to]);
  }
  history.prepareChanges([...ranges.values()]);
  const footprints = new Map(
    await fewAtOnce(ranges, async ([key, range]) => [key, await footprintOf(history, ...range)] as const),
  );
  return pairs.map((pair, index) => {
    const [a, b] = pair.map(({ to }) => footprints.get(`${bases[index] ?? ''}${to}`));
    return a && b && [a, b];
  });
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
  shared: readonly (SharedFile[] | undefined)[],
): Promise<Version[][]> {
  const byPath = new Map<string, { merges: number; versions: Map<string, Version> }>();
  for (const files of shared) {
    for (const sides of files ?? []) {
      const entry = byPath.get(sides[0].path) ?? { merges: 0, versions: new Map<string, Version>() };
      byPath.set(sides[0].path, entry);
      // One trial merge answers for all the files of a pair.
      entry.merges += 1 / (files?.length ?? 1);
      for (const version of sides) entry.versions.set(keyOf(version), version);
    }
  }
  const contested = [...byPath].filter(([, { merges }]) => merges >= 1);
  if (contested.length === 0) return [];
  const plain = await mergedByLines(
    git,
    contested.map(([path]) => path),
  );
  return contested.filter(([path]) => plain.has(path)).map(([, { versions }]) => [...versions.values()]);
}

function keyOf({ path, oldObject, object }: Version): string {
  return `${oldObject} ${object} ${path}`;
}

interface EditedText {
  original: readonly string[];
  edits: readonly LineEdit[];
}

/** By `keyOf`. A binary file is left out, since git does not merge it by lines. */
async function readTexts(reader: Reader, files: readonly Version[][]): Promise<Map<string, EditedText>> {
  const texts = new Map<string, EditedText>();
  await fewAtOnce(files, async (versions) => {
    const [originals, allEdits] = await Promise.all([
      originalsOf(reader, versions),
      editsOf(reader, versions),
    ]);
    for (const [index, version] of versions.entries()) {
      const [original, edits] = [originals.get(version.oldObject), allEdits[index]];
      if (original && edits?.every(({ text }) => !text.includes('\0'))) {
        texts.set(keyOf(version), { original, edits });
      }
    }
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

/** All the versions are of one file. Those whose edits are not remembered share one git process. */
function editsOf(
  { git, history }: Reader,
  versions: readonly Version[],
): Promise<(LineEdit[] | undefined)[]> {
  const unknown: Version[] = [];
  let reading: Promise<LineEdit[][]> | undefined;
  const read = async (version: Version): Promise<LineEdit[] | undefined> => {
    const index = unknown.push(version) - 1;
    reading ??= Promise.resolve().then(() => readLineEdits(git, version.path, unknown));
    return (await reading)[index];
  };
  return Promise.all(versions.map((each) => history.remember(`lines ${keyOf(each)}`, () => read(each))));
}
