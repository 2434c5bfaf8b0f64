import assert from 'node:assert/strict';
import fc from 'fast-check';
import { parseConfig } from '../../src/tower/config/parse';
import { quoted } from '../../src/platform/text';
import { describeToolCall } from '../../src/tower/crew/transcript';
import { parseRawChanges } from '../../src/tower/git/changes';
import { parseStatus } from '../../src/tower/git/status';
import { inDependencyOrder } from '../../src/tower/rules/dependencies';
import { branchName } from '../../src/tower/rules/lifecycle';
import { findOverlaps } from '../../src/tower/rules/overlap';
import { makePlan } from '../../src/tower/rules/planning';
import { checkGlob, normalizeGlob, scopeTest } from '../../src/tower/rules/scope';
import { TrackedFiles } from '../../src/tower/rules/tracked-files';

const holds = (property) => fc.assert(property, { seed: 1, numRuns: 500 });
const anyText = fc.string({ unit: 'binary' });
const anyName = fc.string({
  unit: fc.constantFrom(...'ab.-é日 "\n[](){}!+@^$|*?,'),
  minLength: 1,
  maxLength: 6,
});

function overlap(a, b, tracked = []) {
  const around = { tracked: new TrackedFiles(tracked), shared: ['**/yarn.lock'] };
  return findOverlaps([{ id: 'M1', scope: a }], [{ id: 'M2', scope: b }], around).get('M2').length > 0;
}

describe('a scope', () => {
  for (const [scope, inside, outside] of [
    [['src'], ['src', 'src/.env', 'src/a/b.ts'], ['src2/a', 'lib/src/a', 'SRC/a']],
    [[' .\\src\\ui\\ '], ['src/ui/a.ts'], ['src/a.ts']],
    [['src/*.ts'], ['src/a.ts', 'src/.b.ts', 'src/new\nline.ts'], ['src/a/b.ts', 'src/a.tsx']],
    [['**/*.md', '!docs'], ['a.md', '.github/b.md'], ['docs/a.md']],
    [['packages/*'], ['packages/a/deep/file'], ['packages']],
    [['app/[id]/(shop)'], ['app/[id]/(shop)/page.tsx'], ['app/[id]/shop/page.tsx']],
    [['app/[...slug]/(shop)/*.tsx'], ['app/[...slug]/(shop)/page.tsx'], ['app/[...slug]/shop/page.tsx']],
    [['src/{a,b}.ts'], ['src/a.ts', 'src/{a,b}.ts'], ['src/c.ts']],
    [['cafe\u0301'], ['caf\u00e9/a', 'cafe\u0301/a'], ['cafe/a']],
    [['.'], ['a', '.b/c'], []],
  ]) {
    it(`${JSON.stringify(scope)} covers what it should`, () => {
      assert.deepEqual([...inside, ...outside].filter(scopeTest(scope)), inside);
    });
  }

  it('refuses what leaves the repository', () => {
    for (const glob of ['/etc', 'C:\\code', '\\\\server\\share', '..', 'a/../../b', '!../a', '~/a', '!']) {
      assert.ok(checkGlob(normalizeGlob(glob)), glob);
    }
  });

  it('covers any path that it names, and all under it, unless it excludes it', () => {
    const paths = fc.array(anyName, { maxLength: 3 }).map((names) => ['x', ...names, 'y'].join('/'));
    holds(
      fc.property(paths, (path) => {
        fc.pre(normalizeGlob(path) === path && !checkGlob(path));
        return (
          scopeTest([path])(path) && scopeTest([path])(`${path}/z`) && !scopeTest(['**', `!${path}`])(path)
        );
      }),
    );
  });

  it('takes a repeated character beside a wildcard for itself', () => {
    assert.deepEqual(['$$a', 'a..b', 'a.xb'].filter(scopeTest(['$$*', 'a..?'])), ['$$a', 'a..b']);
  });

  it('is normalised once and for all', () => {
    const globs = fc.string({ unit: fc.constantFrom(...'a./\\*') });
    holds(fc.property(globs, (glob) => normalizeGlob(normalizeGlob(glob)) === normalizeGlob(glob)));
  });
});

