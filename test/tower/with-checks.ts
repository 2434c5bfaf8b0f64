import { join } from 'node:path';
import { Folder } from '../support/repository';
import { scratchFolder } from '../support/scratch';
import { TowerFixture } from '../support/tower';

/** The check counts its runs, and fails on a file called `bad`, or on `left` and `right` together. */
export async function withChecks(settings = {}) {
  const tally = new Folder(scratchFolder());
  tally.write({ runs: '' });
  const script = `const { appendFileSync, existsSync: has } = require('fs');
    appendFileSync(${JSON.stringify(join(tally.path, 'runs'))}, 'x');
    if (has('bad') || (has('left') && has('right'))) { console.log('the tests are red'); process.exit(1); }`;
  const fixture = await TowerFixture.create(
    { 'check.cjs': script },
    { 'checks.commands': ['node check.cjs'], ...settings },
  );
  return { fixture, runs: () => tally.read('runs').length };
}
