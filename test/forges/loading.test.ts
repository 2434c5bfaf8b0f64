import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { cliPath, CliProcess } from '../support/cli';
import { Folder } from '../support/repository';
import { scratchFolder } from '../support/scratch';
import { TowerFixture } from '../support/tower';

describe("the forges' code", () => {
  it('has a file of its own in each program, which no other file loads unasked', () => {
    const dist = dirname(cliPath());
    const files = readdirSync(dist).filter((name) => /\.m?js$/.test(name));
    const holding = (pattern: RegExp) =>
      files.filter((name) => pattern.test(readFileSync(join(dist, name), 'utf8')));
    assert.deepEqual(holding(/octokit|head_commit_id/), ['cli-forge.js', 'extension-forge.js']);
    assert.deepEqual(holding(/(?<!=>)require\(.\.\/\w+-forge\.js/), []);
  });

  it('is not loaded by `tower status`', async () => {
    const fixture = await TowerFixture.create();
    await fixture.plan(['a']);
    const probe = new Folder(scratchFolder());
    probe.write({
      'probe.cjs': "process.on('exit', () => console.error(Object.keys(require.cache).join()));",
    });
    const env = { NODE_OPTIONS: `--require ${JSON.stringify(join(probe.path, 'probe.cjs'))}` };
    const status = new CliProcess(fixture.repo.path, ['status'], { env });
    await status.ended;
    assert.match(status.stdout, /M1/);
    assert.match(status.stderr, /cli-main\.js/);
    assert.doesNotMatch(status.stderr, /cli-(forge|rest|tower)\.js/);
  });
});
