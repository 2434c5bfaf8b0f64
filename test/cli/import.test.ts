import assert from 'node:assert/strict';
import { join } from 'node:path';
import { tower } from '../support/cli';
import { Folder } from '../support/repository';
import { scratchFolder } from '../support/scratch';
import { codesOf } from '../support/tower';
import { DshTower } from '../tower/dsh-tower';

describe('tower import', () => {
  let theirs: DshTower;
  beforeEach(async () => {
    theirs = await DshTower.create();
    theirs.saveProject();
  });

  const run = (...args: string[]) => tower(theirs.fixture.repo.path, args);

  /** Pipes stand in for the terminal, which only some systems could make here. */
  function answering(input: string) {
    const folder = new Folder(scratchFolder());
    folder.write({ 'terminal.cjs': 'process.stdin.isTTY = process.stdout.isTTY = true;' });
    const env = {
      NODE_OPTIONS: `--require ${JSON.stringify(join(folder.path, 'terminal.cjs'))}`,
      NO_COLOR: '1',
    };
    return tower(theirs.fixture.repo.path, ['import'], { input, env });
  }

  it('is offered, shows its plan, and imports only with --yes where it cannot ask', async () => {
    const before = theirs.files();
    assert.match((await run('status')).stderr, /dsh-tower plugin.*`tower import`/s);
    const { stdout } = await run('import');
    assert.match(
      stdout,
      /3 missions \(2 open\)[^]*M3 +completed +Fix the login form[^]*review\.requireReview = true/,
    );
    assert.match(stdout, /Not carried over[^]*archive\.afterDays[^]*before-import[^]*Nothing was changed/);
    assert.equal((await run('import', '--json')).json.outcome, 'preview');
    assert.deepEqual(theirs.files(), before);

    assert.equal((await run('import', '--yes', '--json')).json.outcome, 'imported');
    assert.match((await run('import', '--yes')).stdout, /nothing of dsh-tower to import/);
    assert.equal((await run('land')).code, 0);
    assert.equal(theirs.fixture.repo.read('src/login.ts'), 'login\n');
  });

  it('asks on a terminal, and takes only yes for yes', async () => {
    const before = theirs.files();
    for (const input of ['\n', 'no\n', '']) {
      assert.match((await answering(input)).stdout, /Import\? \[y\/N\][^]*Nothing was changed/);
    }
    assert.deepEqual(theirs.files(), before);
    assert.match((await answering('y\n')).stdout, /✓ Imported/);
    assert.equal((await run('status', '--json')).json.total, 3);
  });

  it('exits 1 while dsh-tower is at work', async () => {
    theirs.fixture.stateDir.write({ 'tower.lock': '{"pid":1}' });
    const refused = await run('import', '--yes', '--json');
    assert.deepEqual([refused.code, codesOf(refused.json)], [1, ['dsh-tower-busy']]);
    assert.match((await run('import')).stdout, /dsh-tower-busy.*tower\.lock.*\n.*\/tower off/);
  });
});
