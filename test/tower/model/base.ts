import { editsIn, type History } from './history';

/** The branch that the user stands on. */
export const CHECKED_OUT = 'main';
export const BASES = [CHECKED_OUT, 'release'];

/** The test's account of one base: where it is, and what the user has dropped from it. */
export class Base {
  /** The last commit that is accounted for. */
  tip: string;
  readonly droppedCommits = new Set<string>();
  /** The edits that only dropped commits hold. */
  readonly droppedEdits = new Set<string>();

  constructor(
    readonly name: string,
    private readonly history: History,
    tip: string,
  ) {
    this.tip = tip;
  }

  moveTo(tip: string) {
    keepLost(this.droppedCommits, this.history.heldBy(this.tip), this.history.heldBy(tip));
    keepLost(this.droppedEdits, this.editsUpTo(this.tip), this.editsUpTo(tip));
    this.tip = tip;
  }

  private editsUpTo(tip: string) {
    return this.history.lineOf(tip).flatMap((commit) => editsIn(this.history.filesAt(commit)));
  }
}

function keepLost(lost: Set<string>, before: Iterable<string>, after: Iterable<string>) {
  for (const each of before) lost.add(each);
  for (const each of after) lost.delete(each);
}
