import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import { delimiter, join } from 'node:path';
import { pnpmFolder } from '../../scripts/toolchain/tools';
import { tower } from '../support/cli';
import { withEnvironment } from '../support/git-shim';
import { createRepository, type Folder } from '../support/repository';
import { codesOf, TowerFixture } from '../support/tower';

const sh = ({ path }: Folder, line: string, env = {}) =>
  execSync(line, { cwd: path, env: { ...process.env, ...env }, encoding: 'utf8', stdio: 'pipe' }).trim();

/** Configures a repository as a new user would: by taking what `tower config init` suggests. */
async function withSuggestions(repo: Folder) {
  const run = await tower(repo.path, ['config', 'init', '--yes']);
  assert.equal(run.code, 0, run.stderr);
  return TowerFixture.on(repo);
}

describe('with real package managers', function () {
  this.timeout(600_000);

  const MANAGERS = {
    npm: {
      files: {},
      lockfile: 'package-lock.json',
      add: (name, dependency) => `npm install --no-audit --no-fund --workspace ${name} ${dependency}`,
    },
    pnpm: {
      files: { 'pnpm-workspace.yaml': 'packages:\n  - packages/*\n' },
      lockfile: 'pnpm-lock.yaml',
      add: (name, dependency) => `pnpm --filter ${name} add ${dependency}`,
    },
  };
  // Their entries lie side by side in a lockfile, so the two additions conflict.
  const ADDITIONS = { pay: 'is-number@7.0.0', post: 'is-obj@2.0.0' };

  for (const [manager, { files, lockfile, add }] of Object.entries(MANAGERS)) {
    it(`two missions that each add a dependency both land, with ${manager}`, async () => {
      await withEnvironment({ PATH: `${await pnpmFolder()}${delimiter}${process.env.PATH}` }, async () => {
        const names = Object.keys(ADDITIONS);
        const test = names.map((name) => `node packages/${name}`).join(' && ');
        const repo = createRepository({
          ...files,
          '.gitignore': 'node_modules\n',
          'package.json': JSON.stringify({
            name: 'shop',
            private: true,
            workspaces: ['packages/*'],
            scripts: { test },
          }),
          ...Object.fromEntries(
            names.flatMap((name) => [
              [`packages/${name}/package.json`, JSON.stringify({ name, version: '1.0.0' })],
              [`packages/${name}/index.js`, ''],
            ]),
          ),
        });
        sh(repo, `${manager} install`);
        repo.commit({});
        const fixture = await withSuggestions(repo);

        const tips = [];
        for (const [name, dependency] of Object.entries(ADDITIONS)) {
          const job = await fixture.start([`packages/${name}`]);
          sh(job.tree, add(name, dependency));
          tips.push(
            job.tree.commit({ [`packages/${name}/index.js`]: `require('${dependency.split('@')[0]}');` }),
          );
          await fixture.complete(job);
        }
        assert.deepEqual(await fixture.tower.history.conflicts(tips[0], tips[1]), [lockfile]);

        assert.deepEqual((await fixture.must('land')).landed, ['M1', 'M2']);
        const [install] = (await fixture.tower.config())['worktrees.setup'];
        sh(repo, `${install} && ${manager} test`);
        assert.equal(repo.git('status', '--porcelain'), '');
      });
    });
  }

  it("a syntax error does not land while the checkout's editable install is active", async () => {
    const repo = createRepository({
      '.gitignore': '.venv\n__pycache__\n*.egg-info\n',
      'pyproject.toml': '[project]\nname = "shop"\nversion = "1.0"\n',
      'src/shop/__init__.py': 'TOTAL = 4\n',
    });
    const install = 'python3 -m venv .venv && .venv/bin/python -m pip install --quiet --editable .';
    sh(repo, install);
    const venv = join(repo.path, '.venv');
    const env = { VIRTUAL_ENV: venv, PATH: `${join(venv, 'bin')}${delimiter}${process.env.PATH}` };
    const importShop = 'python3 -c "import shop; print(shop.__file__)"';
    const land = async () => (await tower(repo.path, ['land', '--json'], { env })).json;

    // With no set-up, the only Python that can import the package is the checkout's.
    const fixture = await TowerFixture.on(repo);
    fixture.configure({ 'checks.commands': [importShop] });
    const broken = await fixture.completed({ 'src/shop/__init__.py': 'this is not Python (\n' });
    assert.equal(sh(broken.tree, importShop, env), join(repo.path, 'src/shop/__init__.py'));
    assert.deepEqual(codesOf(await land()), ['checks-failed', 'base-failing']);

    fixture.configure({ 'worktrees.setup': [install], 'checks.commands': [`.venv/bin/${importShop}`] });
    const refused = await land();
    assert.deepEqual(codesOf(refused), ['checks-failed']);
    assert.match(refused.failed[0].blockers[0].detail, /SyntaxError/);

    broken.tree.commit({ 'src/shop/__init__.py': 'TOTAL = 5\n' });
    await fixture.complete(broken);
    assert.deepEqual((await land()).landed, [broken.id]);
    assert.equal(sh(repo, importShop, env), join(repo.path, 'src/shop/__init__.py'));
  });
});
