// Loaded before each of Tower's test files that the peers run again on the newest git.
import assert from 'node:assert/strict';
import { NEWEST_TESTED_GIT } from '../../scripts/toolchain/tools';
import { Git } from '../../src/tower/git/git';
import { createRepository } from './repository';

before(async () => {
  const git = new Git(createRepository().path);
  assert.equal(await git.ask(['version']), `git version ${NEWEST_TESTED_GIT}`);
  assert.equal(await git.ask(['rev-parse', '--show-ref-format']), 'reftable');
});
