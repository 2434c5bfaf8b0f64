import assert from 'node:assert/strict';
import { cpSync, renameSync, rmSync } from 'node:fs';
import { getPriority } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { wantedSpares } from '../../src/tower/spares/choice';
import { readSpare, readSpares } from '../../src/tower/store/spare-records';
import { serve, stopAll } from '../support/cli';
import { Folder } from '../support/repository';
import { eventually, scratchFolder } from '../support/scratch';
import { codesOf, TowerFixture } from '../support/tower';

const INSTALL_HOOK = 'echo "exec $PWD/deps/hook" > "$TOWER_CHECKOUT/.git/hooks/pre-commit"';

/** An install that records its own path, as real ones do. It waits while `gate` exists and fails while `broken` does. */
async function withSpares(config = {}, files = {}) {
  const outside = new Folder(scratchFolder());
  outside.write({ installs: '', teardowns: '' });
  const install = [
    `cd '${outside.path}' && echo $$ > pid && echo $TOWER_MISSION >> installs`,
    'while [ -e gate ]; do sleep 0.02; done; [ ! -e broken ]',
  ].join('; ');
  const settings = {
    'worktrees.spares': 1,
    'worktrees.setup': [
      install,
      'mkdir -p deps && echo "$(pwd -P) $TOWER_PORT $(cat package.json)" > deps/made',
    ],
    'worktrees.teardown': [`echo $TOWER_MISSION >> '${outside.path}/teardowns'`],
    ...config,
  };
  const fixture = await TowerFixture.create(
    { '.gitignore': 'deps\n.env\n', 'package.json': 'v1', 'a.txt': 'a', ...files },
    settings,
  );
  const lines = (name) => outside.read(name).split('\n').filter(Boolean);
  const spareOf = (id, stage = 'ready', head = fixture.repo.head()) =>
    eventually(`a ${stage} spare for ${id}`, async () => {
      const spare = await readSpare(fixture.tower.repository, id);
      return spare?.stage === stage && spare.head === head && new Folder(spare.path);
    }) as Promise<Folder>;
  const hosting = async (work) => {
    const host = await fixture.tower.host({ runtimes: {}, mcpUrl: '' });
    try {
      return await work();
    } finally {
      await host.stop();
    }
  };
  return {
    fixture,
    outside,
    settings,
    id: await fixture.plan(['src']),
    installs: () => lines('installs'),
    teardowns: () => lines('teardowns'),
    spareOf,
    hosting,
    /** Has a host prepare the spare of M1, and stops that host. */
    prepare: (stage?): Promise<Folder> => hosting(() => spareOf('M1', stage)),
    change: (more) => fixture.configure({ ...settings, ...more }),
    open: (name) => rmSync(join(outside.path, name)),
  };
}

