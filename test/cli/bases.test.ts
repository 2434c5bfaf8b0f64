import assert from 'node:assert/strict';
import { tower } from '../support/cli';
import { TowerFixture } from '../support/tower';

describe('bases and dependencies at the command line', () => {
  let fixture: TowerFixture;
  const run = async (...args: string[]) => {
    const { code, stdout, stderr } = await tower(fixture.repo.path, args);
    assert.equal(code, 0, stdout + stderr);
    return stdout;
  };
  beforeEach(async () => {
    fixture = await TowerFixture.create();
    fixture.repo.git('branch', 'release');
  });

  it("names a mission's base where it is not the repository's, and changes it", async () => {
    assert.match(await run('new', 'Usual', '--scope', 'a'), /Planned 1 mission on main\./);
    assert.doesNotMatch(await run('status'), /BASE/);
    assert.match(await run('new', 'Backport', '--scope', 'b', '--base', 'release'), /1 mission on release\./);
    assert.match(await run('status'), /BASE\nM1 +planned +Usual\nM2 +planned +Backport +release\n/);
    assert.match(await run('mission', 'M2', '--base', 'main'), /^base +main$/m);

    fixture.repo.git('switch', '--create', 'mine');
    assert.match(await run('new', 'Elsewhere', '--scope', 'c'), /^! .*mine/m);
  });

  it('makes a mission of a branch, with no scope given', async () => {
    fixture.repo.git('switch', '--create', 'feature');
    const tip = fixture.repo.commit({ 'src/a.txt': 'a' });
    fixture.repo.git('switch', 'main');
    await run('new', 'Feature', '--from', 'feature');
    assert.equal(await run('diff', 'M1', '--name-only'), 'src/a.txt\n');
    assert.equal(fixture.repo.git('rev-parse', 'feature'), tip);
  });

  it('sets dependencies, adds to a scope, and tells who depends on an abandoned mission', async () => {
    for (const scope of ['a', 'b']) await fixture.plan([scope]);
    assert.match(await run('mission', 'M2', '--deps', 'M1', '--scope-add', 'docs'), /b, docs\n[^]*after +M1/);
    assert.match(await run('abandon', 'M1'), /^! .*M2/m);
    assert.match(await run('status', 'M2', '-g'), /deps-abandoned[^]*`tower mission M2 --no-deps`/);
    await run('mission', 'M2', '--no-deps');
    assert.deepEqual((await fixture.mission('M2')).deps, []);
  });

  it('says that a new worker reopens a completed mission', async () => {
    const { id } = await fixture.completed({ 'a.txt': 'a' });
    assert.match(await run('spawn', id, '--runtime', 'manual', '--takeover'), /^! .*(reopen|active)/m);
  });
});