describe('overlap', () => {
  for (const [a, b, expected] of [
    [['a/b*'], ['a/bc*'], true],
    [['src'], ['src/ui/a.ts'], true],
    [['**/*.md'], ['docs'], true],
    [['{src/a,lib}/x'], ['src/a'], true],
    [['src/a'], ['src/ab'], false],
    [['src/**/*.ts'], ['src/**/*.css'], false],
    [['src', '!src/ui'], ['src/ui/**'], false],
    [['a', 'yarn.lock'], ['b', 'yarn.lock'], false],
  ]) {
    it(`of ${a} and ${b} is ${expected}`, () =>
      assert.deepEqual([overlap(a, b), overlap(b, a)], [expected, expected]));
  }

  it('is found whenever two scopes cover one path', () => {
    const joined = (parts) =>
      fc.array(fc.constantFrom(...parts), { minLength: 1, maxLength: 3 }).map((list) => list.join('/'));
    const globs = joined(['a', 'ab', '*', '**', 'a*', '*b', '?', '[ab]', '{a,b}', '{a/b,ab}', '{**,a}']);
    holds(
      fc.property(globs, globs, fc.array(joined(['a', 'b', 'ab']), { minLength: 20 }), (a, b, paths) => {
        return !paths.some((path) => scopeTest([a])(path) && scopeTest([b])(path)) || overlap([a], [b]);
      }),
    );
  });
});

describe('a plan', () => {
  it('that is accepted can always be ordered, whatever overlap adds', () => {
    const draft = fc.record({
      scope: fc.subarray(['a', 'a/b', 'c'], { minLength: 1 }),
      deps: fc.array(fc.constantFrom('M1', 'M2', 'M3', 'M4', 'M5'), { maxLength: 1 }),
    });
    holds(
      fc.property(fc.array(draft, { minLength: 5, maxLength: 5 }), (drafts) => {
        const full = drafts.map((each) => ({ title: 't', kind: 'build', tasks: [], context: '', ...each }));
        const { missions, problems } = makePlan(full, {
          existing: [],
          lastNumber: 0,
          tracked: new TrackedFiles([]),
          shared: [],
          at: '',
        });
        fc.pre(problems.length === 0);
        const order = inDependencyOrder(missions).map(({ id }) => id);
        return missions.every(({ id, deps }) => deps.every((dep) => order.indexOf(dep) < order.indexOf(id)));
      }),
    );
  });
});

describe('any text', () => {
  it('gives a branch name of the documented form', () => {
    holds(
      fc.property(anyText, (title) =>
        /^tower\/m1-(?!-)[a-z0-9-]{1,24}(?<!-)$/.test(branchName({ id: 'M1', title }, 'tower/{id}-{slug}')),
      ),
    );
  });

  it("is shown as it was typed in an agent's current step", () => {
    const step = (input) => describeToolCall({ name: 'bash', input });
    assert.equal(step(JSON.stringify({ command: 'echo "SALE"\nls' })), 'bash echo "SALE" ls');
    holds(fc.property(anyText, (text) => step(`{"command":"${text}"}`).startsWith('bash')));
  });

  it("names Tower's own tools as commands in an agent's current step", () => {
    const names = ['tower_check', 'mcp__tower__tower_check', 'read'];
    assert.deepEqual(
      names.map((name) => describeToolCall({ name, input: '{}' })),
      ['tower check', 'tower check', 'read'],
    );
  });

  it('stays inside its fence in a prompt', () => {
    holds(
      fc.property(fc.string({ unit: fc.constantFrom(...'`\n a') }), (text) => {
        const [fence] = quoted(text).split('\n');
        return quoted(text).split(fence).length === 3;
      }),
    );
  });

  it("survives git's listings as a file name", () => {
    holds(
      fc.property(fc.array(anyName), (paths) => {
        const status = paths
          .map((path) => `1 .M N... 100644 100644 100644 aa bb ${path}\0? ${path}\0`)
          .join('');
        assert.deepEqual(
          parseStatus(status).entries.map(({ path }) => path),
          paths.flatMap((path) => [path, path]),
        );
        const raw = paths.map((path) => `:100644 100755 aa bb M\0${path}\0`).join('');
        assert.deepEqual(
          parseRawChanges(raw).map(({ path }) => path),
          paths,
        );
      }),
    );
  });

  it('is a configuration, or is refused as config-invalid', () => {
    const keys = fc.constantFrom('review', 'requireReview', 'merge.timeoutMs', 'tower', '', '__proto__');
    holds(
      fc.property(
        fc.oneof(
          anyText,
          fc.object({ key: keys }).map((value) => JSON.stringify(value)),
        ),
        (text) => {
          try {
            return typeof parseConfig(text, 'config.json') === 'object';
          } catch (error) {
            return error.code === 'config-invalid';
          }
        },
      ),
    );
  });
});
