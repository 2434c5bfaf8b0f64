import assert from 'node:assert/strict';
import { join } from 'node:path';
import { version } from '../../package.json';
import { CliProcess, tower } from '../support/cli';
import { Folder } from '../support/repository';
import { scratchFolder } from '../support/scratch';
import { codesOf, TowerFixture } from '../support/tower';

describe('the tower command', () => {
  let fixture: TowerFixture;
  beforeEach(async () => (fixture = await TowerFixture.create({ 'src/a.txt': 'a\n' })));

  const run = (...args: string[]) => tower(fixture.repo.path, args);

  /** Runs a command for people, and gives what it printed. */
  async function expectIn(folder: string, code: number, pattern: RegExp, ...args: string[]) {
    const { stdout, stderr, code: actual } = await tower(folder, args);
    assert.equal(actual, code, `tower ${args.join(' ')}\n${stdout}${stderr}`);
    assert.match(code === 2 ? stderr : stdout, pattern);
    assert.doesNotMatch(stdout + stderr, /tower_[a-z]/);
    return stdout;
  }
  const expect = (code: number, pattern: RegExp, ...args: string[]) =>
    expectIn(fixture.repo.path, code, pattern, ...args);

  it('takes a mission from a title to merged, and back', async () => {
    await expect(0, /No missions yet on main/, 'status');
    await expect(0, /M1 +planned +Fix it +0\/1/, 'new', 'Fix it', '--scope', 'src', '--task', 'Edit');
    await expect(2, /No host runs.*tower spawn M1 --runtime manual/s, 'spawn', 'm1');
    const { worktree } = (await run('spawn', 'm1', '--runtime', 'manual', '--json')).json;
    new Folder(worktree.path).write({ 'src/a.txt': 'b\n', 'stray.txt': 'x' });

    const inside = join(worktree.path, 'src');
    await expect(2, /Run it in the mission's worktree/, 'commit', '-m', 'Fix');
    await expectIn(
      inside,
      1,
      /out-of-scope.*stray\.txt.*\n.*`tower discard \.\.\/stray\.txt /,
      'commit',
      '-m',
      'Fix',
    );
    await expectIn(inside, 0, /1 file.*refs\/tower\/rescue/, 'discard', '../stray.txt');
    await expectIn(inside, 0, /Committed 1 file/, 'commit', 'a.txt', '-m', '-Very small fix');
    await expectIn(inside, 1, /tasks-open.*\n.*--task-done/, 'complete', '-m', 'Done');
    await expectIn(inside, 0, /\[x\] 1\. Edit/, 'mission', '--task-done', '1');
    await expectIn(inside, 0, /M1 is completed/, 'complete', '-m', 'Done');
    await expectIn(inside, 2, /not-authorized.*you are worker-m1/, 'merge', 'M1');

    fixture.repo.commit({ 'other.txt': 'o' });
    await expect(0, /-Very small fix\n[^]*\n-a\n\+b\n$/, 'diff', 'M1');
    await expect(1, /stale-base.*\n.*`tower rebase M1`/, 'preflight', 'M1');
    await expect(0, /Rebased/, 'rebase', 'M1');
    await expect(0, /Merged M1 as/, 'merge', 'm1');
    assert.equal(fixture.repo.read('src/a.txt'), 'b\n');
    await expect(0, /Reverted[^]*back as M2/, 'undo', 'M1');
    assert.equal(fixture.repo.read('src/a.txt'), 'a\n');
    await expect(0, /M2 is abandoned/, 'abandon', 'M2', 'Not needed');
    await expect(0, /Removed the worktree of M2/, 'teardown');
  });

  it('checks, reviews and pushes', async () => {
    fixture.configure({ checks: { commands: ['git --version'] }, review: { requireReview: true } });
    const { id, branch } = await fixture.completed({ 'b.txt': 'b' });
    const { worker: reviewer } = await fixture.spawn(id, { role: 'reviewer' });
    const remote = new Folder(scratchFolder());
    remote.git('init', '--bare');
    fixture.repo.git('remote', 'add', 'origin', remote.path);

    await expect(1, /M1 no-review/, 'land');
    await expect(0, /recorded/, 'review', '--as', reviewer.name, '--status', 'clean', '--merge', 'merge');
    await expect(0, /git --version/, 'check', id);
    await expect(0, /Pushed/, 'push', id);
    assert.equal(remote.git('rev-parse', branch), fixture.repo.git('rev-parse', branch));
  });

  it('carries messages and findings, with no escape code from either', async () => {
    const { worker } = await fixture.start(['src'], { title: '\x1b[31mRed\x9b2J\x1b]0;title\x07 text' });
    await expect(0, /Sent to tower/, 'send', 'tower', '\x1b[2JHello', 'A\rB\x08', '--as', worker.name);
    await expect(0, /Recorded F1/, 'finding', 'bug', '\x1b[1mSlow', '--mission', 'm1');
    const outputs = await Promise.all([
      expect(0, /worker-m1: Hello.*\n {2}AB/, 'inbox'),
      expect(0, /F1 +open +bug +Slow/, 'findings'),
      expect(0, /worker-m1 +worker +M1 +manual/, 'roster'),
      expect(0, /M1 +active +Red text/, 'status'),
      expect(0, /^M1 Red text[^]*mission-not-completed/, 'status', 'M1', '--include-gate'),
      expect(0, /\\u001b\[31mRed\\u009b/, 'status', '--json'),
    ]);
    assert.doesNotMatch(outputs.join(''), /(?!\n)\p{Cc}/u);
  });

  it('repairs a corrupt state only when told how', async () => {
    await fixture.plan(['a']);
    await fixture.plan(['b']);
    fixture.stateDir.write({ 'state.json': '{"torn' });
    await expect(2, /state-corrupt/, 'status');
    await expect(0, /state-corrupt[^]*--restore/, 'doctor', '--fix');
    await expect(0, /Replaced the state[^]*No problems/, 'doctor', '--restore', 'last-good');
    assert.equal((await fixture.mission('M1')).status, 'planned');
  });

  it('answers `call` with one JSON document, and exits 0, 1 or 2', async () => {
    const input = JSON.stringify({ missions: [{ title: 'Work', scope: ['src'] }] });
    const planned = await tower(scratchFolder(), ['-C', fixture.repo.path, 'call', 'tower_plan', '-'], {
      input,
    });
    assert.deepEqual([planned.code, planned.json.missions[0].id, planned.stderr], [0, 'M1', '']);
    const refused = await run('call', 'merge', '{"id":"M1"}');
    assert.deepEqual([refused.code, codesOf(refused.json)[0]], [1, 'mission-not-completed']);

    for (const [code, ...args] of [
      ['invalid-argument', 'call'],
      ['invalid-argument', 'call', 'plan', '{"missions":'],
      ['not-authorized', 'call', 'status', '--as', 'nobody'],
      ['repo-invalid', 'call', 'status', '-C', scratchFolder()],
      ['repo-invalid', 'call', 'status', '-C', 'no-such-folder'],
      ['invalid-argument', 'status', '--limit', 'many', '--json'],
    ]) {
      const failed = await run(...args);
      assert.deepEqual(
        [failed.code, failed.json.ok, failed.json.error.code],
        [2, false, code],
        args.join(' '),
      );
    }
  });

  it('explains itself', async () => {
    await expect(0, new RegExp(`^${version}\n$`), '--version');
    await expect(0, /--dry-run[^]*deps: \[api\]/, 'plan', '--help');
    await expect(2, /Did you mean status/, 'stauts');
    await expect(2, /Usage: tower[^]*Name a command/);
  });

  it('writes large output whole into a slow pipe, and minds no reader that leaves', async () => {
    const { id } = await fixture.completed({ 'large.txt': 'line of text\n'.repeat(100_000) });
    const [slow, impatient] = [1, 2].map(() => new CliProcess(fixture.repo.path, ['diff', id]));
    slow.child.stdout.on(
      'data',
      () => setTimeout(() => slow.child.stdout.resume(), 5) && slow.child.stdout.pause(),
    );
    impatient.child.stdout.once('data', () => impatient.child.stdout.destroy());
    await Promise.all([slow.ended, impatient.ended]);
    assert.equal(slow.stdout.match(/^\+line of text$/gm).length, 100_000);
    assert.deepEqual([slow.code, impatient.code, impatient.stderr], [0, 0, '']);
  });

  it('classifies saved reasoning outside any repository', async () => {
    const folder = new Folder(scratchFolder());
    folder.write({ 'a.txt': 'Let me think about this.\n' });
    const { code, json } = await tower(folder.path, ['scout', 'classify', 'a.txt', '--json']);
    const keys = ['file', 'verdict', 'reason', 'score', 'positive', 'negative', 'paragraphs'];
    assert.deepEqual([code, json[0].file, Object.keys(json[0]).sort()], [0, 'a.txt', keys.sort()]);
    await expectIn(folder.path, 2, /b\.txt does not exist/, 'scout', 'classify', 'b.txt');
  });
});
