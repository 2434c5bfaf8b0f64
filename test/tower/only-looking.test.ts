import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { CliProcess, stopAll, tower } from '../support/cli';
import { createRepository, Folder } from '../support/repository';
import { eventually, scratchFolder } from '../support/scratch';
import { TowerFixture } from '../support/tower';

describe('an operation that only looks', () => {
  afterEach(stopAll);

  const LINES = '1\n2\n3\n4\n5\n6\n7\n8\n';
  const objectsOf = ({ repo }: TowerFixture) =>
    readdirSync(join(repo.path, '.git/objects'), { recursive: true });

  it('adds no object to the repository, and its trial merges can still be read', async () => {
    const fixture = await TowerFixture.create({ 'a.txt': LINES, 'b.txt': LINES });
    const { repo } = fixture;
    // Each of these makes Tower try a merge: a rival, an open merge, a committed one, a squashed copy, a later start.
    await fixture.completed({ 'a.txt': LINES.replace('1', 'one') });
    const merging = await fixture.start(['**']);
    merging.tree.commit({ 'a.txt': LINES.replace('1', 'uno'), 'b.txt': LINES.replace('1', 'uno') });
    const merged = await fixture.start(['**']);
    merged.tree.commit({ 'b.txt': LINES.replace('4', 'four') });
    await fixture.completed({ 'c.txt': 'c\n' });
    repo.commit({ 'b.txt': LINES.replace('8', 'eight'), 'c.txt': 'c\n' });
    merging.tree.git('merge', '--no-commit', 'main');
    merged.tree.git('merge', '--no-commit', 'main');
    merged.tree.commit({ 'd.txt': 'd\n' });
    await fixture.completed({ 'e.txt': 'e\n' });
    repo.git('prune');
    const before = objectsOf(fixture);

    const { missions } = await fixture.must('status', { includeGate: true });
    assert.deepEqual(missions[0].conflicts, [{ with: 'M2', files: ['a.txt'] }]);
    for (const missionId of ['M2', 'M3']) await fixture.call('preflight', { missionId });
    await fixture.must('diff', { missionId: 'M3' });
    const { difference } = await fixture.must('compare', { missionIds: ['M1', 'M5'] });
    assert.deepEqual(difference?.files, ['a.txt', 'e.txt']);
    await fixture.must('doctor');
    await fixture.tower.missionDetail('M2');
    const { automatic } = (await fixture.tower.overview()).missions[1].merge!;
    assert.match(String(await fixture.tower.history.content(automatic, 'b.txt')), /^uno\n.*eight\n$/s);
    assert.deepEqual(objectsOf(fixture), before);

    // A merge that was only tried before must now be stored whole.
    await fixture.must('land', { missionIds: ['M5'] });
    await fixture.must('land', { missionIds: ['M1'] });
    await fixture.tower.dispose();
    repo.git('fsck', '--connectivity-only');
  });

  it("leaves no scratch folder, and removes a killed process's but not a living one's", async () => {
    const fixture = await TowerFixture.create({ '.gitattributes': 'a.txt merge=held\n', 'a.txt': LINES });
    const [temp, signs] = [scratchFolder(), new Folder(scratchFolder())];
    const hold = `touch '${signs.path}/held'; while test -e '${signs.path}/hold'; do sleep 0.05; done`;
    fixture.repo.git('config', 'merge.held.driver', `test -z "$HOLD" || { ${hold}; }; false`);
    for (const word of ['one', 'uno']) await fixture.completed({ 'a.txt': word });
    signs.write({ hold: '' });
    const env = { TMPDIR: temp, TEMP: temp, TMP: temp };
    const status = async () => (await tower(fixture.repo.path, ['status', '--json'], { env })).json;

    const held = new CliProcess(fixture.repo.path, ['status'], { env: { ...env, HOLD: '1' } });
    await eventually('the trial merge', () => signs.has('held'));
    await status();
    assert.equal(readdirSync(temp).length, 1);
    await held.kill();
    assert.equal((await status()).missions[0].conflicts.length, 1);
    assert.deepEqual(readdirSync(temp), []);
  });

  it('predicts without a temp folder, and what needs one names the next step', async () => {
    const fixture = await TowerFixture.create({ 'a.txt': LINES });
    await fixture.completed({ 'a.txt': 'one' });
    const { id, tree } = await fixture.completed({ 'a.txt': 'uno' });
    const gone = join(scratchFolder(), 'gone');
    const run = async (...args: string[]) =>
      (await tower(fixture.repo.path, [...args, '--json'], { env: { TMPDIR: gone, TEMP: gone, TMP: gone } }))
        .json;
    assert.deepEqual((await run('status')).missions[0].conflicts, [{ with: id, files: ['a.txt'] }]);

    tree.write({ 'unsaved.txt': 'work' });
    await fixture.abandon(id);
    assert.match(
      JSON.stringify(await run('teardown', '--force')),
      /cannot be used.*Set (TMPDIR|TEMP) to a writable/,
    );
    assert.ok(tree.has('unsaved.txt'));
  });

  it('keeps the files that a trial merge downloads into a partial clone', async () => {
    const source = createRepository({ 'a.txt': LINES });
    source.git('config', 'uploadpack.allowFilter', 'true');
    const repo = new Folder(scratchFolder());
    const identity = ['-c', 'user.name=T', '-c', 'user.email=t@example.invalid'];
    source.git('clone', ...identity, '--filter=blob:none', '--no-local', source.path, repo.path);
    const fixture = await TowerFixture.on(repo);
    (await fixture.start(['a.txt'])).tree.commit({ 'a.txt': LINES.replace('1', 'one') });
    source.commit({ 'a.txt': `${LINES}9\n` });
    repo.git('checkout', '--detach');
    repo.git('fetch', 'origin', 'main:main');
    const objects = () => repo.git('rev-list', '--objects', '--missing=print', '-1', 'main');
    assert.match(objects(), /^\?/m);
    await fixture.must('status');
    assert.doesNotMatch(objects(), /^\?/m);
  });
});
