import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { TUTORIAL, tutorial } from '../../scripts/tutorial';

describe('the tutorial', () => {
  const page = readFileSync(TUTORIAL, 'utf8');

  it('shows what its commands print; `npm run tutorial` rewrites it', () => {
    assert.equal(tutorial(), page);
  });

  // Rewriting the page records whatever happens, even a run that has gone wrong.
  it('is stopped by two gates and nothing else, then merges and undoes', () => {
    assert.deepEqual(page.match(/^(✗[^:]*|✓ Landed M1|✓ Reverted)/gm), [
      '✗ out-of-scope',
      '✗ M1 checks-failed',
      '✓ Landed M1',
      '✓ Reverted',
    ]);
  });
});
