import { join } from 'node:path';
import { namesIn } from '../../platform/files';
import { Git, splitNul } from './git';
import { equalsBlob } from './phantoms';

export interface StatusEntry {
  path: string;
  /** Git's letter for the index and for the file: `.` unchanged, `?` untracked, `!` ignored, `U` unmerged. */
  index: string;
  file: string;
  submodule: boolean;
  /** The object in the index, where git finds only the file's content changed. */
  blob?: string;
}

export interface Status {
  /** Undefined on a branch that has no commit. */
  head?: string;
  /** Undefined on a detached HEAD. */
  branch?: string;
  entries: StatusEntry[];
}

const LISTING = {
  tracked: ['--untracked-files=no', '--ignore-submodules=dirty'],
  untracked: ['--untracked-files=all', '--ignore-submodules=none'],
  ignored: ['--untracked-files=all', '--ignore-submodules=none', '--ignored=matching'],
};

/** A file whose bytes equal its blob is no change. It is listed in `phantoms` instead. */
export async function readStatus(
  git: Git,
  depth: keyof typeof LISTING = 'untracked',
): Promise<Status & { phantoms: string[] }> {
  const format = ['--porcelain=v2', '--branch', '--no-ahead-behind', '--no-renames', '-z'];
  const status = parseStatus(await git.run(['status', ...format, ...LISTING[depth]]));
  const phantoms = new Set<string>();
  for (const { path, blob } of status.entries) {
    if (blob !== undefined && (await equalsBlob(join(git.folder, path), blob))) phantoms.add(path);
  }
  const entries = status.entries.filter(({ path }) => !phantoms.has(path));
  return { ...status, entries, phantoms: [...phantoms] };
}

export function parseStatus(output: string): Status {
  const status: Status = { entries: [] };
  for (const record of splitNul(output)) {
    const words = record.split(' ');
    const [kind = '', second = '', third = ''] = words;
    const pathFrom = (position: number): string => words.slice(position).join(' ');
    const submodule = third.startsWith('S');
    if (kind === '#') {
      if (second === 'branch.oid' && third !== '(initial)') status.head = third;
      if (second === 'branch.head' && third !== '(detached)') status.branch = third;
    } else if (kind === '1') {
      const [stagedMode, fileMode, , blob] = words.slice(4);
      const isContentOnly = second === '.M' && stagedMode === fileMode && !submodule;
      const entry = { path: pathFrom(8), index: second.charAt(0), file: second.charAt(1), submodule };
      status.entries.push(isContentOnly ? { ...entry, blob } : entry);
    } else if (kind === 'u') {
      status.entries.push({ path: pathFrom(10), index: 'U', file: 'U', submodule });
    } else {
      status.entries.push({ path: pathFrom(1), index: '.', file: kind, submodule: false });
    }
  }
  return status;
}

export function pathsOf(entries: readonly { path: string }[]): string[] {
  return [...new Set(entries.map(({ path }) => path))];
}

const OPERATION_MARKERS = {
  MERGE_HEAD: 'merge',
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
  sequencer: 'cherry-pick',
  BISECT_LOG: 'bisect',
};

/** These markers are refs, so they are files only where all refs are. */
const MARKER_REFS = ['CHERRY_PICK_HEAD', 'REVERT_HEAD'];

/** The merge, rebase or the like that is unfinished in a working tree. */
export async function operationUnderWay(gitDir: string): Promise<string | undefined> {
  const names = await namesIn(gitDir);
  if (names.includes('reftable')) {
    const input = `${MARKER_REFS.join('\n')}\n`;
    const answers = await new Git(gitDir, { gitDir }).run(['cat-file', '--batch-check'], { input });
    names.push(...MARKER_REFS.filter((ref) => !answers.includes(`${ref} missing`)));
  }
  return Object.entries(OPERATION_MARKERS).find(([marker]) => names.includes(marker))?.[1];
}
