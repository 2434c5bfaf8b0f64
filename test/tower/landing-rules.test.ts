import assert from 'node:assert/strict';
import fc from 'fast-check';
import { longestPassingPrefix } from '../../src/tower/rules/bisect';
import { caseCollisions } from '../../src/tower/rules/case';
import { fillTemplate } from '../../src/tower/model/templates';

const SEEDED = { seed: 1, numRuns: 500 };

async function bisect(verdicts: boolean[], atOnce: number) {
  const tried = [];
  const found = await longestPassingPrefix(
    verdicts.map((passes) => ({ passes })),
    atOnce,
    async ({ passes }, length) => {
      tried.push(length);
      return passes;
    },
  );
  return { found, tried };
}

describe('a bisection', () => {
  it('ends on a prefix that it saw pass, before one that it saw fail, and tries none twice', () =>
    fc.assert(
      fc.asyncProperty(
        fc.array(fc.boolean(), { minLength: 1, maxLength: 40 }),
        fc.integer({ min: 1, max: 8 }),
        async (verdicts, atOnce) => {
          const { found, tried } = await bisect(verdicts, atOnce);
          assert.ok(found === 0 || (tried.includes(found) && verdicts[found - 1]));
          assert.ok(found === verdicts.length || (tried.includes(found + 1) && !verdicts[found]));
          assert.equal(new Set(tried).size, tried.length);
        },
      ),
      SEEDED,
    ));

  it('finds any one bad mission of sixteen in at most eight runs', async () => {
    for (const atOnce of [1, 2, 3, 16]) {
      for (let bad = 0; bad < 16; bad++) {
        const { found, tried } = await bisect(
          Array.from({ length: 16 }, (_, index) => index < bad),
          atOnce,
        );
        assert.deepEqual([found, tried.length <= 8], [bad, true]);
      }
    }
  });
});

describe('names that differ only in case', () => {
  const names = fc.uniqueArray(fc.constantFrom('a', 'A', 'é', 'É', 'e\u0301', 'b', 'x/a', 'x/A'));
  const fold = (name) => name.normalize('NFC').toLowerCase();

  it('are reported only where one of them is new', () => {
    assert.deepEqual(caseCollisions(['Old', 'old', 'new', 'New'], ['Old', 'old', 'new']), ['new', 'New']);
    fc.assert(
      fc.property(names, names, (now, before) => {
        const hasTwin = (name) => now.some((other) => other !== name && fold(other) === fold(name));
        assert.equal(
          caseCollisions(now, before).length > 0,
          now.some((name) => !before.includes(name) && hasTwin(name)),
        );
      }),
      SEEDED,
    );
  });
});

describe('a template', () => {
  it('puts any value in as it is', () => {
    const value = fc.string({ unit: fc.constantFrom('{id}', '{', '}', '$&', '\n', 'x') });
    fc.assert(
      fc.property(
        value,
        value,
        (title, id) =>
          fillTemplate('{title}|{id}|{constructor}', { title, id }) === `${title}|${id}|{constructor}`,
      ),
      SEEDED,
    );
  });
});
