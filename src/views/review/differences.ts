import { join } from 'node:path';
import pLimit from 'p-limit';
import type { Edit } from '../../tower/git/edits';
import type { History } from '../../tower/git/history';
import type { Landed } from '../../tower/model/records';
import type { MissionSummary } from '../../tower/queries/overview';
import { factsOfStored, factsOnDisk, type FileFacts, type TextFacts } from './file-facts';

interface Side {
  path: string;
  /** Without one, the file is as it lies in the worktree. */
  commit?: string;
  facts: FileFacts;
}

/** An entry of a diff. It lacks `before` where the file is new, and `after` where it is deleted. */
export interface Difference {
  path: string;
  uncommitted?: true;
  /** It compares descriptions of the file, and not its text. */
  details?: true;
  before?: Side;
  after?: Side;
}

/** Every changed file has an entry for its text, one for its details, or both. */
export async function committedDifferences(
  history: History,
  range: Landed,
  isWanted: (edit: Edit) => boolean = () => true,
): Promise<Difference[]> {
  const pairs = (await history.edits(range.before, range.after)).filter(isWanted).map((edit) => {
    const { path, from = path, status, mode, object, oldMode, oldObject } = edit;
    const before = { path: from, commit: range.before, mode: oldMode, object: oldObject };
    const after = { path, commit: range.after, mode, object };
    return { path, sides: [status !== 'added' && before, status !== 'deleted' && after] };
  });
  const factsOf = await factsOfStored(
    history,
    pairs.flatMap(({ sides }) => sides.filter((side) => side !== false)),
  );
  return pairs.flatMap(({ path, sides }) => {
    const [before, after] = sides.map((side) =>
      side ? { path: side.path, commit: side.commit, facts: factsOf(side) } : undefined,
    );
    return entriesFor({ path, before, after });
  });
}

/** These stand apart from the committed ones, so that an edit never hides what an approval would cover. */
export async function uncommittedDifferences(
  history: History,
  { mission: { worktree }, uncommitted, uncommittedRenames = [] }: MissionSummary,
  tip: string,
): Promise<Difference[]> {
  if (!worktree || uncommitted.length === 0) return [];
  const tracked = await history.entries(tip, uncommitted);
  const factsOf = await factsOfStored(history, [...tracked.values()]);
  const oldPaths = new Map(uncommittedRenames.map(({ from, path }) => [path, from]));
  const left = new Set(oldPaths.values());
  const limit = pLimit(8);
  const compare = async (path: string): Promise<Difference[]> => {
    const entry = tracked.get(oldPaths.get(path) ?? path);
    const before = entry && { path: entry.path, commit: tip, facts: factsOf(entry) };
    const facts = await factsOnDisk(join(worktree.path, path), before?.facts);
    return (before ?? facts)
      ? entriesFor({ path, uncommitted: true, before, after: facts && { path, facts } })
      : [];
  };
  const paths = uncommitted.filter((path) => !left.has(path));
  return (await Promise.all(paths.map((path) => limit(compare, path)))).flat();
}

/** The editor drops what it cannot read as text, and shows two texts that it reads alike as unchanged. */
function entriesFor(change: Difference): Difference[] {
  const { before, after, uncommitted } = change;
  const [old, now] = [before?.facts, after?.facts];
  const differs = (fact: keyof TextFacts): boolean => (old?.text?.[fact] ?? '') !== (now?.text?.[fact] ?? '');
  const isOnlyMoved =
    before?.path !== after?.path &&
    Boolean(old?.text?.asShown) &&
    !differs('asShown') &&
    old?.size === now?.size;
  const showsText = differs('asShown') || isOnlyMoved;
  const isPlain = ({ text }: FileFacts): boolean =>
    text !== undefined && text.encoding.startsWith('UTF-8') && !text.isLfsPointer;
  // A worktree's line endings may differ from the commit's in every file, as git was asked to make them.
  const isRecoded = differs('encoding') || (!uncommitted && differs('endings') && hasEndings(old, now));
  const textSaysAll =
    (isOnlyMoved || differs('asTrimmed')) &&
    [old, now].every((facts) => !facts || isPlain(facts)) &&
    !(old && now && isRecoded) &&
    (!now || Boolean(now.isExecutable) === Boolean(old?.isExecutable));
  return [
    ...(showsText ? [{ ...change, before: old?.text && before, after: now?.text && after }] : []),
    ...(textSaysAll ? [] : [{ ...change, details: true as const }]),
  ];
}

function hasEndings(...sides: (FileFacts | undefined)[]): boolean {
  return sides.every((facts) => facts?.text?.endings);
}
