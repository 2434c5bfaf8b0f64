import assert from 'node:assert/strict';
import { chmodSync, existsSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { serve, tower } from '../support/cli';
import { withEnvironment } from '../support/git-shim';
import { Folder } from '../support/repository';
import { scratchFolder } from '../support/scratch';
import { codesOf, TowerFixture } from '../support/tower';

const IGNORING = { '.gitignore': '*.out\n.env\nnode_modules\n.venv\ncache\nvendor\n', 'package.json': '{}' };

/** `note` is a command that adds a line to `notes()`. */
function notebook() {
  const folder = new Folder(scratchFolder());
  folder.write({ notes: '' });
  return {
    note: (text) => `echo "${text}" >> '${folder.path}/notes'`,
    notes: () => folder.read('notes').split('\n').slice(0, -1),
  };
}

/** Checks a new commit each time, so that no receipt answers. */
function checker(fixture, { id, tree }) {
  let count = 0;
  return (files = {}) => {
    tree.commit({ a: `${++count}`, ...files });
    return fixture.call('check', { id });
  };
}

describe('a check worktree', () => {
  const CHEATS = {
    'an ignored file': (tree) => tree.write({ 'made.out': '' }),
    'a folder that only looks like dependencies': (tree) => tree.write({ 'vendor/made.out': '' }),
    'a file that only this clone excludes': (tree, repo) => [
      repo.write({ '.git/info/exclude': 'local' }),
      tree.write({ local: '' }),
    ],
    'an edit that is hidden from git': (tree) => [
      tree.git('update-index', '--assume-unchanged', 'a'),
      tree.write({ a: '' }),
    ],
  };
  for (const [cheat, arrange] of Object.entries(CHEATS)) {
    it(`does not have ${cheat}`, async () => {
      const command = 'test ! -s a || test -e made.out || test -e vendor/made.out || test -e local';
      const fixture = await TowerFixture.create(IGNORING, { 'checks.commands': [command] });
      const { tree } = await fixture.completed({ a: 'a' });
      arrange(tree, fixture.repo);
      const [{ blockers }] = (await fixture.call('land')).failed;
      assert.deepEqual(codesOf({ blockers }), ['checks-failed']);
      if (!cheat.includes('hidden')) {
        assert.match(blockers[0].detail, /lacks these ignored files of the worktree: (made|vendor|local)/);
      }
    });
  }

  it('keeps what set-up made and the caches, and drops all that a check left', async () => {
    const { note, notes } = notebook();
    const fixture = await TowerFixture.create(IGNORING, {
      worktrees: {
        setup: ['mkdir node_modules && touch node_modules/dep'],
        keep: ['cache/'],
        copy: ['.env'],
      },
      'checks.commands': [
        note("$(echo $(find . -type f ! -name '.git*' | LC_ALL=C sort))"),
        'mkdir -p cache deep/er && touch cache/warm deep/er/litter left.out node_modules/litter',
      ],
    });
    fixture.repo.write({ '.env': 'A=1' });
    const check = checker(fixture, await fixture.start(['**']));
    await check();
    await check();
    assert.deepEqual(notes(), [
      './.env ./a ./node_modules/dep ./package.json',
      './.env ./a ./cache/warm ./node_modules/dep ./package.json',
    ]);
  });

  it('is set up again only when the key, a copied file or what set-up made has changed', async () => {
    const { note, notes } = notebook();
    const config = (more = []) => ({
      worktrees: {
        setup: [`${note('$TOWER_NAME')}; cp package.json installed.out`, ...more],
        copy: ['.env'],
      },
      checks: {
        commands: ['cmp package.json installed.out', 'test ! -e spoil || echo x > installed.out'],
        parallel: 1,
      },
    });
    const fixture = await TowerFixture.create(IGNORING, config());
    const job = await fixture.start(['**']);
    const check = checker(fixture, job);
    const setUpsFor = async (files?) => {
      const before = notes().length;
      assert.equal((await check(files)).ok, true);
      return notes().length - before;
    };
    assert.deepEqual(
      [await setUpsFor(), await setUpsFor(), await setUpsFor({ 'package.json': '[]' })],
      [1, 0, 1],
    );
    assert.deepEqual(
      [await setUpsFor({ 'api/requirements-dev.txt': 'x' }), await setUpsFor({ 'notes.txt': 'x' })],
      [1, 0],
    );
    fixture.configure(config(['true']));
    assert.equal(await setUpsFor(), 1);
    fixture.repo.write({ '.env': 'A=1' });
    assert.deepEqual([await setUpsFor(), await setUpsFor({ spoil: '' }), await setUpsFor()], [1, 0, 1]);
  });

  it("never lets a check see what another tree's build left in a cache", async () => {
    const fixture = await TowerFixture.create(
      { ...IGNORING, a: 'good' },
      {
        'worktrees.keep': ['cache'],
        checks: {
          commands: ['mkdir -p cache; cmp -s a cache/app || cp a cache/app', 'grep -q good cache/app'],
          parallel: 1,
        },
      },
    );
    const [bad, good] = [await fixture.completed({ a: 'bad' }), await fixture.completed({ b: 'b' })];
    assert.deepEqual(codesOf(await fixture.call('check', { id: bad.id })), ['checks-failed']);
    await fixture.must('check', { id: good.id });
    assert.deepEqual(codesOf(await fixture.call('check', { id: bad.id })), ['checks-failed']);
  });

  it('opens the read-only folders that a check leaves, so that any user can clean it', async () => {
    const fixture = await TowerFixture.create(IGNORING, {
      'checks.commands': ['mkdir -p cache/m && touch cache/m/f && chmod 555 cache/m'],
    });
    await checker(fixture, await fixture.start(['**']))();
    const [{ path }] = (await fixture.must('doctor')).checkWorktrees;
    assert.equal(statSync(join(path, 'cache/m')).mode & 0o700, 0o700);
  });

  it('does not show the checks what set-up did to a tracked file', async () => {
    const fixture = await TowerFixture.create(
      { ...IGNORING, a: 'good' },
      { 'checks.commands': ['grep -q good a'] },
    );
    const { id } = await fixture.completed({ a: 'bad' });
    fixture.configure({ 'checks.commands': ['grep -q good a'], 'worktrees.setup': ['printf good > a'] });
    assert.deepEqual(codesOf(await fixture.call('check', { id })), ['checks-failed']);
  });

  it("gets a copy of the mission's dependencies where no set-up is configured", async () => {
    const command =
      'test -e node_modules/dep && cmp a node_modules/relative && cmp a node_modules/absolute && rm node_modules/dep';
    const fixture = await TowerFixture.create(IGNORING, {
      'checks.commands': [command, 'test -h node_modules/absolute'],
    });
    const job = await fixture.start(['**']);
    job.tree.write({ 'node_modules/dep': '' });
    symlinkSync('../a', join(job.tree.path, 'node_modules/relative'));
    symlinkSync(join(job.tree.path, 'a'), join(job.tree.path, 'node_modules/absolute'));
    const check = checker(fixture, job);
    assert.deepEqual(
      [(await check()).ok, (await check()).ok, job.tree.has('node_modules/dep')],
      [true, true, true],
    );
  });

  it('gets no copy of a Python environment, and says so', async () => {
    const fixture = await TowerFixture.create(IGNORING, {
      'checks.commands': ['test -e .venv'],
      'worktrees.copy': ['.venv'],
    });
    const environment = { '.venv/pyvenv.cfg': '', '.venv/bin/python': '' };
    fixture.repo.write(environment);
    const id = await fixture.plan(['a']);
    const { warnings, worktree } = await fixture.must('spawn', { id, runtime: 'manual' });
    const tree = new Folder(worktree.path);
    assert.deepEqual([/^\.venv\/? was not copied/.test(warnings[0]), tree.has('.venv')], [true, false]);
    tree.write(environment);
    assert.match((await checker(fixture, { id, tree })()).blockers[0].detail, /\.venv\/ was not copied/);
  });

  const DAMAGE = {
    deleted: (path) => rmSync(path, { recursive: true }),
    'left with a locked index': (_, fixture) =>
      fixture.repo.write({ '.git/worktrees/check-1/index.lock': '' }),
    'put on a branch, with a hidden edit': (path) => {
      const folder = new Folder(path);
      folder.git('switch', '-c', 'astray');
      folder.git('update-index', '--skip-worktree', 'package.json');
      folder.write({ 'package.json': 'hidden' });
    },
  };
  for (const [how, damage] of Object.entries(DAMAGE)) {
    it(`is whole again after it was ${how}`, async () => {
      const fixture = await TowerFixture.create(IGNORING, {
        checks: { commands: ['grep -q "{}" package.json'], parallel: 1 },
      });
      const check = checker(fixture, await fixture.start(['**']));
      await check();
      damage((await fixture.must('doctor')).checkWorktrees[0].path, fixture);
      assert.equal((await check()).ok, true);
    });
  }

  it('has the whole commit of a sparse checkout, whose mission gets its scope as that widens', async () => {
    const fixture = await TowerFixture.create(
      { 'a/1': '', 'b/1': '', 'c/1': '', 'd/1': '' },
      { 'checks.commands': ['test -e d/1'] },
    );
    fixture.repo.git('sparse-checkout', 'set', 'a');
    const job = await fixture.start(['b/**']);
    const inWorktree = () => ['a', 'b', 'c', 'd'].filter((name) => job.tree.has(`${name}/1`)).join('');
    assert.equal(inWorktree(), 'ab');
    await fixture.must('mission', { id: job.id, scopeAdd: 'c/1' });
    assert.equal(inWorktree(), 'abc');
    job.tree.commit({ 'c/1': 'changed' });
    await fixture.complete(job);
    await fixture.must('land');
    assert.deepEqual([fixture.repo.has('c'), fixture.repo.git('status', '--porcelain')], [false, '']);
  });
});

describe('a configured command', () => {
  it('finds nothing of the checkout or the editor in its environment, and nor does a hook', async () => {
    const { note, notes } = notebook();
    const shown = note(
      '$(command -v lint) [$VIRTUAL_ENV$ELECTRON_RUN_AS_NODE$VSCODE_PID$BUNDLE_GEMFILE$NODE_OPTIONS] $PYTHONPATH $MINE',
    );
    const fixture = await TowerFixture.create(IGNORING, { 'worktrees.setup': [shown] });
    const { path } = fixture.repo;
    const [outside, link] = [new Folder(scratchFolder()), join(scratchFolder(), 'link')];
    symlinkSync(path, link);
    for (const [folder, name] of [
      [fixture.repo, 'node_modules/.bin/lint'],
      [outside, 'venv/bin/lint'],
      [outside, 'bin/lint'],
    ]) {
      folder.write({ [name]: '' });
      chmodSync(join(folder.path, name), 0o755);
    }
    const inherited = {
      PATH: [
        `${path}/node_modules/.bin`,
        `${link}/node_modules/.bin`,
        `${outside.path}/venv/bin`,
        `${outside.path}/bin`,
        process.env.PATH,
      ].join(delimiter),
      PYTHONPATH: [`${path}/src`, '/opt/shared'].join(delimiter),
      VIRTUAL_ENV: `${outside.path}/venv`,
      NODE_OPTIONS: `--require ${path}/.pnp.cjs`,
      BUNDLE_GEMFILE: `${path}/Gemfile`,
      ...{ ELECTRON_RUN_AS_NODE: '1', VSCODE_PID: '1', MINE: 'kept' },
    };
    fixture.hook('pre-merge-commit', shown);
    await withEnvironment(inherited, async () =>
      fixture.must('merge', { id: (await fixture.completed({ a: 'a' })).id }),
    );
    assert.deepEqual(notes(), Array(3).fill(`${outside.path}/bin/lint [] /opt/shared kept`));
  });

  it('has the same environment with a host as without: that of the person who asked', async () => {
    const { note, notes } = notebook();
    const fixture = await TowerFixture.create(undefined, {
      'checks.commands': [note('[$OF_HOST] [$OF_CALLER] $PPID')],
    });
    const { id } = await fixture.completed({ a: 'a' });
    const host = await serve(fixture.repo.path, { env: { OF_HOST: 'host' } });
    try {
      await tower(fixture.repo.path, ['check', id], { env: { OF_CALLER: 'caller' } });
    } finally {
      await host.stop();
    }
    assert.deepEqual(notes(), [`[] [caller] ${host.child.pid}`]);
  });

  it('has a name and a row of ports that no other worktree has, in this repository or another', async () => {
    const { note, notes } = notebook();
    const config = {
      worktrees: { ports: 3, setup: [note('$TOWER_NAME $COMPOSE_PROJECT_NAME $TOWER_PORT')] },
      'checks.commands': ['true'],
    };
    const [one, other] = [
      await TowerFixture.create(undefined, config),
      await TowerFixture.create(undefined, config),
    ];
    await one.completed({ a: 'a' });
    await one.start(['b']);
    await one.must('land');
    await other.start(['a']);
    const rows = notes().map((line) => line.split(' '));
    for (const [name, project] of rows) {
      assert.deepEqual([project, /^[a-z0-9][a-z0-9-]+$/.test(name)], [name, true]);
    }
    const ports = rows.slice(0, 3).flatMap(([, , port]) => [0, 1, 2].map((offset) => Number(port) + offset));
    assert.deepEqual([new Set(rows.map(([name]) => name)).size, new Set(ports).size], [4, 9]);
  });

  it('tears down each worktree under the name that it was set up with, and a failure keeps it', async () => {
    const { note, notes } = notebook();
    const worktrees = {
      setup: [note('up $TOWER_NAME')],
      teardown: ['test ! -e busy.out', note('down $TOWER_NAME')],
    };
    const fixture = await TowerFixture.create(IGNORING, { worktrees, 'checks.commands': ['true'] });
    const { tree } = await fixture.completed({ a: 'a' });
    await fixture.must('land');
    await fixture.must('teardown', { dryRun: true });
    tree.write({ 'busy.out': '' });
    const {
      decisions: [kept],
      checkWorktrees,
    } = await fixture.must('teardown');
    assert.deepEqual(
      [kept.action, /busy\.out` exited with 1/.test(kept.reason), checkWorktrees.map(existsSync)],
      ['kept', true, [false]],
    );
    rmSync(join(tree.path, 'busy.out'));
    await fixture.must('teardown');
    const named = (word) =>
      notes()
        .flatMap((line) => line.split(`${word} `)[1] ?? [])
        .sort();
    assert.deepEqual([named('down'), named('up').length], [named('up'), 2]);
    assert.equal(fixture.repo.git('worktree', 'list').split('\n').length, 1);
  });
});
