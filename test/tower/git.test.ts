import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { classify, Git, GitError } from '../../src/tower/git/git';
import { explainFailure } from '../../src/tower/landing/failures';
import { interceptGit } from '../support/git-shim';
import { createRepository } from '../support/repository';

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
