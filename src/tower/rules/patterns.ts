import { ancestry, type PathTest } from './scope';
import { gitGlobTest } from './wildcards';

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
  const rules = tidyPatterns(lines).flatMap(ruleOf);
  const isListed = (path: string, isFolder: boolean): boolean =>
    rules.findLast(({ foldersOnly, matches }) => (isFolder || !foldersOnly) && matches(path))?.lists ?? false;
  // What lies in a listed folder is listed, whatever later patterns say.
  return (path) => ancestry(path).some((part) => !part.endsWith('/') && isListed(part, part !== path));
}

function ruleOf(pattern: string): { lists: boolean; foldersOnly: boolean; matches: PathTest }[] {
  const glob = pattern.replace(/^!/, '').replace(/\/$/, '');
  if (glob === '' || glob === '/') return [];
  const matches = gitGlobTest(glob.replace(/^\//, ''));
  // Without a slash, a pattern names a file or folder at any depth.
  const matchesName: PathTest = (path) => matches(path.slice(path.lastIndexOf('/') + 1));
  const [lists, foldersOnly] = [!pattern.startsWith('!'), pattern.endsWith('/')];
  return [{ lists, foldersOnly, matches: glob.includes('/') ? matches : matchesName }];
}
