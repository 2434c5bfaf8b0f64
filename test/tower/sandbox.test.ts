import assert from 'node:assert/strict';
import { chmodSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { settlePaths } from '../../src/platform/sandbox-paths';
import { hintsFor } from '../../src/tower/checks/sandboxing';
import { configSchema } from '../../src/tower/config/schema';
import { agentEnvironment } from '../../src/tower/worktrees/environment';
import { agentSandbox, confinementFor } from '../../src/tower/worktrees/sandbox';
import { withEnvironment } from '../support/git-shim';
import { Folder } from '../support/repository';
import { scratchFolder } from '../support/scratch';
import { codesOf, failsWith, TowerFixture } from '../support/tower';

describe("the sandbox's policy", () => {
  let fixture: TowerFixture;
  let path: string;
  before(async () => {
    fixture = await TowerFixture.create();
    path = (await fixture.start(['a'])).tree.path;
  });
  const policy = (home: Folder, settings: object, env: object = {}, mayWrite = true) =>
    confinementFor(
      fixture.project,
      configSchema.parse(settings),
      { path, mayWrite },
      { HOME: home.path, PATH: '', ...env },
    );

  it('opens the worktree and the caches in use, and no folder of programs, settings or credentials', async () => {
    const home = new Folder(scratchFolder());
    const at = (name: string) => join(home.path, name);
    home.write({ '.cargo/bin/cargo': '', '.m2/repository/a': '', '.m2/settings.xml': '', 'go/bin/a': '' });
    chmodSync(at('.cargo/bin/cargo'), 0o755);
    const env = {
      PATH: [at('.cargo/bin'), at('go/bin')].join(delimiter),
      GOMODCACHE: at('go'),
      npm_config_cache: fixture.repo.path,
      PIP_CACHE_DIR: home.path,
    };
    const { writable, readOnly, hidden } = await policy(home, {}, env);
    assert.deepEqual(writable, [path, ...['.cargo/registry', '.cargo/git', 'go', '.m2/repository'].map(at)]);
    for (const kept of [join(path, '.git'), at('go/bin'), fixture.repo.path, dirname(path)]) {
      assert.ok(readOnly.includes(kept), kept);
    }
    for (const secret of [fixture.stateDir.path, at('.ssh'), at('.config/gh'), at('.config/tea')]) {
      assert.ok(hidden.includes(secret));
    }
    assert.ok(!hidden.includes(at('.npmrc')));
  });

  it("opens what the user lists, but not the repository, and a reader's worktree least of all", async () => {
    const home = new Folder(scratchFolder());
    const settings = { 'sandbox.writable': ['~/.aws', '~', 'build', '.', '.git/hooks', path] };
    const { writable, hidden } = await settlePaths(await policy(home, settings, {}, false));
    assert.deepEqual(writable, [join(home.path, '.aws'), home.path, join(fixture.repo.path, 'build')]);
    assert.deepEqual(
      ['.aws', '.ssh'].map((name) => hidden.includes(join(home.path, name))),
      [false, true],
    );
  });

  it('makes a missing cache only for a tool that the worktree uses', async () => {
    const home = new Folder(scratchFolder());
    home.write({ 'bin/go': '', 'bin/npm': '' });
    for (const name of ['go', 'npm']) chmodSync(join(home.path, 'bin', name), 0o755);
    const env = { PATH: join(home.path, 'bin') };
    const caches = async (mayWrite: boolean) => (await policy(home, {}, env, mayWrite)).writable.join();
    assert.doesNotMatch(await caches(true), /go.pkg/);
    new Folder(path).write({ 'go.mod': '' });
    assert.match(await caches(true), /\.npm.*go.pkg/);
    assert.equal(await caches(false), '');
    rmSync(join(path, 'go.mod'));
  });

  it("guards submodules and the user's other worktrees, and shows a credential without opening it", async () => {
    const home = new Folder(scratchFolder());
    const [other, sub] = [join(home.path, 'code/other'), join(path, 'sub/.git')];
    fixture.repo.git('worktree', 'add', '--quiet', '--detach', other);
    new Folder(path).write({
      '.gitmodules': '[submodule "s"]\npath = sub\n[submodule "t"]\npath = .',
      'sub/.git': '',
    });
    const settings = {
      'sandbox.writable': ['~/code'],
      'sandbox.readable': ['~/.aws'],
      'sandbox.unixSockets': true,
    };
    const { writable, readOnly, hidden } = await policy(home, settings, {
      SSH_AUTH_SOCK: join(home.path, 'agent'),
    });
    assert.ok(
      readOnly.includes(other) && readOnly.includes(sub) && hidden.includes(join(home.path, 'agent')),
    );
    assert.ok(![...writable, ...hidden].includes(join(home.path, '.aws')));
  });

  it('refuses a folder that only a shell would understand', async () => {
    for (const folder of ['$HOME/.cache', '~bob/x', '~/.cache/*']) {
      await failsWith(
        fixture.call('config', { key: 'sandbox.writable', value: [folder] }),
        'invalid-argument',
        /no variable/,
      );
    }
  });

  it("gives an agent the mission's variables, and none that lead into the checkout", async () => {
    const { PATH = '' } = process.env;
    const venv = join(fixture.repo.path, '.venv');
    await withEnvironment({ VIRTUAL_ENV: venv, PATH: `${venv}/bin${delimiter}${PATH}` }, async () => {
      const changes = agentEnvironment(fixture.project, 'M1', { path, port: 4000 });
      assert.ok('VIRTUAL_ENV' in changes && !('HOME' in changes));
      assert.deepEqual([changes.VIRTUAL_ENV, changes.PATH, changes.TOWER_PORT], [undefined, PATH, '4000']);
    });
  });

  it('names the setting that a failure calls for', () => {
    const hints = (output: string) =>
      hintsFor(output, { writable: [], readOnly: [], hidden: [] }, 'linux').flatMap(
        ({ template }) => /sandbox\.\w+/.exec(template) ?? [],
      );
    assert.deepEqual(hints("EROFS: read-only file system, open '/a'"), ['sandbox.writable']);
    assert.deepEqual(hints('dial unix /run/a.sock: socket: operation not permitted'), [
      'sandbox.unixSockets',
    ]);
    assert.deepEqual(hints('1 failing: the socket closed'), []);
  });
});

// Only Linux finds its sandbox on PATH, where a test can put one that is forbidden.
if (process.platform === 'linux') {
  describe('where the sandbox cannot start', () => {
    function withoutSandbox(work: () => Promise<void>) {
      const bin = new Folder(scratchFolder());
      bin.write({ bwrap: '#!/bin/sh\necho "bwrap: setting up uid map: Permission denied" >&2; exit 1\n' });
      chmodSync(join(bin.path, 'bwrap'), 0o755);
      return withEnvironment({ PATH: `${bin.path}${delimiter}${process.env.PATH}` }, work);
    }

    it('agents go without on auto and are refused on required, and only then does doctor mind', () =>
      withoutSandbox(async () => {
        const fixture = await TowerFixture.create();
        const place = { path: (await fixture.start(['a'])).tree.path, mayWrite: true };
        const ask = (mode: string) =>
          agentSandbox(fixture.project, configSchema.parse({ 'sandbox.agents': mode }), place);
        assert.deepEqual(await ask('off'), {});
        assert.deepEqual(Object.keys(await ask('auto')), ['trouble']);
        await failsWith(ask('required'), 'spawn-unavailable', /sysctl.*uid map/);
        assert.deepEqual((await fixture.call('doctor')).problems, []);
        fixture.configure({ 'sandbox.agents': 'required' });
        assert.equal((await fixture.call('doctor')).problems[0].code, 'sandbox-unavailable');
      }));

    it('no command runs and nothing is blamed, until a person lets them run on auto', () =>
      withoutSandbox(async () => {
        const fixture = await TowerFixture.create();
        const { id, worker } = await fixture.completed({ a: '' });
        const ran = join(scratchFolder(), 'ran');
        const touch = [`touch '${ran}'`];
        const required = { 'sandbox.commands': 'required', 'sandbox.runUnconfined': true };

        fixture.configure({ ...required, 'worktrees.setup': touch });
        const other = await fixture.plan(['b']);
        const spawned = await fixture.call('spawn', { missionId: other, runtime: 'manual' });
        assert.deepEqual(codesOf(spawned), ['sandbox-unavailable']);
        assert.equal((await fixture.mission(other)).worktree?.setup, 'pending');

        fixture.configure({ ...required, 'checks.commands': touch });
        assert.match(JSON.stringify(await fixture.call('land')), /"sandbox-unavailable"/);
        assert.deepEqual(await fixture.gates(id), ['checks-missing']);

        fixture.configure({ 'sandbox.commands': 'auto', 'checks.commands': touch });
        const actionsFor = async (caller?: typeof worker) =>
          (await fixture.call('check', { missionId: id }, caller)).blockers[0].actions;
        assert.deepEqual(await actionsFor(worker), []);
        const [{ operation, arguments: answer }] = await actionsFor();
        assert.ok(!existsSync(ran));
        assert.equal((await fixture.callUntyped(operation, answer)).ok, true);
        const { log } = await fixture.must('check', { missionId: id });
        assert.match(readFileSync(log, 'utf8'), /runs without the sandbox.*uid map/);
        assert.ok(existsSync(ran));
      }));
  });
}
