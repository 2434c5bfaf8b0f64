import assert from 'node:assert/strict';
import { readlinkSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { interceptGit } from '../support/git-shim';
import { codesOf, failsWith, TowerFixture } from '../support/tower';
import { FILES, problems } from './worktree-cases';

function collectGarbage({ repo }: TowerFixture) {
  repo.git('reflog', 'expire', '--expire=now', '--all');
  repo.git('gc', '--quiet', '--prune=now');
}

describe('a git that dies while it writes files', () => {
  const CHANGE = { 'src/a.txt': 'a longer text', 'src/b.txt': 'b changed', 'src/new.txt': 'a new file' };
  const HALF = 'printf "a lon" > src/a.txt; rm src/b.txt; : > src/new.txt';

  for (const [how, ending] of [
    ['is killed', 'kill -9 $$'],
    ['fills the disk', 'echo "error: unable to write file src/new.txt" >&2; exit 128'],
  ]) {
    it(`leaves the checkout as it was if it ${how}`, async () => {
      const fixture = await TowerFixture.create({ ...FILES, 'src/b.txt': 'b\n', mine: 'old' });
      const { id } = await fixture.completed(CHANGE);
      fixture.repo.write({ mine: 'edited' });
      assert.equal(
        (await interceptGit('--ff-only', `${HALF}; ${ending}`, () => fixture.call('land'))).ok,
        false,
      );
      assert.equal(fixture.repo.git('status', '--short'), ' M mine');
      assert.deepEqual((await fixture.must('land')).landed, [id]);
    });
  }

  it('leaves a worktree as it was before the rebase', async () => {
    const fixture = await TowerFixture.create({ ...FILES, 'src/b.txt': 'b\n' });
    const { id, tree } = await fixture.completed({ other: 'work' });
    fixture.repo.commit(CHANGE);
    await failsWith(
      interceptGit('--detach', `${HALF}; kill -9 $$`, () => fixture.call('rebase', { missionId: id })),
      'git-failed',
    );
    assert.equal(tree.git('status', '--short'), '');
    await fixture.must('rebase', { missionId: id });
  });
});

describe('after git gc', () => {
  it('doctor settles a landing whose commit is gone', async () => {
    const fixture = await TowerFixture.create(FILES);
    const { id } = await fixture.completed({ 'src/a.txt': 'changed' });
    const [state, baseTip, target] = [
      JSON.parse(fixture.stateDir.read('state.json')),
      fixture.repo.head(),
      '1'.repeat(40),
    ];
    state.missions[0].intent = {
      kind: 'batch',
      baseTip,
      target,
      commit: target,
      landed: { before: baseTip, after: target },
    };
    fixture.stateDir.write({ 'state.json': JSON.stringify(state) });
    assert.deepEqual(await problems(fixture, { fix: true }), []);
    assert.deepEqual((await fixture.must('land')).landed, [id]);
  });

  it('a mission can be undone though the base has rewritten its merge', async () => {
    const fixture = await TowerFixture.create(FILES);
    const { id } = await fixture.completed({ 'src/a.txt': 'changed' });
    await fixture.must('land');
    await fixture.must('teardown');
    fixture.repo.git('commit', '--amend', '--message', 'Reworded');
    collectGarbage(fixture);
    await fixture.must('undo', { missionId: id });
    assert.equal(fixture.repo.read('src/a.txt'), 'a\n');
  });

  it('work whose ref was deleted is reported as lost, by doctor and by spawn', async () => {
    const fixture = await TowerFixture.create(FILES);
    fixture.repo.git('switch', '--create', 'started');
    fixture.repo.commit({ 'src/a.txt': 'changed' });
    fixture.repo.git('switch', 'main');
    const id = await fixture.plan(['src'], { from: 'started' });
    for (const ref of ['refs/heads/started', 'refs/tower/from/M1']) fixture.repo.git('update-ref', '-d', ref);
    collectGarbage(fixture);
    assert.deepEqual(await problems(fixture), ['objects-missing']);
    await failsWith(fixture.spawn(id), 'git-failed', /no longer has/);
  });

  it("doctor reports a mission's file that git has lost", async () => {
    const fixture = await TowerFixture.create(FILES);
    const { tree } = await fixture.completed({ 'src/a.txt': 'changed' });
    rmSync(
      join(fixture.repo.path, '.git/objects', tree.git('rev-parse', 'HEAD:src/a.txt').replace(/^../, '$&/')),
    );
    assert.deepEqual(await problems(fixture), ['objects-missing']);
  });
});

describe('an unfinished cherry-pick or revert in the checkout', () => {
  for (const command of ['cherry-pick', 'revert']) {
    it(`stops a landing (${command})`, async () => {
      const fixture = await TowerFixture.create(FILES);
      const commit = fixture.repo.commit({ other: '1' });
      fixture.repo.commit({ other: '2' });
      const { id } = await fixture.completed({ 'src/a.txt': 'changed' });
      assert.throws(() => fixture.repo.git(command, commit));
      fixture.repo.git('add', 'other');
      assert.deepEqual(codesOf(await fixture.call('preflight', { missionId: id })), ['base-dirty']);
    });
  }
});

describe('a set-up that installs hooks', () => {
  const HOOKS = '"$(git rev-parse --git-common-dir)/hooks"';

  it('leaves the shared hooks and settings as they were, in a check worktree too', async () => {
    const setup = [
      `echo "$PWD/env/lint" > ${HOOKS}/pre-push && ln -sf "$PWD/hook" ${HOOKS}/post-rewrite`,
      `echo "exec $PWD/env/lint" > ${HOOKS}/pre-auto-gc && echo true > ${HOOKS}/pre-applypatch`,
      'git config filter.strip.clean "$PWD/env/strip" && git config core.hooksPath "$PWD/hooks"',
    ];
    const fixture = await TowerFixture.create(FILES, {
      'worktrees.setup': setup,
      'checks.commands': ['true'],
    });
    const own = fixture.hook('pre-push', 'echo mine');
    fixture.repo.git('config', 'filter.strip.clean', 'strip');
    const { warnings, name } = await fixture.must('spawn', {
      missionId: await fixture.plan(['src']),
      runtime: 'manual',
    });
    assert.match(warnings[0], /pointed .*filter\.strip\.clean.* at this worktree/);
    await fixture.must('check', { missionId: 'M1' }, await fixture.tower.callerNamed(name));

    assert.deepEqual(
      ['pre-push', 'pre-applypatch', 'pre-auto-gc'].map((hook) => fixture.repo.has(`.git/hooks/${hook}`)),
      [true, true, false],
    );
    assert.deepEqual(
      [fixture.repo.read('.git/hooks/pre-push'), statSync(own).mode & 0o100],
      ['#!/bin/sh\necho mine\n', 0o100],
    );
    assert.throws(() => readlinkSync(join(fixture.repo.path, '.git/hooks/post-rewrite')), /ENOENT/);
    assert.equal(fixture.repo.git('config', '--get-regexp', 'filter|hookspath'), 'filter.strip.clean strip');
  });

  it('is named by teardown and doctor where the worker ran the installer', async () => {
    const fixture = await TowerFixture.create(FILES);
    const { id, tree } = await fixture.start(['src']);
    fixture.hook('pre-commit', `exec '${tree.path}/env/lint'`);
    await fixture.abandon(id);
    assert.match(
      (await fixture.must('teardown')).decisions[0].reason,
      /pre-commit names .*M1, which is gone/,
    );
    assert.deepEqual(await problems(fixture, { fix: true }), ['hook-repointed']);
  });
});
