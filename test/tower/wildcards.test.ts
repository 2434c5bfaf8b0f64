import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fc from 'fast-check';
import picomatch from 'picomatch';
import { translateScope } from '../../src/tower/import/scope';
import { patternTest } from '../../src/tower/rules/patterns';
import {
  ancestry,
  checkGlob,
  globTest,
  normalizeGlob,
  scopeTest,
  widenedScope,
} from '../../src/tower/rules/scope';
import { createRepository } from '../support/repository';

const joined = (parts: string[], separator: string, maxLength: number) =>
  fc.array(fc.constantFrom(...parts), { minLength: 1, maxLength }).map((list) => list.join(separator));

/** How earlier releases matched. The scopes that they stored must keep their meaning. */
function matchedBefore(glob: string, path: string) {
  const options = { dot: true, nonegate: true, noextglob: true, fastpaths: false, flags: 's' };
  const readings = [glob.replace(/[()|+"]/g, '\\$&'), glob.replace(/[()|+"[\]{}]/g, '\\$&')];
  const patterns = readings.map((reading) => picomatch.makeRe(reading, options));
  return ancestry(path).some((part) => part === glob || patterns.some((regex) => regex.test(part)));
}

describe('a glob', () => {
  // A matcher that backtracks would not finish any of these in a lifetime.
  const long = `src/${'a'.repeat(200)}`;
  for (const [kind, glob, inside, outside] of [
    ['stars', `src/${'*a'.repeat(10)}[bc]`, `${long}b`, long],
    ['stars past the limit, as a setting may have', `src/${'*a'.repeat(50)}[bc]`, `${long}b`, long],
    ['braces that multiply', `src/${'{a,a}'.repeat(50)}*[bc]`, `${long}c`, long],
    ['braces that may be empty', `src/${'{,?}'.repeat(60)}*[bc]`, `${long}c`, long],
    ['a run of **', `${'**/a/'.repeat(10)}[bc]`, `${'a/'.repeat(200)}b`, `${'a/'.repeat(200)}a`],
    [
      'what looks like an extglob',
      `src/${'*(a|a)'.repeat(10)}[bc]`,
      `src/${'(a|a)'.repeat(50)}b`,
      `src/${'(a|a)'.repeat(50)}`,
    ],
  ]) {
    it(`with ${kind} is matched, and excludes`, () => {
      assert.deepEqual([inside, outside].filter(scopeTest([glob])), [inside]);
      assert.deepEqual([inside, outside].filter(scopeTest(['**', `!${glob}`])), [outside]);
    });
  }

  it('with many stars is matched in an import and in a list of patterns', () => {
    const pattern = `src/${'*a'.repeat(9)}?b`;
    const [inside, outside] = [`${long}b`, `${long}ba`];
    const { scope } = translateScope([pattern], new Set([inside, outside]));
    assert.deepEqual([inside, outside].filter(scopeTest(scope)), [inside]);
    assert.deepEqual([inside, outside].filter(patternTest([pattern])), [inside]);
  });

  it('covers what it covered in earlier releases', () => {
    const parts = [
      ...'aab//.**?[]{},-^!:+(|$é',
      '**',
      '/**/',
      '{a,b}',
      '{,a}',
      '{a/b,*}',
      '[^a]',
      '[[:alpha:]]',
      '[[:no:]]',
      '{a..c}',
    ];
    const fillings = fc.infiniteStream(fc.constantFrom('', 'a', 'b', '.a', 'a/b'));
    const property = fc.property(joined(parts, '', 7).map(normalizeGlob), fillings, (glob, words) => {
      fc.pre(!checkGlob(glob) && !glob.startsWith('!'));
      const matches = globTest(glob);
      const paths = Array.from({ length: 6 }, () =>
        glob.replace(/\*+|\?|\{.*?\}|\[.*?\]+/g, () => words.next().value),
      );
      return [glob, ...paths, ...paths.map((path) => `${path}/b`)]
        .filter((path) => !/(^|\/|\.)(\/|$)/.test(path))
        .every((path) => matches(path) === matchedBefore(glob, path));
    });
    fc.assert(property, { seed: 1, numRuns: 400 });
  });

  it('is not offered as a wider scope if it would be refused', () => {
    assert.deepEqual(widenedScope(['src'], ['a*b']), ['src', 'a[*]b']);
    assert.equal(widenedScope(['src'], [`${'folder/'.repeat(50)}file`]), undefined);
  });
});

describe('a list of patterns', () => {
  it('means what it would in .gitignore', () => {
    const repo = createRepository();
    const names = ['a', 'b', '*', '**', 'a*', '*.a', '?', '[ab]', '[!a]', '{a,b}', '(a)', '.*'];
    const line = fc
      .tuple(fc.constantFrom('', '', '/', '!'), joined(names, '/', 3), fc.constantFrom('', '', '/'))
      .map((parts) => parts.join(''));
    const paths = fc.array(joined(['a', 'b', 'ab', 'a.a', '.a', '{a,b}', '(a)'], '/', 4), { minLength: 40 });
    const property = fc.property(fc.array(line, { minLength: 1, maxLength: 3 }), paths, (lines, all) => {
      repo.write({ '.gitignore': lines.join('\n') });
      const { stdout } = spawnSync('git', ['check-ignore', '--no-index', '--stdin'], {
        cwd: repo.path,
        input: all.join('\n'),
        encoding: 'utf8',
      });
      assert.deepEqual(all.filter(patternTest(lines)), stdout.split('\n').filter(Boolean));
    });
    fc.assert(property, { seed: 1, numRuns: 60 });
  });
});
