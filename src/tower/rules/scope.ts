import picomatch from 'picomatch';
import { LIMITS } from '../../platform/limits';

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
  // Matching time grows steeply with their number.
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
  const isItself: PathTest = (path) => path === glob || path.startsWith(`${glob}/`);
  if (!hasWildcards(glob)) return isItself;
  const readings = [glob.replace(/[()|+"]/g, '\\$&'), glob.replace(/[()|+"[\]{}]/g, '\\$&')];
  // The fast paths escape only the first of a repeated character, as in `$$*` or `a..b*`.
  const options = {
    dot: true,
    nonegate: true,
    noextglob: true,
    windows: false,
    fastpaths: false,
    flags: 's',
  };
  const patterns = [...new Set(readings)].map((reading) => picomatch.makeRe(reading, options));
  return (path) =>
    isItself(path) || ancestry(path).some((part) => patterns.some((regex) => regex.test(part)));
}

/** `a/b/c` gives `a`, `a/b` and `a/b/c`. */
export function ancestry(path: string): string[] {
  return path.split('/').map((_, index, segments) => segments.slice(0, index + 1).join('/'));
}

export function scopeTest(scope: readonly string[]): PathTest {
  const globs = scope.map(normalizeGlob);
  const included = globs.filter((glob) => !isExclusion(glob)).map(globTest);
  const excluded = globs.filter(isExclusion).map((glob) => globTest(glob.slice(1)));
  return (given) => {
    const path = given.normalize('NFC');
    return included.some((test) => test(path)) && !excluded.some((test) => test(path));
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

/** The scope with these files in it. Undefined where an exclusion still covers one, or the list gets too long. */
export function widenedScope(scope: readonly string[], files: readonly string[]): string[] | undefined {
  const isInScope = scopeTest(scope);
  const added = files.filter((path) => !isInScope(path)).map(literalGlob);
  const wider = [...scope.filter((glob) => !isExclusion(glob) || !added.includes(glob.slice(1))), ...added];
  return wider.length <= LIMITS.listItems && files.every(scopeTest(wider)) ? wider : undefined;
}
