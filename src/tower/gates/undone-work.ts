import { posix } from 'node:path';
import { decodeText } from '../../platform/text';
import { LOCKFILES } from '../config/project-files';
import type { Change } from '../git/changes';
import type { Commit } from '../git/history';
import type { OpenMerge } from '../git/open-merge';
import { pathsOf } from '../git/status';
import { linesWritten, undoneLine, type Versions } from '../rules/resolutions';
import { scopeTest } from '../rules/scope';
import type { Context } from '../runtime/context';

// Finds what a resolution of conflicts drops of the base's work. Once merged, it would look like the mission's own change.

export interface Undone {
  path: string;
  /** One of the lines concerned. There is none where the whole file was put back. */
  line?: string;
}

type Merge = Pick<OpenMerge, 'ours' | 'automatic' | 'conflicts'>;

/** The files in which a commit or tree undoes what a merge brought in without a conflict. */
export async function undoneIn(context: Context, merge: Merge, resolved: string): Promise<Undone[]> {
  const { history, config } = context;
  const { ours, automatic, conflicts } = merge;
  const isRemade = scopeTest(Object.keys(config['merge.regenerate']));
  // A tool writes such a file anew, and its lines are nobody's work.
  const isGenerated = (path: string): boolean =>
    conflicts.includes(path) && (isRemade(path) || LOCKFILES.includes(posix.basename(path)));
  const edits = (await history.changes(automatic, resolved)).filter(({ path }) => !isGenerated(path));
  if (edits.length === 0) return [];
  const incoming = new Map((await history.changes(ours, automatic)).map((change) => [change.path, change]));

  const read = async (commit: string, path: string): Promise<string> => {
    const bytes = await history.content(commit, path);
    return !bytes || bytes.includes(0) ? '' : decodeText(bytes);
  };
  const files: { edit: Change; versions: Versions }[] = [];
  for (const edit of edits) {
    const [before = '', merged = '', after = ''] = await Promise.all(
      [ours, automatic, resolved].map((commit) => read(commit, edit.path)),
    );
    files.push({ edit, versions: { ours: before, automatic: merged, resolved: after } });
  }
  const written = files.flatMap(({ versions }) => linesWritten(versions));
  return files.flatMap(({ edit, versions }): Undone[] => {
    const { path } = edit;
    const brought = incoming.get(path);
    const wasMoved = edit.status === 'deleted' && edits.some(({ object }) => object === edit.oldObject);
    if (!brought || wasMoved) return [];
    const line = undoneLine(versions, written);
    if (line !== undefined) return [{ path, line }];
    const isPutBack = edit.object === brought.oldObject && edit.mode === brought.oldMode;
    return isPutBack && !conflicts.includes(path) ? [{ path }] : [];
  });
}

/** The same for each merge of the base on a branch, less what a later commit has mended. */
export function undoneOnBranch(context: Context, fork: string, tip: string): Promise<Undone[]> {
  if (fork === tip) return Promise.resolve([]);
  const key = `undone ${fork} ${tip} ${Object.keys(context.config['merge.regenerate']).join()}`;
  return context.history.remember(key, () => searchBranch(context, fork, tip));
}

async function searchBranch(context: Context, fork: string, tip: string): Promise<Undone[]> {
  const { history } = context;
  const own = await history.commits({ tip, excluding: fork });
  const isOwn = (id: string): boolean => own.some(({ commit }) => commit === id);
  const found: Undone[] = [];
  for (const { commit, parents } of own.filter((each) => each.parents.length === 2)) {
    const [ours, theirs] = [parents.find(isOwn), parents.find((id) => !isOwn(id))];
    if (!ours || !theirs) continue;
    const { tree: automatic, conflicts } = await history.trialMerge(ours, theirs);
    const merge = { ours, automatic, conflicts };
    let undone = await undoneIn(context, merge, commit);
    const later: Commit[] =
      undone.length > 0 ? await history.commits({ tip, excluding: commit, paths: pathsOf(undone) }) : [];
    for (const { commit: next } of later) {
      const still = pathsOf(await undoneIn(context, merge, next));
      undone = undone.filter(({ path }) => still.includes(path));
    }
    found.push(...undone);
  }
  return found;
}