describe('spare worktrees', () => {
  afterEach(stopAll);

  it('are installed where the next missions will be, shown by doctor, and replaced once taken', async () => {
    const { fixture, id, installs, spareOf, hosting } = await withSpares({ 'worktrees.spares': 2 });
    await hosting(async () => {
      const [first, second] = [await spareOf('M1'), await spareOf('M2')];
      const { spares, problems } = await fixture.must('doctor');
      assert.deepEqual(
        [problems, spares.map(({ missionId, stage, path, bytes }) => [missionId, stage, path, bytes > 0])],
        [
          [],
          [
            ['M1', 'ready', first.path, true],
            ['M2', 'ready', second.path, true],
          ],
        ],
      );
      assert.equal(fixture.repo.git('branch', '--format=%(refname:short)'), 'main');

      const { tree, branch } = await fixture.spawn(id);
      const { port, setup } = (await fixture.mission(id)).worktree;
      assert.deepEqual(
        [tree.path, tree.git('branch', '--show-current'), setup],
        [first.path, branch, 'done'],
      );
      assert.equal(tree.read('deps/made'), `${tree.path} ${port} v1\n`);
      await spareOf('M3');
      await fixture.spawn(id, { takeover: true });
      assert.deepEqual(installs(), ['M1', 'M2', 'M3']);
    });
  });

  it("move to the base's tip at the spawn without another set-up, and their work lands", async () => {
    const { fixture, id, installs, prepare } = await withSpares();
    const spare = await prepare();
    const tip = fixture.repo.commit({ 'a.txt': 'newer' });
    const job = await fixture.spawn(id);
    assert.deepEqual([job.tree.path, job.tree.head(), job.tree.read('a.txt')], [spare.path, tip, 'newer']);
    job.tree.commit({ 'src/work.txt': 'work' });
    await fixture.complete(job);
    await fixture.must('merge', { id });
    assert.deepEqual([fixture.repo.read('src/work.txt'), installs()], ['work', ['M1']]);
  });

  it('are set up again when an input changes: by the host, or else at the spawn', async () => {
    const { fixture, id, installs, prepare } = await withSpares();
    await prepare();
    fixture.repo.commit({ 'package.json': 'v2' });
    assert.match((await prepare()).read('deps/made'), /v2/);
    fixture.repo.commit({ 'package.json': 'v3' });
    assert.match((await fixture.spawn(id)).tree.read('deps/made'), /v3/);
    assert.equal(installs().length, 3);
  });

  const outdatings = {
    'the commands change': ({ change }) => change({ 'worktrees.setup': ['true'] }),
    'a copied file changes': ({ fixture }) => fixture.repo.write({ '.env': 'KEY=newer' }),
    'the base changes what git ignores': ({ fixture }) =>
      fixture.repo.commit({ '.gitignore': '.env\ndeps\n*.log\n' }),
    'the worktrees go elsewhere': ({ change }) => change({ 'worktrees.root': scratchFolder() }),
  };
  for (const [when, outdate] of Object.entries(outdatings)) {
    it(`are torn down and not used when ${when}`, async () => {
      const scene = await withSpares({ 'worktrees.copy': ['.env'] });
      const { fixture, id, prepare, teardowns } = scene;
      fixture.repo.write({ '.env': 'KEY=old' });
      const spare = await prepare();
      spare.write({ 'deps/old': '' });
      outdate(scene);
      const { tree } = await fixture.spawn(id);
      assert.deepEqual(
        [tree.read('.env'), spare.has('deps/old'), teardowns(), (await fixture.must('doctor')).problems],
        [fixture.repo.read('.env'), false, ['M1'], []],
      );
    });
  }

  const touches = {
    'an edit': (spare) => spare.write({ 'a.txt': 'mine' }),
    'a new file': (spare) => spare.write({ 'mine.txt': 'mine' }),
    'a commit': (spare) => spare.commit({ 'a.txt': 'mine' }),
    'an edit to a copy': (spare) => spare.write({ '.env': 'KEY=mine' }),
    'a damaged record': (_, fixture) => fixture.stateDir.write({ 'spares/M1.json': '{' }),
  };
  for (const [what, touch] of Object.entries(touches)) {
    it(`are neither used nor deleted after ${what}`, async () => {
      const { fixture, id, prepare } = await withSpares({ 'worktrees.copy': ['.env'] });
      fixture.repo.write({ '.env': 'KEY=1' });
      const spare = await prepare();
      touch(spare, fixture);
      const before = [spare.snapshot(), spare.head()];
      const { tree } = await fixture.spawn(id);
      assert.deepEqual([tree.path, tree.git('status', '--porcelain')], [`${spare.path}-2`, '']);
      await fixture.must('teardown', { force: true });
      const { problems } = await fixture.must('doctor', { fix: true });
      assert.deepEqual([spare.snapshot(), spare.head()], before);
      assert.deepEqual(
        problems.map(({ code }) => code),
        ['leftover-files'],
      );
      assert.match(problems[0].detail, /was a spare worktree/);
    });
  }

  it('do not keep a mission from starting after a power cut has emptied their index', async () => {
    const { fixture, id, prepare } = await withSpares();
    const spare = await prepare();
    fixture.repo.write({ '.git/worktrees/M1/index': '' });
    assert.deepEqual([(await fixture.spawn(id)).tree.has('deps/made'), spare.has('a.txt')], [true, true]);
  });

  it('keep the commits of one that someone has moved away', async () => {
    const { fixture, id, prepare } = await withSpares();
    const spare = await prepare();
    const commit = spare.commit({ 'a.txt': 'mine' });
    renameSync(spare.path, join(scratchFolder(), 'away'));
    await fixture.spawn(id);
    assert.ok(fixture.repo.git('rev-list', '--all').includes(commit));
  });

  it('are set up again for the scope of a sparse checkout, and when a script that the set-up names changes', async () => {
    const { fixture, id, prepare } = await withSpares(
      { 'worktrees.setup': ['sh ./setup.sh'] },
      { 'setup.sh': '', 'src/a': '', 'lib/b': '' },
    );
    fixture.repo.git('sparse-checkout', 'set', '--cone', 'lib');
    await prepare();
    fixture.repo.commit({
      'setup.sh': 'for folder in lib src; do [ ! -e $folder ] || touch $folder/deps; done',
    });
    const spare = await prepare();
    assert.deepEqual([spare.has('lib/deps'), spare.has('src')], [true, false]);
    assert.ok((await fixture.spawn(id)).tree.has('src/deps'));
  });

  it('are not used once their teardown commands have begun, and go with what the set-up cloned', async () => {
    const marks = new Folder(scratchFolder());
    const { fixture, id, prepare, change, hosting } = await withSpares({
      'worktrees.setup': ['git clone -q "$TOWER_CHECKOUT" deps/lib && touch deps/made'],
      'worktrees.teardown': [`rm -f deps/made; if mkdir '${marks.path}/begun'; then sleep 600; fi`],
    });
    const spare = await prepare();
    change({ 'worktrees.spares': 0 });
    await hosting(() => eventually('the teardown', () => marks.has('begun')));
    const { tree } = await fixture.spawn(id);
    assert.deepEqual([tree.path, tree.has('deps/made')], [spare.path, true]);
  });

  it('run at low priority, and a spawn waits for the install instead of starting another', async () => {
    const { fixture, id, outside, installs, hosting, open } = await withSpares();
    outside.write({ gate: '' });
    await hosting(async () => {
      await eventually('the install', () => installs().length > 0);
      assert.equal(getPriority(Number(outside.read('pid'))), Math.max(10, getPriority()));
      const onProgress = (text) => /still being set up/.test(text) && open('gate');
      assert.ok((await fixture.call('spawn', { id, runtime: 'manual' }, undefined, { onProgress })).ok);
    });
    assert.equal(installs().filter((each) => each === id).length, 1);
  });

  it('do not repeat a failed set-up until the spawn, which reports it', async () => {
    const { fixture, id, outside, installs, prepare, open } = await withSpares();
    outside.write({ broken: '' });
    await prepare('failed');
    fixture.repo.commit({ 'a.txt': 'newer' });
    await prepare('failed');
    const { notes } = await fixture.must('doctor');
    assert.deepEqual([installs(), notes.map(({ code }) => code)], [['M1'], ['spare-failed']]);
    assert.deepEqual(codesOf(await fixture.call('spawn', { id, runtime: 'manual' })), ['setup-failed']);
    open('broken');
    assert.ok((await fixture.spawn(id)).tree.has('deps/made'));
  });

  it('put back a lockfile that the set-up rewrote, and say so at the spawn', async () => {
    const { fixture, id, prepare } = await withSpares({
      'worktrees.setup': ['echo more >> package.json; touch stray'],
    });
    const spare = await prepare();
    const { warnings, worktree } = await fixture.must('spawn', { id, runtime: 'manual' });
    assert.deepEqual([worktree.path, spare.read('package.json')], [spare.path, 'v1']);
    assert.match(warnings.join('\n'), /wrote package\.json\. That was undone[^]*changed stray/);
  });

  it('survive a host that is killed during the install', async () => {
    const { fixture, id, outside, installs, prepare, open, change, settings } = await withSpares();
    change({
      'worktrees.setup': [`echo more >> package.json; ${INSTALL_HOOK}`, ...settings['worktrees.setup']],
    });
    fixture.hook('pre-commit', 'echo mine');
    outside.write({ gate: '' });
    const host = await serve(fixture.repo.path);
    await eventually('the install', () => installs().length > 0);
    await host.kill();
    open('gate');
    const spare = await prepare();
    assert.deepEqual([(await fixture.spawn(id)).tree.path, installs()], [spare.path, ['M1', 'M1']]);
    assert.match(fixture.repo.read('.git/hooks/pre-commit'), /mine/);
    assert.deepEqual((await fixture.must('doctor')).problems, []);
  });

  it('go when their mission is abandoned or the setting is lowered, with or without a host', async () => {
    const { fixture, id, spareOf, hosting, change, teardowns } = await withSpares();
    const [first, second] = await hosting(async () => {
      const made = await spareOf('M1');
      await fixture.abandon(id);
      return [made, await spareOf('M2')];
    });
    assert.equal((await fixture.must('teardown')).spares, undefined);
    change({ 'worktrees.spares': 0 });
    assert.deepEqual((await fixture.must('teardown')).spares, [second.path]);
    assert.deepEqual([first.has('.'), second.has('.'), teardowns()], [false, false, ['M1', 'M2']]);
    assert.equal(fixture.repo.git('worktree', 'list').split('\n').length, 1);
  });

  it('are left to the original by a copy of the repository', async () => {
    const { fixture, id, prepare, teardowns } = await withSpares();
    const spare = await prepare();
    const copy = new Folder(join(scratchFolder(), 'copy'));
    cpSync(fixture.repo.path, copy.path, { recursive: true });
    assert.notEqual((await (await TowerFixture.on(copy)).spawn(id)).tree.path, spare.path);
    assert.deepEqual([(await fixture.spawn(id)).tree.path, teardowns()], [spare.path, []]);
  });

  it('are not made while a committed command waits for trust', async () => {
    const { fixture, hosting, spareOf } = await withSpares();
    fixture.repo.commit({ '.tower/config.json': '{ "checks.commands": ["make test"] }' });
    await hosting(async () => {
      await fixture.must('status');
      await fixture.must('doctor');
      assert.deepEqual(await readSpares(fixture.tower.repository), []);
      await fixture.must('trust', { digest: (await fixture.must('trust')).digest });
      await spareOf('M1');
    });
  });

  it('go to the missions that can start first, and a choice stays as it is', async () => {
    const fixture = await TowerFixture.create();
    await fixture.start(['a']);
    await fixture.plan(['b'], { deps: ['M1'] });
    await fixture.plan(['c']);
    await fixture.abandon(await fixture.plan(['d']));
    const ledger = await fixture.project.store.read();
    assert.deepEqual(wantedSpares(ledger, [], 4), ['M3', 'M2', 'M5', 'M6']);
    assert.deepEqual(wantedSpares(ledger, ['M1', 'M2', 'M4', 'M9'], 1), ['M2']);
    const ids = fc.subarray(['M1', 'M2', 'M3', 'M4', 'M5', 'M6', 'M7']);
    const settles = fc.property(ids, fc.nat(5), (existing, most) => {
      const wanted = wantedSpares(ledger, existing, most);
      assert.equal(wanted.length, most);
      assert.ok(!wanted.includes('M1') && !wanted.includes('M4'));
      assert.deepEqual(wantedSpares(ledger, wanted, most), wanted);
    });
    fc.assert(settles, { seed: 20 });
  });
});

