import assert from 'node:assert/strict';
import fc from 'fast-check';
import { translateScope } from '../../src/tower/import/scope';
import { checkGlob, normalizeGlob, scopeTest } from '../../src/tower/rules/scope';

/** dsh-tower's rule, written without regular expressions so that it shares no slip with the translation. */
function matches(pattern: string, path: string): boolean {
  if (pattern === '') return path === '';
  const canTake = path !== '' && !path.startsWith('/');
  if (pattern.startsWith('**')) {
    return matches(pattern.slice(2), path) || (path !== '' && matches(pattern, path.slice(1)));
  }
  if (pattern.startsWith('*')) {
    return matches(pattern.slice(1), path) || (canTake && matches(pattern, path.slice(1)));
  }
  const fits = pattern.startsWith('?') ? canTake : path.startsWith(pattern.charAt(0));
  return fits && matches(pattern.slice(1), path.slice(1));
}

const pathOf = (units: string[]) =>
  fc
    .array(fc.string({ unit: fc.constantFrom(...units), minLength: 1, maxLength: 3 }), {
      minLength: 1,
      maxLength: 3,
    })
    .map((names) => names.join('/'));
const isPath = (path: string) => path.split('/').every((name) => !/^\.{0,2}$/.test(name));
const LETTERS = [...'aab', '[a]', '{a,b}', ...'[]{}!(|)+.^$@-é'];
const patterns = fc.array(pathOf([...LETTERS, '*', '*', '**', '**', '?']).filter(isPath), {
  minLength: 1,
  maxLength: 3,
});
const fillings = fc.infiniteStream(fc.constantFrom('', 'a', 'b', '.a', 'a/b', '/', '/a/'));

/** Paths that match the patterns or nearly do, where chance alone would rarely give one. */
function pathsNear(scope: string[], words: Iterator<string>) {
  const readings = scope.flatMap((pattern) => [pattern, pattern.replace(/\[a\]|\{a,b\}|^!/g, 'a')]);
  return Array.from({ length: 8 }, () => readings)
    .flat()
    .map((pattern) => pattern.replace(/\*\*|[*?]/g, () => words.next().value))
    .flatMap((path) => [path, `${path}/a`, path.replace(/\/[^/]*$/, '')])
    .filter(isPath);
}

const holds = (property) => fc.assert(property, { seed: 1, numRuns: 500 });

describe("a scope of dsh-tower's", () => {
  const files = new Set(['README.md', 'src/a.ts', 'src/lib/b.ts']);
  for (const [given, scope, inexact = []] of [
    [
      ['src/**', 'README.md', '**'],
      ['src/**', 'README.md', '**'],
    ],
    [['src/*'], ['src/*', '!src/*/*']],
    [['src'], ['src', '!src/*']],
    [
      ['src', 'src/**'],
      ['src', 'src/**'],
    ],
    [
      ['app/[id]/**', '{a}/**', '!x/**'],
      ['app/[[]id[]]/**', '[{]a[}]/**', '[!]x/**'],
    ],
    [['src/**.ts'], ['src/**/*.ts', '!src/**/*.ts/*']],
    [['.\\src\\**\\'], ['src/**']],
    [['src/*', 'src/lib/**'], ['src/lib/**', 'src/a.ts'], ['src/*']],
    [['.', '../x', '/etc'], [], ['.', '../x', '/etc']],
  ]) {
    it(`${given.join(' ')} becomes ${scope.join(' ')}`, () =>
      assert.deepEqual(translateScope(given, files), { scope, inexact }));
  }

  it('covers the same among the files that exist, in globs that Tower accepts', () => {
    holds(
      fc.property(patterns, fillings, (given, words) => {
        const near = pathsNear(given, words);
        const existing = near.filter((path) => !near.some((other) => path.startsWith(`${other}/`)));
        const { scope } = translateScope(given, new Set(existing));
        assert.deepEqual(scope.map(normalizeGlob), scope);
        assert.deepEqual(scope.filter(checkGlob), []);
        assert.deepEqual(
          existing.filter(scopeTest(scope)),
          existing.filter((path) => given.some((pattern) => matches(pattern, path))),
        );
      }),
    );
  });

  it('covers no new path that it did not, but for a file in the place of a whole folder', () => {
    holds(
      fc.property(patterns, fillings, (given, words) => {
        const covered = pathsNear(given, words).filter(scopeTest(translateScope(given, new Set()).scope));
        const isFolder = (path) => given.some((pattern) => pattern.replace(/\*{2,}$/, '') === `${path}/`);
        assert.deepEqual(
          covered.filter((path) => !given.some((pattern) => matches(pattern, path)) && !isFolder(path)),
          [],
        );
      }),
    );
  });
});
