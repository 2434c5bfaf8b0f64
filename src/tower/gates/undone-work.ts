import { posix } from 'node:path';
import { decodeText } from '../../platform/text';
import { LOCKFILES } from '../config/project-files';
import type { Change } from '../git/changes';
import type { History } from '../git/history';
import { pathsOf } from '../git/status';
import { linesWritten, taking } from '../rules/conflicts';
import { scopeTest } from '../rules/scope';
import type { Context } from '../runtime/context';

// Finds what the resolution of a merge drops of the base's work. Once landed, it would pass for the mission's own change.

export interface UndoneWork {
  path: string;
  /** One of the lines concerned. There is none where only the whole file shows it. */
  line?: string;
}

interface Sides {
  ours: string;
  theirs: string;
}

const LARGEST_READ = 10 * 1024 * 1024;

/** What a commit or tree undoes of the base's work that a merge of these parents brought in. `base` is a commit of the base. */
export async function undoneByMerge(
  context: Context,
  parents: readonly string[],
  base: string,
  resolved: string,
): Promise<UndoneWork[]> {
  const { history } = context;
  const [first, second] = await Promise.all(
    parents.map(async (commit) => ({ commit, fork: (await history.mergeBase(commit, base)) ?? commit })),
  );
  if (!first || !second || first.fork === second.fork) return [];
  const isSecondNewer = (await history.mergeBase(first.fork, second.fork)) !== second.fork;
  const [{ commit: ours }, { commit: theirs, fork }] = isSecondNewer ? [first, second] : [second, first];
  const undone = await undoneIn(context, { ours, theirs }, resolved);
  if (theirs === fork || undone.length === 0) return undone;
  // The base came in with another branch, whose own work anyone may leave out.
  const ofBase = pathsOf(await undoneIn(context, { ours, theirs: fork }, resolved));
  return undone.filter(({ path }) => ofBase.includes(path));
}

/** The same for each merge on a branch, less what a later commit has mended. */
export function undoneOnBranch(context: Context, fork: string, tip: string): Promise<UndoneWork[]> {
  if (fork === tip) return Promise.resolve([]);
  const { history } = context;
  return remembered(context, `branch ${fork} ${tip}`, async () => {
    const own = await history.commits({ tip, excluding: fork });
    const found: UndoneWork[] = [];
    for (const { commit, parents } of own.filter((each) => each.parents.length === 2)) {
      let undone = await undoneByMerge(context, parents, fork, commit);
      const paths = pathsOf(undone);
      for (const later of paths.length > 0 ? await history.commits({ tip, excluding: commit, paths }) : []) {
        const still = pathsOf(await undoneByMerge(context, parents, fork, later.commit));
        undone = undone.filter(({ path }) => still.includes(path));
      }
      found.push(...undone);
    }
    return found;
  });
}

function remembered(
  { history, config }: Context,
  key: string,
  find: () => Promise<UndoneWork[]>,
): Promise<UndoneWork[]> {
  return history.remember(`undone ${key} ${Object.keys(config['merge.regenerate']).join()}`, find);
}

function undoneIn(context: Context, sides: Sides, resolved: string): Promise<UndoneWork[]> {
  return remembered(context, `${sides.ours} ${sides.theirs} ${resolved}`, () =>
    compare(context, sides, resolved),
  );
}

async function compare(
  { history, config }: Context,
  { ours, theirs }: Sides,
  resolved: string,
): Promise<UndoneWork[]> {
  const { tree: automatic, conflicts } = await history.trialMerge(ours, theirs);
  const isRemade = scopeTest(Object.keys(config['merge.regenerate']));
  // A tool writes such a file anew, and its lines are nobody's work.
  const isGenerated = (path: string): boolean =>
    conflicts.includes(path) && (isRemade(path) || LOCKFILES.includes(posix.basename(path)));
  const edits = (await history.changes(automatic, resolved)).filter(({ path }) => !isGenerated(path));
  if (edits.length === 0) return [];

  const { undoneLine } = await import('../rules/undone-lines');
  const incoming = new Map((await history.changes(ours, automatic)).map((change) => [change.path, change]));
  const textOf = await readTexts(history, [
    ...edits,
    ...edits.flatMap(({ path }) => incoming.get(path) ?? []),
  ]);
  const resolutionOf = ({ oldObject, object }: Change): { automatic: string; resolved: string } => ({
    automatic: textOf(oldObject),
    resolved: textOf(object),
  });
  const written = new Set(edits.map(resolutionOf).flatMap(linesWritten));
  const found: UndoneWork[] = [];
  for (const edit of edits) {
    const { path } = edit;
    const brought = incoming.get(path);
    const wasMoved = edit.status === 'deleted' && edits.some(({ object }) => object === edit.oldObject);
    if (!brought || wasMoved) continue;
    const versions = { ...resolutionOf(edit), ours: textOf(brought.oldObject) };
    const isConflict = conflicts.includes(path);
    // Without markers, as where one side deleted the file, all of it is the conflict.
    if (isConflict && taking('ours', versions.automatic) === versions.automatic) continue;
    // The base's own text matters only once a line seems to be missing.
    const line =
      undoneLine(versions, written) &&
      undoneLine({ ...versions, theirs: asText(await history.content(theirs, path)) }, written);
    const isPutBack = !isConflict && edit.object === brought.oldObject && edit.mode === brought.oldMode;
    if (line || isPutBack) found.push({ path, line });
  }
  return found;
}

/** Reads both sides of these changes at once. */
async function readTexts(history: History, changes: readonly Change[]): Promise<(object: string) => string> {
  const objects = new Set(changes.flatMap(({ oldObject, object }) => [oldObject, object]));
  const texts = new Map<string, string>();
  for await (const { object, bytes } of history.blobs([...objects], LARGEST_READ)) {
    texts.set(object, asText(bytes));
  }
  return (object) => texts.get(object) ?? '';
}

/** Empty for a file that is missing or binary. */
function asText(bytes?: Buffer): string {
  const text = bytes ? decodeText(bytes) : '';
  return text.includes('\0') ? '' : text;
}
