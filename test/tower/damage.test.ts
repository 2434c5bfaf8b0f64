import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, rmSync, statSync, symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { mirrorSettings } from '../../src/tower/config/layers';
import { failsWith, TowerFixture } from '../support/tower';
import { actions, FILES, problems } from './worktree-cases';

const GATED = '// Mine\n{ "review.requireReview": true }\n';

describe('a damaged configuration', () => {
  for (const name of ['config.json', 'settings.json', 'workspace-settings.json']) {
    it(`stops every landing, wherever ${name} is cut`, async () => {
      const fixture = await TowerFixture.create(FILES);
      await fixture.completed({ 'src/a.txt': 'changed' });
      const cuts = [...GATED.trim()].map((_, length) => GATED.slice(0, length));
      for (const text of [...cuts, ' \r\n', '\ufeff', '\0'.repeat(GATED.length)]) {
        fixture.stateDir.write({ [name]: text });
        await failsWith(fixture.call('land'), 'config-invalid', new RegExp(name));
      }
      assert.deepEqual(await problems(fixture, { fix: true }), ['config-invalid']);
    });
  }

  for (const [what, make] of [
    ['a folder', mkdirSync],
    ['a link that leads nowhere', (file) => symlinkSync('gone', file)],
  ]) {
    it(`stops a landing where config.json is ${what}`, async () => {
      const fixture = await TowerFixture.create(FILES);
      await fixture.completed({ 'src/a.txt': 'changed' });
      rmSync(join(fixture.stateDir.path, 'config.json'), { force: true });
      make(join(fixture.stateDir.path, 'config.json'));
      await failsWith(fixture.call('land'), 'config-invalid', new RegExp(what));
    });
  }

  it('is not papered over by setting a key, and its last readable version is offered', async () => {
    const fixture = await TowerFixture.create(FILES);
    fixture.stateDir.write({ 'config.json': GATED });
    await fixture.plan(['src']);
    fixture.stateDir.write({ 'config.json': '' });
    await failsWith(
      fixture.call('config', { key: 'merge.strategy', value: 'squash' }),
      'config-invalid',
      /empty/,
    );
    assert.match((await fixture.must('doctor')).problems[0].detail, /config\.last-good\.json/);
    assert.equal(fixture.stateDir.read('config.last-good.json'), GATED);
  });

  it("keeps the gates that were copied from the editor while the checkout's settings file is cut", async () => {
    const { tower, stateDir } = await TowerFixture.create(FILES);
    await mirrorSettings(stateDir.path, { common: { 'review.requireReview': true } });
    await mirrorSettings(stateDir.path, { common: {}, isPartial: true });
    assert.equal((await tower.config())['review.requireReview'], true);
    await mirrorSettings(stateDir.path, { common: {} });
    assert.equal((await tower.config())['review.requireReview'], false);
  });
});

describe('a damaged stored file', () => {
  const damaged = ({ stateDir }) =>
    readdirSync(stateDir.path, { recursive: true }).filter((name) => name.endsWith('.damaged'));

  it('of the archive stops only what needs that mission', async () => {
    const fixture = await TowerFixture.create(FILES);
    const [first, second] = [await fixture.completed({ a: '1' }), await fixture.completed({ b: '2' })];
    await fixture.must('land');
    await fixture.must('teardown');
    truncateSync(join(fixture.stateDir.path, `archive/${second.id}.json`), 40);

    const third = await fixture.completed({ c: '3' });
    const { missions, warnings } = await fixture.must('status', { includeGate: true });
    assert.deepEqual(
      missions.map(({ id }) => id),
      [third.id, first.id],
    );
    assert.match(warnings[0], /M2\.json/);
    assert.equal((await fixture.tower.overview()).missions.length, 2);
    assert.deepEqual((await fixture.must('land')).landed, [third.id]);
    // Undo cannot tell whether the unreadable mission built on the first.
    for (const { id } of [first, second]) {
      await failsWith(fixture.call('undo', { missionId: id }), 'state-corrupt', /M2\.json/);
    }

    assert.deepEqual(
      [await problems(fixture), await problems(fixture, { fix: true })],
      [['file-damaged'], []],
    );
    assert.deepEqual([damaged(fixture).length, (await fixture.must('status')).total], [1, 2]);
    await fixture.must('undo', { missionId: first.id });
  });

  it('of the copies stops a removal, and after the repair every copy counts as work', async () => {
    const fixture = await TowerFixture.create(FILES, { 'worktrees.copy': ['.env'] });
    fixture.repo.write({ '.env': 'KEY=1' });
    const { id, tree } = await fixture.start(['src']);
    tree.write({ '.env': 'KEY=edited' });
    await fixture.abandon(id);
    fixture.stateDir.write({ 'missions/M1/copied.json': '' });
    assert.match(
      (await fixture.must('teardown', { force: true })).decisions[0].reason,
      /copied\.json is corrupt/,
    );
    assert.deepEqual(await problems(fixture, { fix: true }), []);
    assert.deepEqual(actions(await fixture.must('teardown', { force: true })), ['removed']);
    assert.equal(fixture.repo.git('show', 'refs/tower/rescue/M1:.env'), 'KEY=edited');
  });

  it('is named by doctor, whichever it is, and never counts as a passed check', async () => {
    const fixture = await TowerFixture.create(FILES, { 'checks.commands': ['true'] });
    const { id, tree } = await fixture.completed({ 'src/a.txt': 'changed' });
    await fixture.must('check', { missionId: id });
    const files = [
      ...readdirSync(join(fixture.stateDir.path, 'receipts')).map((name) => `receipts/${name}`),
      ...['check-worktrees/check-1/record.json', 'check-worktrees/check-1/made.json', 'state.last-good.json'],
    ].map((name) => join(fixture.stateDir.path, name));
    for (const file of files) truncateSync(file, 1);
    assert.deepEqual(await fixture.gates(id), ['checks-missing']);
    files.push(tree.git('rev-parse', '--git-path', 'index'));
    truncateSync(files.at(-1), 1);

    const found = (await fixture.must('doctor')).problems;
    assert.deepEqual(
      files.filter(
        (file) => !found.some(({ code, detail }) => code === 'file-damaged' && detail.includes(file)),
      ),
      [],
    );
    assert.deepEqual(await problems(fixture, { fix: true }), []);
    assert.deepEqual((await fixture.must('land')).landed, [id]);
  });
});

