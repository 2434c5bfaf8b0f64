import { checkGlob, type PathTest, scopeTest } from '../rules/scope';
import { linearTest } from '../rules/wildcards';

// A pattern of dsh-tower's matches whole paths, and only `*`, `**` and `?` are special in it. Its `**` is
// any text at all. A glob of ours also covers all that is under a match, and has more special characters.

export interface TranslatedScope {
  scope: string[];
  /** Patterns that no glob can express. The files that they match now stand in for them. */
  inexact: string[];
}

/**
 * Globs that cover no more than the patterns did, and the same among the `files` that exist. The one
 * exception is that a file named without wildcards may become a folder, and `folder/**` a file.
 */
export function translateScope(given: readonly string[], files: ReadonlySet<string>): TranslatedScope {
  const patterns = [...new Set(given.map(tidy))];
  const paths = [...files];
  const wanted = patterns.filter(namesPaths).map((pattern) => ({ pattern, test: wholePathTest(pattern) }));
  const matches = (path: string): boolean => wanted.some(({ test }) => test(path));
  const examples = wanted.map(({ pattern }) => pattern.replace(/\*+|\?/g, 'x'));
  /** Whether excluding all that is under the pattern's matches would take a path from another pattern. */
  const hidesAnother = (pattern: string): boolean => {
    const isUnder = wholePathTest(`${pattern}/**`);
    return [examples, paths].some((list) => list.some((path) => isUnder(path) && matches(path)));
  };

  const [included, excluded, inexact]: [string[], string[], string[]] = [[], [], []];
  for (const pattern of patterns) {
    const globs = namesPaths(pattern) ? globsFor(pattern, files) : [];
    const isTooWide = !(isPlainFile(pattern, files) || ownsAllUnder(pattern, patterns));
    const exclusions = isTooWide ? globs.map((glob) => `!${glob}/*`) : [];
    const isUsable = globs.length > 0 && ![...globs, ...exclusions].some(checkGlob);
    if (isUsable && !(isTooWide && hidesAnother(pattern))) {
      included.push(...globs);
      excluded.push(...exclusions);
    } else inexact.push(pattern);
  }

  const isCovered = scopeTest(included);
  const standIns = wanted
    .filter(({ pattern }) => inexact.includes(pattern))
    .flatMap(({ test }) => paths.filter((path) => test(path) && !isCovered(path)))
    .map((path) => escape(path).replace(/[*?]/g, '[$&]'))
    .filter((glob) => !checkGlob(glob));
  return { scope: [...new Set([...included, ...standIns, ...excluded])], inexact };
}

/** As dsh-tower stores a pattern that it is given. */
function tidy(pattern: string): string {
  const path = pattern.replaceAll('\\', '/').replace(/^\.\//, '').replace(/\/+$/, '');
  return path.trim().replace(/\*{2,}/g, '**');
}

/** No path has an empty segment or a dot for one, so such a pattern matched nothing. */
function namesPaths(pattern: string): boolean {
  return !checkGlob(escape(pattern)) && pattern.split('/').every((segment) => !/^\.?$/.test(segment));
}

function wholePathTest(pattern: string): PathTest {
  const wildcards: Partial<Record<string, string>> = { '**': '.*', '*': '[^/]*', '?': '[^/]' };
  const source = pattern.replace(/\*\*|[*?.+^$(){}[\]|]/g, (token) => wildcards[token] ?? `\\${token}`);
  const literals = pattern.split(/[*?]/);
  const matches = linearTest(source);
  return (path) => literals.every((text) => path.includes(text)) && matches(path);
}

function isPlain(pattern: string): boolean {
  return !/[*?]/.test(pattern);
}

function isPlainFile(pattern: string, files: ReadonlySet<string>): boolean {
  return isPlain(pattern) && files.has(pattern);
}

/** Whether all that lies under the pattern's matches was in the scope anyway. */
function ownsAllUnder(pattern: string, patterns: readonly string[]): boolean {
  const prefixes = patterns.filter((each) => each.endsWith('**')).map((each) => each.slice(0, -2));
  return (
    /\*\*(\/\*)?$/.test(pattern) ||
    prefixes.some((prefix) => isPlain(prefix) && `${pattern}/`.startsWith(prefix))
  );
}

/** Brackets make a character stand for itself. */
function escape(text: string): string {
  return text.replace(/[[\]{}]|^!/g, '[$&]');
}

/** Globs that together match the whole paths that the pattern does. */
function globsFor(pattern: string, files: ReadonlySet<string>): string[] {
  const folder = pattern.slice(0, -'/**'.length);
  const isWholeFolder = pattern.endsWith('/**') && isPlain(folder) && !files.has(folder);
  if (pattern === '**' || isWholeFolder) return [escape(pattern)];

  const [start = '', ...rest] = escape(pattern).split('**');
  return rest.reduce(
    (globs, after, index) =>
      globs.flatMap((before) =>
        readingsOfDoubleStar(before, after, index === rest.length - 1).map((text) => before + text + after),
      ),
    [start],
  );
}

/** Our `**` is any number of whole folders, none included. Theirs is any text between its neighbours. */
function readingsOfDoubleStar(before: string, after: string, isLast: boolean): string[] {
  // A glob covers what is under its matches by itself.
  if (after === '' && isLast) return ['*'];
  const startsSegment = before === '' || before.endsWith('/');
  if (startsSegment) return [after.startsWith('/') ? '*/**' : '**/*'];
  return after.startsWith('/') ? ['*/**'] : ['*', '*/**/*'];
}
