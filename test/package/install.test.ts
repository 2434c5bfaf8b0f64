import assert from 'node:assert/strict';
import { existsSync, lstatSync, readdirSync, readFileSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { readZip } from '@vscode/vsce/out/zip';
import spawn from 'cross-spawn';
import { scripts } from '../../package.json';
import { execute, ROOT } from '../../scripts/toolchain/cache';
import { packForDsh } from '../../scripts/toolchain/dsh-package';
import { packCommand } from '../../scripts/toolchain/tarball';
import { vsix } from '../../scripts/toolchain/vsix';
import { deadLinks, linksIn } from '../support/markdown-links';
import { createRepository, Folder } from '../support/repository';
import { scratchFolder } from '../support/scratch';

/** Installs as a new user would, into a prefix of its own. */
function installGlobally(spec: string) {
  const prefix = scratchFolder('prefix');
  const own = ['--prefix', prefix, '--cache', scratchFolder('cache'), '--no-update-notifier'];
  const { status, stderr } = spawn.sync(
    'npm',
    ['install', '--global', '--offline', '--loglevel=warn', ...own, spec],
    {
      cwd: prefix,
      encoding: 'utf8',
    },
  );
  assert.equal(status, 0, stderr);
  const [bin, lib] = process.platform === 'win32' ? ['', ''] : ['bin', 'lib'];
  return { warnings: stderr, bin: join(prefix, bin), modules: join(prefix, lib, 'node_modules') };
}

const filesIn = (folder: string) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((file) =>
    statSync(join(folder, file)).isFile(),
  );

describe('the .vsix', () => {
  let extension: string;

  before(async () => {
    const folder = new Folder(scratchFolder());
    folder.write(Object.fromEntries(await readZip(vsix(), () => true)));
    extension = join(folder.path, 'extension');
    // The reader gives every name in lower case.
    renameSync(join(extension, 'manual/readme.md'), join(extension, 'manual/README.md'));
  });

  it('is under 4 MB and holds only what runs, and the manual', () => {
    // The manual's pictures are 0.8 MB of it, and the sandbox's helpers for two architectures 0.6 MB.
    assert.ok(statSync(vsix()).size < 4_000_000);
    const files = filesIn(extension).map((file) => file.replaceAll('\\', '/'));
    const needed =
      /^(dist\/[\w/.-]+\.(m?js|css|ttf|json)|dist\/seccomp\/.+|media\/.+|manual\/.+\.(md|png)|package(\.nls.*)?\.json|readme\.md|license\.txt)$/;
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
    assert.ok(files.filter((file) => /^dist\/[^/]+$/.test(file)).length <= 17);
  });

  it("has a README with no link or picture, which the editor's page could not follow", () => {
    const page = readFileSync(join(extension, 'readme.md'), 'utf8');
    assert.deepEqual(linksIn(page), []);
    assert.match(page, /Tower: Open Manual[^]*## Use[^]*## Limits[^]*MIT licence/);
  });

  it('has a manual with no dead link or picture', () => {
    assert.deepEqual(deadLinks(join(extension, 'manual')), []);
  });
});

describe('the tarball', () => {
  let installed: ReturnType<typeof installGlobally>;

  before(() => void (installed = installGlobally(packCommand(scratchFolder()))));

  it('installs without a warning', () => {
    assert.equal(installed.warnings, '');
    // Newer releases of npm warn of this script, though they never run it for a tarball.
    const manifest = JSON.parse(readFileSync(join(installed.modules, 'tower-scout/package.json'), 'utf8'));
    assert.equal(manifest.scripts.prepare, undefined);
  });

  it('is packed by scripts that leave package.json as it was', () => {
    assert.equal(scripts.postpack, `npm pkg set "scripts.prepare=${scripts.prepare}"`);
    assert.equal(Object.keys(scripts).at(-1), 'prepare');
  });

  it('has a README and a manual with no dead link or picture', () => {
    assert.deepEqual(deadLinks(join(installed.modules, 'tower-scout')), []);
  });

  it('installs a `tower` that takes a mission to merged', () => {
    const repository = createRepository();
    const call = (operation: string, args: object) =>
      JSON.parse(
        execute(join(installed.bin, 'tower'), ['call', operation, JSON.stringify(args)], repository.path),
      );
    call('plan', { missions: [{ title: 'Add a note', scope: ['note.txt'] }] });
    const { worktree } = call('spawn', { missionId: 'M1', runtime: 'manual' });
    const tip = new Folder(worktree.path).commit({ 'note.txt': 'A note\n' });
    call('complete', { missionId: 'M1', report: 'Added.' });
    assert.equal(call('merge', { missionId: 'M1' }).mergedCommit, repository.head());
    assert.equal(repository.git('rev-parse', 'HEAD^2'), tip);
  });
});

describe('the tarball for DSH', () => {
  it('has a README and a manual with no dead link or picture', () => {
    vsix();
    const folder = scratchFolder();
    execute('tar', ['-xzf', packForDsh(folder)], folder);
    assert.deepEqual(deadLinks(join(folder, 'package')), []);
  });
});

describe('a global install from git', () => {
  // The project itself would download its dependencies, so a small package stands in for it.
  it('outlasts the clone that npm makes', () => {
    const source = createRepository({
      'package.json': JSON.stringify({
        name: 'small',
        version: '1.0.0',
        scripts: { prepare: 'node prepare.js' },
      }),
      'prepare.js': `require(${JSON.stringify(join(ROOT, 'test/support/loader.cjs'))});
        require(${JSON.stringify(join(ROOT, 'scripts/toolchain/git-install.ts'))}).keepGlobalGitInstall();`,
    });
    const folder = join(installGlobally(`git+${pathToFileURL(source.path)}`).modules, 'small');
    assert.ok(lstatSync(folder).isDirectory() && existsSync(join(folder, 'prepare.js')));
  });
});