describe("a file in the place of one of Tower's folders", () => {
  for (const name of ['locks', 'archive']) {
    it(`is set aside by doctor: ${name}`, async () => {
      const fixture = await TowerFixture.create(FILES);
      const { id } = await fixture.completed({ 'src/a.txt': 'changed' });
      rmSync(join(fixture.stateDir.path, name), { recursive: true, force: true });
      fixture.stateDir.write({ [name]: '' });
      assert.ok((await problems(fixture)).includes('file-damaged'));
      assert.deepEqual(await problems(fixture, { fix: true }), []);
      assert.deepEqual((await fixture.must('land')).landed, [id]);
    });
  }
});

describe("one of git's files after a power cut", () => {
  const halve = (file) => truncateSync(file, statSync(file).size >> 1);
  for (const [name, how, damage] of [
    ['HEAD', 'empty', truncateSync],
    ['commondir', 'empty', truncateSync],
    ['gitdir', 'empty', truncateSync],
    ['index', 'cut', halve],
    ['index', 'gone', rmSync],
    ['refs/tower/rescue/M1', 'empty', truncateSync],
    ['branch', 'empty', truncateSync],
  ]) {
    it(`is repaired by doctor: ${name}, ${how}`, async () => {
      const fixture = await TowerFixture.create(FILES);
      const { id, tree, branch } = await fixture.start(['src']);
      fixture.repo.git('pack-refs', '--all');
      fixture.repo.git('update-ref', 'refs/tower/a-healthy-one', 'HEAD');
      tree.commit({ 'src/a.txt': 'committed' });
      tree.write({ 'src/dropped': 'x' });
      await fixture.must('discard', { missionId: id, paths: ['.'] });
      tree.write({ 'src/new': 'new' });
      const head = tree.head();
      const gitDir = tree.git('rev-parse', '--absolute-git-dir');
      const ref = name === 'branch' ? `refs/heads/${branch}` : name;
      damage(ref.startsWith('refs/') ? join(fixture.repo.path, '.git', ref) : join(gitDir, name));

      assert.notDeepEqual(await problems(fixture), []);
      assert.deepEqual((await fixture.must('doctor', { fix: true })).problems, []);
      assert.deepEqual([tree.head(), tree.git('status', '--short')], [head, '?? src/new']);
      await fixture.abandon(id);
      assert.deepEqual(actions(await fixture.must('teardown', { force: true })), ['removed']);
    });
  }

  it('is rebuilt without showing the rest of a sparse checkout as deleted', async () => {
    const fixture = await TowerFixture.create({ ...FILES, 'docs/page': 'page' });
    fixture.repo.git('sparse-checkout', 'set', 'src');
    const { tree } = await fixture.start(['src']);
    tree.write({ 'src/a.txt': 'edited' });
    truncateSync(tree.git('rev-parse', '--git-path', 'index'));
    assert.deepEqual(
      [await problems(fixture, { fix: true }), tree.git('diff', '--name-only')],
      [[], 'src/a.txt'],
    );
  });

  it("is only named where it is the checkout's index", async () => {
    const fixture = await TowerFixture.create(FILES);
    await fixture.plan(['src']);
    truncateSync(join(fixture.repo.path, '.git/index'));
    const [{ code, remedy }] = (await fixture.must('doctor', { fix: true })).problems;
    assert.equal(code, 'worktree-damaged');
    assert.match(remedy, /index away, then run `git reset`/);
  });
});
