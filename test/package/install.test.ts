import assert from 'node:assert/strict';
import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execute } from '../../scripts/toolchain/cache';
import { inCopy, vsce, vsix } from '../../scripts/toolchain/vsix';
import { createRepository, Folder } from '../support/repository';
import { scratchFolder } from '../support/scratch';

describe('the packages', () => {
  before(() => void vsix());

  it('the .vsix is under 3 MB and holds only what runs', () => {
    // The sandbox's helpers for two architectures are 0.6 MB of it.
    assert.ok(statSync(vsix()).size < 3_000_000);
    const files = vsce('ls').trim().split(/\r?\n/);
    const needed =
      /^(dist\/[\w/.-]+\.(m?js|css|ttf|json)|dist\/seccomp\/.+|media\/.+|package(\.nls.*)?\.json|README\.md|LICENSE)$/;
    assert.deepEqual(
      files.filter((file) => !needed.test(file)),
      [],
    );
    for (const file of [
      'dist/extension.js',
      'dist/cli.js',
      'dist/dsh-plugin.mjs',
      'dist/seccomp/arm64/apply-seccomp',
    ]) {
      assert.ok(files.includes(file), file);
    }
    // The build gives each `import()` a file of its own, unless its tables say where the module belongs.
    assert.ok(files.filter((file) => /^dist\/[^/]+$/.test(file)).length <= 16);
  });

  it('the tarball installs a `tower` that takes a mission to merged', () => {
    const home = scratchFolder();
    const tarball = inCopy((copy) => {
      // Some releases of npm would build again despite --ignore-scripts, while other tests use dist.
      execute('npm', ['pkg', 'delete', 'scripts.prepare'], copy);
      return execute('npm', ['pack', '--silent', '--pack-destination', home], copy).trim();
    });
    writeFileSync(join(home, 'package.json'), '{"private":true}');
    execute('npm', ['install', '--offline', '--no-audit', `./${tarball}`], home);

    const repository = createRepository();
    const call = (operation: string, args: object) =>
      JSON.parse(
        execute(
          join(home, 'node_modules/.bin/tower'),
          ['call', operation, JSON.stringify(args)],
          repository.path,
        ),
      );
    call('plan', { missions: [{ title: 'Add a note', scope: ['note.txt'] }] });
    const { worktree } = call('spawn', { missionId: 'M1', runtime: 'manual' });
    const tip = new Folder(worktree.path).commit({ 'note.txt': 'A note\n' });
    call('complete', { missionId: 'M1', report: 'Added.' });
    assert.equal(call('merge', { missionId: 'M1' }).mergedCommit, repository.head());
    assert.equal(repository.git('rev-parse', 'HEAD^2'), tip);
  });
});