describe('worktrees that are made at once', () => {
  it("do not wait for each other in a plan, and share neither a branch nor the user's hooks", async () => {
    const outside = new Folder(scratchFolder());
    const meet = (place) =>
      `touch "${outside.path}/${place}-$(basename "$PWD")"; until [ -e '${outside.path}/${place}-M1' ] && [ -e '${outside.path}/${place}-M2' ]; do sleep 0.02; done`;
    const fixture = await TowerFixture.create(undefined, {
      'spawn.runtime': 'manual',
      'branch.template': 'work/{slug}',
      'worktrees.setup': [INSTALL_HOOK, meet('set-up')],
    });
    // The second set-up starts only when the first has replaced the hook.
    const afterFirst = `case $PWD in */M2) until [ -e '${outside.path}/set-up-M1' ]; do sleep 0.02; done; esac`;
    fixture.hook('post-checkout', `${meet('checkout')}\n${afterFirst}`);
    fixture.hook('pre-commit', 'echo mine');
    const ids = [await fixture.plan(['a']), await fixture.plan(['b'])];
    const host = await fixture.tower.host({ runtimes: {}, mcpUrl: '' });
    await fixture.call('run').finally(() => host.stop());
    for (const id of ids) assert.equal((await fixture.mission(id)).worktree.setup, 'done');
    assert.equal(fixture.repo.git('branch', '--list', 'work/*').split('\n').length, 2);
    assert.match(fixture.repo.read('.git/hooks/pre-commit'), /mine/);
  });
});
