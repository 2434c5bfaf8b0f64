import { LIMITS } from '../../platform/limits';
import { wildcardTest } from './wildcards';

export type PathTest = (path: string) => boolean;

export function normalizeGlob(glob: string): string {
  const text = glob.trim().normalize('NFC').replaceAll('\\', '/');
  if (isExclusion(text)) return `!${normalizeGlob(text.slice(1))}`;
  if (text === '' || text.startsWith('/')) return text;
  const segments = text.split('/').filter((segment) => segment !== '' && segment !== '.');
  return segments.join('/') || '**';
}

export function isExclusion(glob: string): boolean {
  return glob.startsWith('!');
}

const MOST_WILDCARDS = 10;

/** What is wrong with a normalised glob, if anything. */
export function checkGlob(glob: string): string | undefined {
  const path = glob.replace(/^!/, '');
  if (path === '') return 'names no path';
  if (/^(\/|[a-z]:\/|~\/)/i.test(path)) return `${path} is absolute; give it relative to the repository`;
  if (path.split('/').includes('..')) return `${path} uses "..", which a scope may not`;
  // Earlier releases share the state, and their time to match grows steeply with this number.
  if (path.split(/\*+/).length > MOST_WILDCARDS + 1) return `over the limit of ${MOST_WILDCARDS} wildcards`;
  return undefined;
}

function hasWildcards(glob: string): boolean {
  return /[*?[\]{}]/.test(glob);
}

/** The part of a glob before its first wildcard, in whole names. */
export function rootOf(glob: string): string {
  const segments = glob.split('/');
  const firstWild = segments.findIndex(hasWildcards);
  return firstWild < 0 ? glob : segments.slice(0, firstWild).join('/');
}

/** Matches what the glob names and all under it. Brackets and braces also stand for themselves. */
export function globTest(glob: string): PathTest {
  const folder = `${glob}/`;
  const matches = hasWildcards(glob) ? wildcardTest(glob) : () => false;
  return (path) => path === glob || path.startsWith(folder) || matches(path);
}

/** The same for any of several globs. Those without wildcards cost nothing more, however many they are. */
function anyGlobTest(globs: readonly string[]): PathTest {
  const named = new Set(globs);
  const patterns = [...named].filter(hasWildcards).map(wildcardTest);
  return (path) => ancestry(path).some((part) => named.has(part)) || patterns.some((test) => test(path));
}

/** `a/b/c` gives `a`, `a/b` and `a/b/c`. */
export function ancestry(path: string): string[] {
  const parts: string[] = [];
  for (let end = path.indexOf('/'); end >= 0; end = path.indexOf('/', end + 1)) {
    parts.push(path.slice(0, end));
  }
  return [...parts, path];
}

export function scopeTest(scope: readonly string[]): PathTest {
  const globs = scope.map(normalizeGlob);
  const isIncluded = anyGlobTest(globs.filter((glob) => !isExclusion(glob)));
  const isExcluded = anyGlobTest(globs.filter(isExclusion).map((glob) => glob.slice(1)));
  return (given) => {
    const path = given.normalize('NFC');
    return isIncluded(path) && !isExcluded(path);
  };
}

export function outsideScope(
  files: readonly string[],
  scope: readonly string[],
  shared: readonly string[],
): string[] {
  const [inScope, isShared] = [scopeTest(scope), scopeTest(shared)];
  return files.filter((file) => !inScope(file) && !isShared(file));
}

/** The glob that matches this path. A `*` or `?` in a file's name must not open the scope to other files. */
export function literalGlob(path: string): string {
  return normalizeGlob(path.replace(/[*?]/g, '[$&]')).replace(/^!/, '?');
}

/** The scope with these files in it. Undefined where an exclusion still covers one, or a limit is passed. */
export function widenedScope(scope: readonly string[], files: readonly string[]): string[] | undefined {
  const isInScope = scopeTest(scope);
  const added = new Set(files.filter((path) => !isInScope(path)).map(literalGlob));
  const wider = [...scope.filter((glob) => !isExclusion(glob) || !added.has(glob.slice(1))), ...added];
  const isAllowed = (glob: string): boolean =>
    Array.from(glob).length <= LIMITS.lineChars && !checkGlob(glob);
  const fits = wider.length <= LIMITS.listItems && wider.every(isAllowed);
  return fits && files.every(scopeTest(wider)) ? wider : undefined;
}
