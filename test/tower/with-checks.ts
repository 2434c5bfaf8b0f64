import { Folder } from '../support/repository';
import { scratchFolder } from '../support/scratch';
import { TowerFixture } from '../support/tower';

/** The check counts its runs, and fails on a file called `bad`, or on `left` and `right` together. */
export async function withChecks(settings = {}) {
  const tally = new Folder(scratchFolder());
  tally.write({ runs: '' });
  const script = `printf x >> '${tally.path}/runs'
    if [ -e bad ] || { [ -e left ] && [ -e right ]; }; then echo 'the tests are red'; exit 1; fi`;
  const fixture = await TowerFixture.create(
    { 'check.sh': script },
    { 'checks.commands': ['sh check.sh'], ...settings },
  );
  return { fixture, runs: () => tally.read('runs').length };
}
