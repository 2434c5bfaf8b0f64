/**
 * One DSH may load this plugin twice: by Connect DSH's row, and as a package. One copy serves and the other
 * stands by. They may be of different releases, so this shape and its symbol must stay as they are.
 */
export interface Copy {
  isServing: boolean;
  /** The `tower` command that came with this copy. */
  towerScript?: string;
  /** Starts to serve, unless another copy does. */
  offer(): void;
}

const SHARED = Symbol.for('tower-scout.copies');
const copies = ((globalThis as { [SHARED]?: Set<Copy> })[SHARED] ??= new Set());

/** Time for a reloaded copy to come back, before the one that stands by takes its place. */
const TAKE_OVER_MS = 2000;

/** Returns a function for when the copy is unloaded. */
export function addCopy(copy: Copy): () => void {
  copies.add(copy);
  return () => {
    copies.delete(copy);
    setTimeout(() => copies.forEach((other) => other.offer()), TAKE_OVER_MS).unref();
  };
}

export function isTowerModeOffered(): boolean {
  return [...copies].some(({ isServing }) => isServing);
}

export function towerScript(): string | undefined {
  return [...copies].find((copy) => copy.towerScript)?.towerScript;
}
