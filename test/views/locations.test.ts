import assert from 'node:assert/strict';
import { join, posix } from 'node:path';
import fc from 'fast-check';
import { placesIn } from '../../src/views/review/locations';
import { filesNamedBy, remarksIn } from '../../src/views/review/remarks';
import { TowerFixture } from '../support/tower';

describe('locations', () => {
  const among = (files: string[]) => async (name: string) =>
    files.find((file) => file === posix.normalize(name));
  const word = fc.stringMatching(/^[a-z]{1,5}$/);
  const name = fc
    .tuple(word, word, fc.constantFrom('AB', 'A B', '[A]', '(A)', 'A (B)', 'A, B', '文A', '@A', 'A#B'))
    .map(([a, b, form]) => form.replace('A', a).replace('B', b));
  const path = fc.array(name, { minLength: 1, maxLength: 3 }).map((names) => `${names.join('/')}.js`);
  const line = fc.integer({ min: 1, max: 9999 });
  const form = fc.constantFrom(
    ...[
      'P:N',
      'P:N (helper)',
      'P:N:5: it leaks',
      'P:N-99999',
      'P#LN',
      'P(N,5)',
      '`P:N`',
      '`P`, line N',
      '"P", line N',
    ],
    ...[
      'helper in P line N',
      'helper() (P:N)',
      'P (lines N-99999)',
      'at line N of P.',
      '**P**:N',
      'P 第 N 行',
    ],
  );
  const spelling = fc.constantFrom<(path: string) => string>(
    (path) => path,
    (path) => `./${path}`,
    (path) => `.\\${path.replaceAll('/', '\\')}`,
  );
  const mention = fc.record({ path, line, form, spelling });

  it('are found however they are written, one or several', async () => {
    const mentions = fc.uniqueArray(mention, { minLength: 1, maxLength: 3, selector: ({ path }) => path });
    await fc.assert(
      fc.asyncProperty(mentions, fc.constantFrom(', ', '; ', ' and '), async (all, separator) => {
        const files = among(all.map(({ path }) => path));
        const written = all.map((each) =>
          each.form.replace('N', String(each.line)).replace('P', each.spelling(each.path)),
        );
        assert.deepEqual(
          await placesIn(written.join(separator), files),
          all.map(({ path, line }) => ({ path, line })),
        );
        assert.deepEqual(
          await placesIn(all.map(({ path }) => path).join(separator), files),
          all.map(({ path }) => ({ path, line: undefined })),
        );
      }),
      { seed: 18, numRuns: 400 },
    );
  });

  it('give entries and a scope in the repository, and none outside it', async () => {
    const fixture = await TowerFixture.create({ 'a.js': '', 'src/b c.js': '' });
    const checkout = fixture.repo.path;
    fixture.repo.write({ '../outside.js': '' });
    const elsewhere = `C:\\work\\${posix.basename(checkout)}\\src\\b c.js:4`;
    for (const location of [
      'a.js, src/b c.js:3',
      elsewhere,
      `${checkout}/a.js:7`,
      'see ../outside.js',
      '/else/a.js',
      'a.jsx',
    ]) {
      await fixture.must('finding', { type: 'bug', title: 'Wrong', summary: 'It is.', location });
    }
    const overview = await fixture.tower.overview();
    const [a, b] = [join(checkout, 'a.js'), join(checkout, 'src/b c.js')];
    assert.deepEqual(
      (await remarksIn(overview, checkout)).map(({ code, path, line }) => [code, path, line]),
      [
        ['F1', a, undefined],
        ['F1', b, 3],
        ['F2', b, 4],
        ['F3', a, 7],
      ],
    );
    assert.deepEqual(await filesNamedBy(overview.findings[0], overview, checkout), ['a.js', 'src/b c.js']);
  });
});
