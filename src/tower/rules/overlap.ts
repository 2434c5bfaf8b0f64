import { ancestry, globTest, isExclusion, type PathTest, rootOf, scopeTest } from './scope';

interface Claim {
  owner: string;
  /** The folders before the first wildcard. */
  root: string;
  segments: string[];
  /** Whether the owner's scope excludes a path. */
  excludes: PathTest;
}

/**
 * Finds scopes that could cover the same file, now or later. In doubt it says yes, since the cost is only
 * an order of merging.
 */
export class ScopeIndex {
  private readonly folders: Set<string>;
  private readonly files: Set<string>;
  private readonly isShared: PathTest;
  private readonly claimsAt = new Map<string, Claim[]>();
  private readonly claimsUnder = new Map<string, Claim[]>();

  constructor(trackedFiles: readonly string[], shared: readonly string[]) {
    this.files = new Set(trackedFiles.map((file) => file.normalize('NFC')));
    this.folders = new Set([...this.files].flatMap((file) => ancestry(file).slice(0, -1)));
    this.isShared = scopeTest(shared);
  }

  matchesTrackedFile(glob: string): boolean {
    const root = rootOf(glob);
    if (root !== '' && !this.folders.has(root) && !this.files.has(root)) return false;
    return root === glob || [...this.files].some(globTest(glob));
  }

  /** Records a scope, and returns the earlier owners that it overlaps. */
  claim(owner: string, scope: readonly string[]): Set<string> {
    const excludes = scopeTest(scope.filter(isExclusion).map((glob) => glob.slice(1)));
    const claims = scope
      .filter((glob) => !isExclusion(glob) && !this.isShared(glob))
      .map((glob) => ({ owner, root: rootOf(glob), segments: this.segmentsOf(glob), excludes }));
    const rivals = new Set<string>();
    for (const claim of claims) {
      const above = ['', ...ancestry(claim.root)].flatMap((folder) => this.claimsAt.get(folder) ?? []);
      for (const other of [...above, ...(this.claimsUnder.get(claim.root) ?? [])]) {
        if (!rivals.has(other.owner) && collide(claim, other)) rivals.add(other.owner);
      }
    }
    for (const claim of claims) {
      append(this.claimsAt, claim.root, claim);
      for (const folder of ['', ...ancestry(claim.root)]) append(this.claimsUnder, folder, claim);
    }
    return rivals;
  }

  private segmentsOf(glob: string): string[] {
    const namesFiles = this.files.has(glob) || (/[^/]\.\w+$/.test(glob) && !this.folders.has(glob));
    const widened = glob
      .replace(/\{[^{}]*\/[^{}]*\}.*|[^/]*\{[^/]*\/[^{]*\}.*/, '**')
      .replace(/\[[^/]*\]|\{[^/]*\}/g, '*');
    return [...widened.split('/'), ...(namesFiles ? [] : ['**'])];
  }
}

function append(index: Map<string, Claim[]>, key: string, claim: Claim): void {
  const claims = index.get(key);
  if (claims) claims.push(claim);
  else index.set(key, [claim]);
}

function collide(a: Claim, b: Claim): boolean {
  const namesMeet = (x: string, y: string): boolean =>
    patternsMeet(Array.from(x), Array.from(y), '*', (p, q) => p === q || p === '?' || q === '?');
  return patternsMeet(a.segments, b.segments, '**', namesMeet) && !a.excludes(b.root) && !b.excludes(a.root);
}

/** Whether some sequence matches both patterns, where `star` stands for any run of items. */
function patternsMeet(
  a: string[],
  b: string[],
  star: string,
  itemsMeet: (x: string, y: string) => boolean,
): boolean {
  const tried = new Set<number>();
  const meetFrom = (i: number, j: number): boolean => {
    const position = i * (b.length + 2) + j;
    if (i > a.length || j > b.length || tried.has(position)) return false;
    tried.add(position);
    const [x, y] = [a[i], b[j]];
    if (x === star || y === star) return meetFrom(i + 1, j) || meetFrom(i, j + 1);
    if (x === undefined || y === undefined) return x === y;
    return itemsMeet(x, y) && meetFrom(i + 1, j + 1);
  };
  return meetFrom(0, 0);
}
