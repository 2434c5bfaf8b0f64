import ignore from 'ignore';
import type { PathTest } from './scope';

/** Patterns as in `.gitignore`, from lines that may have comments, a leading `./` or Windows separators. */
export function tidyPatterns(lines: readonly string[]): string[] {
  return lines
    .map((line) =>
      line
        .trim()
        .replace(/\\(?=[\w.])/g, '/')
        .replace(/^\.\//, '/'),
    )
    .filter((pattern) => pattern !== '' && !pattern.startsWith('#'));
}

/** Matches as `.gitignore` does. Give a folder's path with a slash at its end. */
export function patternTest(lines: readonly string[]): PathTest {
  const matcher = ignore({ ignoreCase: false, allowRelativePaths: true }).add(tidyPatterns(lines));
  return (path) => matcher.ignores(path);
}
