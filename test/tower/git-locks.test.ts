import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { gitsInPs, gitsInTaskList } from '../../src/platform/running-gits';
import { createRepository } from '../support/repository';
import { scratchFolder } from '../support/scratch';
import { TowerFixture } from '../support/tower';

const codes = ({ problems }) => problems.map(({ code }) => code);

/** Runs the work while a git that has answered its input waits for more. */
async function whileGitRuns(cwd: string, args: string[], input: string, work: () => Promise<void>) {
  const git = spawn('git', args, { cwd });
  git.stdin.write(input);
  await once(git.stdout, 'data');
  try {
    await work();
  } finally {
    git.stdin.end();
    await once(git, 'close');
  }
}

describe("git's own lock files", () => {
  it('are reported and removed in the checkout and in worktrees, beside gits that cannot own them', async () => {
    const fixture = await TowerFixture.create();
    await fixture.start(['src']);
    const { repo } = fixture;
    const locks = [
      'index.lock',
      'HEAD.lock',
      'config.lock',
      'packed-refs.lock',
      'refs/tower/a/b.lock',
      'reftable/tables.list.lock',
      'worktrees/M1/index.lock',
    ].map((name) => `.git/${name}`);
    repo.write(Object.fromEntries([...locks, '.git/other-tool.lock'].map((name) => [name, ''])));
    await whileGitRuns(repo.path, ['cat-file', '--batch-check'], 'HEAD\n', () =>
      whileGitRuns(createRepository().path, ['update-ref', '--stdin'], 'start\n', async () => {
        assert.deepEqual(
          codes(await fixture.must('doctor')),
          locks.map(() => 'stale-git-lock'),
        );
        assert.deepEqual(codes(await fixture.must('doctor', { fix: true })), []);
      }),
    );
    assert.deepEqual([locks.filter((name) => repo.has(name)), repo.has('.git/other-tool.lock')], [[], true]);
  });

  it('stay while a git works on the repository, even from outside it', async () => {
    const fixture = await TowerFixture.create();
    const args = [`--git-dir=${fixture.repo.path}/.git`, 'update-ref', '--stdin'];
    const input = `start\ncreate refs/heads/new ${fixture.repo.head()}\nprepare\n`;
    await whileGitRuns(scratchFolder(), args, input, async () => {
      assert.deepEqual(codes(await fixture.must('doctor', { fix: true })), ['git-lock-held']);
    });
  });

  it('stay while any program has them open', async () => {
    const fixture = await TowerFixture.create();
    const file = openSync(join(fixture.repo.path, '.git/index.lock'), 'wx');
    assert.deepEqual(codes(await fixture.must('doctor', { fix: true })), ['git-lock-held']);
    closeSync(file);
  });

  it('have their possible owners read from the listings of macOS and Windows', () => {
    const ps = [
      '  11 git commit -a',
      '  12 /Applications/Xcode 16.app/usr/bin/git -C /a gc',
      '  13 /usr/bin/git fsmonitor--daemon run',
      '  14 /usr/bin/gitk',
    ];
    const tasks = ['"git.exe","21","Console"', '"digit.exe","22","Console"'];
    assert.deepEqual([gitsInPs(ps.join('\n')), gitsInTaskList(tasks.join('\r\n'))], [[11, 12], [21]]);
  });
});
