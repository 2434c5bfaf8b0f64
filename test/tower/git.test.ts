import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { rmSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { locateProgram, preferProgram } from '../../src/platform/programs';
import { classify, Git, GitError } from '../../src/tower/git/git';
import { findRepository } from '../../src/tower/git/repository';
import { explainFailure } from '../../src/tower/landing/failures';
import { interceptGit, withEnvironment } from '../support/git-shim';
import { createRepository } from '../support/repository';
import { scratchFolder } from '../support/scratch';
import { codesOf, TowerFixture } from '../support/tower';

const failedWith = (output: string) => ({
  exitCode: 128,
  stopped: undefined,
  stdout: Buffer.alloc(0),
  output,
});

describe('a git that fails', () => {
  const causes = {
    disk: [
      'fatal: unable to write loose object file: No space left on device',
      "fatal: sha1 file '.git/index.lock' write error. Out of diskspace",
      'fatal: unable to write new index file',
      'error: unable to write file src/a.txt',
      "fatal: Unable to create '/r/.git/index.lock': Read-only file system",
      "error: unable to unlink old 'a.txt': Permission denied",
      'error: insufficient permission for adding an object to repository database .git/objects',
      'error: file write error: Disk quota exceeded\nfatal: failed to write commit object',
      "fatal: update_ref failed for ref 'HEAD': reftable: transaction failure: I/O error",
    ],
    locked: [
      "fatal: Unable to create '/r/.git/index.lock': File exists.",
      'error: Unable to write index.',
      "fatal: update_ref failed for ref 'HEAD': cannot lock references",
    ],
    signing: ["fatal: cannot exec 'gpg': Permission denied\nerror: gpg failed to sign the data"],
    other: [
      'git@example.invalid: Permission denied (publickey).',
      'remote: fatal: write error: No space left on device',
      '.git/hooks/pre-push: 2: ./lint: Permission denied',
      "warning: unable to access '/home/a/.config/git/ignore': Permission denied\nfatal: bad revision",
    ],
  };
  for (const [cause, outputs] of Object.entries(causes)) {
    it(`is told by its words: ${cause}`, () => {
      for (const output of outputs) assert.equal(classify(failedWith(output)), cause, output);
    });
  }

  for (const [how, trap] of Object.entries({ 'an error': "trap '' XFSZ", 'a signal': ':' })) {
    it(`blames the disk for a write that ends in ${how}, and does not try again`, async () => {
      const repo = createRepository();
      repo.write({ big: randomBytes(100_000) });
      // Only the first `add` has the limit, so a second would succeed.
      const limited = `${trap}; ulimit -f 8; PATH=\${PATH#*:}; exec git "$@"`;
      await assert.rejects(
        interceptGit('add', limited, () => new Git(repo.path).run(['add', 'big'])),
        (error) => error instanceof GitError && /Free some space/.test(error.message),
      );
    });
  }

  it('is not taken for a hook when the disk stops a merge', () => {
    assert.throws(() => explainFailure(failedWith(causes.disk[0])), /Free some space/);
  });
});

describe('starting git', () => {
  afterEach(() => preferProgram('git', []));

  const bothWays = (git: Git) => Promise.all([git.ask(['version']), git.run(['version'])]);

  it("passes over a worktree's own git", async () => {
    const repo = createRepository();
    symlinkSync('/bin/false', join(repo.path, 'git'));
    const env = { PATH: `.${delimiter}${process.env.PATH}` };
    for (const said of await bothWays(new Git(repo.path, { env }))) assert.match(said, /^git version/);
  });

  it('takes the git that the editor names, whatever its path holds', async () => {
    const chosen = join(scratchFolder('Program Files (x86) 程序'), 'git');
    symlinkSync(locateProgram('git'), chosen);
    const git = new Git(scratchFolder(), { env: { PATH: scratchFolder() } });
    await assert.rejects(git.ask(['version']), /git was not found/);
    preferProgram('git', [chosen]);
    for (const said of await bothWays(git)) assert.match(said, /^git version/);
  });

  it("leaves out the editor's variables, except those that ask for a password", async () => {
    const variables = { ELECTRON_RUN_AS_NODE: '1', VSCODE_PID: '2', VSCODE_GIT_ASKPASS_MAIN: '3' };
    const git = new Git(scratchFolder()).withConfig([
      `alias.vars=!echo $${Object.keys(variables).join('$')}`,
    ]);
    assert.equal(await withEnvironment(variables, () => git.run(['vars'])), '3\n');
  });

  it('names the lock that it waits for', async () => {
    const repo = createRepository();
    repo.write({ '.git/index.lock': '', a: '' });
    const heard: string[] = [];
    const onWait = (text: string) => {
      heard.push(text);
      rmSync(join(repo.path, '.git/index.lock'));
    };
    await new Git(repo.path, { onWait }).run(['add', 'a']);
    assert.deepEqual(heard, [`Waiting for another git to release ${repo.path}/.git/index.lock`]);
  });

  it("passes on git's advice about a repository that it will not open", async () => {
    const repo = createRepository();
    const refuses = (advice: RegExp) =>
      assert.rejects(
        findRepository(repo.path),
        (error: Error) => advice.test(error.message) && !error.message.includes('git init'),
      );
    await withEnvironment({ GIT_TEST_ASSUME_DIFFERENT_OWNER: '1' }, () => refuses(/--add safe\.directory/));
    repo.write({ '.git/config': '[core' });
    await refuses(/bad config line/);
  });
});

describe('a check under core.autocrlf', () => {
  for (const [what, text, codes] of [
    ['the bytes that were checked out', 'a\\r\\nb\\r\\n', []],
    ['the bytes that were committed', 'a\\nb\\n', []],
    ['the same lines with mixed endings', 'a\\r\\nb\\n', []],
    ['other lines', 'a\\r\\nc\\n', ['checks-failed', 'base-failing']],
  ] as const) {
    it(`${codes.length > 0 ? 'may not' : 'may'} write ${what}`, async () => {
      const settings = { 'checks.commands': [`printf '${text}' > made.txt`] };
      const fixture = await TowerFixture.create({ 'made.txt': 'a\nb\n' }, settings);
      fixture.repo.git('config', 'core.autocrlf', 'true');
      const { id } = await fixture.completed({ a: 'a' });
      const result = await fixture.call('check', { id });
      assert.deepEqual(result.ok ? [] : codesOf(result), codes);
    });
  }
});
