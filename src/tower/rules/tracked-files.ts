import { itemsOf, PrefixIndex, sizeOf } from './prefixes';
import { globTest, rootOf } from './scope';

/** How many characters of globs one plan may hold against files. It is about a second's work. */
const MOST_WORK = 50_000_000;
const WORK_TO_COMPILE = 20_000;

/** The files that git tracks, as far as a plan asks about them. */
export class TrackedFiles {
  private readonly index: PrefixIndex<string>;
  private workLeft = MOST_WORK;

  constructor(files: readonly string[]) {
    const paths = new Set(files.map((file) => file.normalize('NFC')));
    this.index = new PrefixIndex([...paths].map((path) => [path, path]));
  }

  isFile(path: string): boolean {
    return sizeOf([this.index.withKey(path)]) > 0;
  }

  isFolder(path: string): boolean {
    return sizeOf([this.index.startingWith(`${path}/`)]) > 0;
  }

  /** Whether a glob is sure to match no file. That is only advice, so a huge plan is not searched to its end. */
  lacksMatchFor(glob: string): boolean {
    const root = rootOf(glob);
    if (root === glob) return !this.isFile(glob) && !this.isFolder(glob);
    const matches = globTest(glob);
    const start = glob.slice(0, glob.search(/[*?[\]{}]/));
    for (const file of itemsOf([this.index.withKey(root), this.index.startingWith(start)])) {
      if ((this.workLeft -= glob.length) < 0) return false;
      if (!matches(file)) continue;
      this.workLeft -= WORK_TO_COMPILE;
      return false;
    }
    return true;
  }
}
