import assert from 'node:assert/strict';
import { codesOf, TowerFixture } from '../support/tower';

/** The lockfile is one line that lists the folder `deps`, so any two additions conflict. */
const LOCK = 'echo $(ls deps) > yarn.lock';
const adding = (name) => ({ [`deps/${name}`]: '', 'yarn.lock': `${['core', name].join(' ')}\n` });

async function twoAdditions(config, more = {}) {
  const fixture = await TowerFixture.create(
    { 'deps/core': '', 'yarn.lock': 'core\n', 'README.md': 'Hello\n' },
    config,
  );
  const jobs = [];
  for (const name of ['pay', 'post']) {
    const other = Object.fromEntries(Object.keys(more).map((file) => [file, name]));
    jobs.push(await fixture.completed({ ...adding(name), ...other }, [`deps/${name}`, ...Object.keys(more)]));
  }
  return { fixture, jobs };
}

describe('a conflict in a lockfile', () => {
  for (const [strategy, batch] of [
    ['merge', true],
    ['squash', false],
    ['rebase', false],
  ]) {
    it(`is settled by merge.regenerate, and the result is what is checked (${strategy})`, async () => {
      const { fixture } = await twoAdditions({
        merge: { strategy, regenerate: { '**/*.lock': `${LOCK}; echo stray > README.md; git add .` } },
        checks: { commands: ['echo $(ls deps) | cmp - yarn.lock'], batch },
      });
      const { landed, regenerated } = await fixture.must('land');
      assert.deepEqual([landed, regenerated], [['M1', 'M2'], ['yarn.lock']]);
      assert.deepEqual(
        [fixture.repo.read('yarn.lock'), fixture.repo.read('README.md')],
        ['core pay post\n', 'Hello\n'],
      );
    });
  }

  it('is settled by the set-up in a rebase, and the review carries over', async () => {
    const { fixture, jobs } = await twoAdditions({ 'worktrees.setup': [LOCK], 'review.requireReview': true });
    for (const { id } of jobs) await fixture.review(id);
    await fixture.must('merge', { id: 'M1' });
    const { regenerated, reviewWaived } = await fixture.must('rebase', { id: 'M2' });
    assert.deepEqual(
      [regenerated, reviewWaived, jobs[1].tree.read('yarn.lock')],
      [['yarn.lock'], true, 'core pay post\n'],
    );
    await fixture.must('merge', { id: 'M2' });
  });

  for (const [why, config, more, files] of [
    ['its command fails', { 'merge.regenerate': { 'yarn.lock': 'exit 1' } }, {}, ['yarn.lock']],
    [
      "its command drops the mission's change",
      { 'merge.regenerate': { 'yarn.lock': 'true' } },
      {},
      ['yarn.lock'],
    ],
    ['the set-up does not write it', { 'worktrees.setup': ['true'] }, {}, ['yarn.lock']],
    [
      'another file conflicts too',
      { 'worktrees.setup': [LOCK] },
      { 'README.md': '' },
      ['README.md', 'yarn.lock'],
    ],
  ]) {
    it(`is an ordinary one where ${why}`, async () => {
      const { fixture } = await twoAdditions(config, more);
      const [failed] = (await fixture.call('land')).failed;
      assert.deepEqual([codesOf(failed), failed.blockers[0].files], [['rebase-conflict'], files]);
    });
  }
});

describe("a mission's set-up", () => {
  it('is not taken for work where it fills in a copy or writes a lockfile, and says what else it changed', async () => {
    const fixture = await TowerFixture.create(
      { '.gitignore': '.env\n', 'api/uv.lock': 'kept' },
      {
        worktrees: {
          copy: ['.env'],
          setup: ['echo PORT=1 >> .env; echo new | tee api/uv.lock yarn.lock report.txt'],
        },
      },
    );
    fixture.repo.write({ '.env': 'A=1\n' });
    const id = await fixture.plan(['a']);
    const { warnings, worktree } = await fixture.must('spawn', { id, runtime: 'manual' });
    assert.match(
      warnings.join('\n'),
      /wrote api\/uv\.lock, yarn\.lock\. That was undone[^]*changed report\.txt/,
    );
    assert.equal(fixture.repo.git('-C', worktree.path, 'status', '--porcelain'), '?? report.txt');
    assert.equal(fixture.repo.git('show', `refs/tower/rescue/${id}:api/uv.lock`), 'new');
    await fixture.must('discard', { id, paths: ['.'] });
    await fixture.abandon(id);
    assert.equal((await fixture.must('teardown')).decisions[0].action, 'removed');
  });

  it('runs again when a rebase brings another input, and only then', async () => {
    const fixture = await TowerFixture.create(
      { '.gitignore': 'installed\n', 'deps.list': 'one\n' },
      { worktrees: { setup: ['cat deps.list >> installed'], inputs: ['*.list'] } },
    );
    const { id, tree } = await fixture.completed({ a: 'a' });
    for (const files of [{ 'package.json': '{}' }, { 'deps.list': 'two\n' }]) {
      fixture.repo.commit(files);
      await fixture.must('rebase', { id });
    }
    await fixture.spawn(id);
    assert.equal(tree.read('installed'), 'one\ntwo\n');
  });
});
