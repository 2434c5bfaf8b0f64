import type { Folder } from '../../support/repository';

/** By path. In a change, `undefined` is a file that was deleted. */
export type Files = Record<string, string | undefined>;

export function changeBetween(before: Files, after: Files): Files {
  const paths = Object.keys({ ...before, ...after }).filter((path) => before[path] !== after[path]);
  return Object.fromEntries(paths.map((path) => [path, after[path]]));
}

/** One entry for each file. No line is written twice, so an entry stands for the one edit that made it. */
export function editsIn(files: Files) {
  return Object.entries(files).map(([path, content]) => `${path}: ${content ?? 'deleted'}`);
}

/** Reads commits with plain git. A commit never changes, so each is read once. */
export class History {
  private readonly files = new Map<string, Files>();
  private readonly parents = new Map<string, string[]>();

  constructor(private readonly repo: Folder) {}

  /** By branch. */
  tips(): Record<string, string> {
    const lines = this.repo.git('for-each-ref', '--format=%(refname:lstrip=2) %(objectname)', 'refs/heads');
    return Object.fromEntries(lines.split('\n').map((line) => line.split(' ')));
  }

  filesAt(commit: string) {
    if (!this.files.has(commit)) {
      const files: Files = {};
      for (const line of this.repo.git('grep', '--null', '^', commit).split('\n')) {
        const [path, text] = line.slice(`${commit}:`.length).split('\0');
        files[path] = `${files[path] ?? ''}${text}\n`;
      }
      this.files.set(commit, files);
    }
    return this.files.get(commit);
  }

  change(before: string, after: string) {
    return changeBetween(this.filesAt(before), this.filesAt(after));
  }

  parentsOf(commit: string) {
    if (!this.parents.has(commit)) {
      for (const line of this.repo.git('rev-list', '--parents', commit).split('\n')) {
        const [child, ...parents] = line.split(' ');
        this.parents.set(child, parents);
      }
    }
    return this.parents.get(commit);
  }

  /** The commit and its first parents, newest first. */
  lineOf(commit: string): string[] {
    const [parent] = this.parentsOf(commit);
    return [commit, ...(parent ? this.lineOf(parent) : [])];
  }

  /** The commit and all of its ancestors. */
  heldBy(commit: string) {
    const held = new Set([commit]);
    for (const each of held) for (const parent of this.parentsOf(each)) held.add(parent);
    return held;
  }
}
