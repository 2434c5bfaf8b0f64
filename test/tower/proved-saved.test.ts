import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { interceptGit } from '../support/git-shim';
import { callAsOrdinaryUser } from '../support/ordinary-user';
import { createRepository, Folder } from '../support/repository';
import { TowerFixture } from '../support/tower';
import { actions, FILES, isInARef, problems } from './worktree-cases';

async function started(prepare: (tree: Folder, fixture: TowerFixture) => unknown, config?: object) {
  const fixture = await TowerFixture.create(FILES, config);
  const job = await fixture.start(['**']);
  await prepare(job.tree, fixture);
  return { fixture, ...job };
}

async function abandoned(...args: Parameters<typeof started>) {
  const job = await started(...args);
  await job.fixture.abandon(job.id);
  return job;
}

const failing = (tree: Folder, ...args: string[]) => assert.throws(() => tree.git(...args));

describe('a forced teardown', () => {
  for (const [what, prepare, named] of [
    [
      'a worktree in an ignored folder',
      (tree) => tree.git('worktree', 'add', '--detach', 'node_modules/a/try'),
      'node_modules/a/try',
    ],
    [
      'a bare repository in an ignored folder',
      (tree) => tree.git('init', '--bare', 'node_modules/a/b.git'),
      'node_modules/a/b.git',
    ],
    ['a bare repository that is untracked', (tree) => tree.git('init', '--bare', 'src/b.git'), 'src/b.git'],
    ["Jujutsu's store, which ignores itself", (tree) => tree.write({ '.jj/.gitignore': '/*' }), '.jj'],
    ['a repository in a tracked folder', (tree) => tree.git('init', 'src'), 'src'],
    ['a name that git refuses', (tree) => tree.write({ 'src/.git': 'no link' }), 'src/.git'],
    ['a pipe', (tree) => execFileSync('mkfifo', [join(tree.path, 'src/pipe')]), 'src/pipe'],
  ]) {
    it(`keeps and names ${what}`, async () => {
      const { fixture, tree } = await abandoned(prepare, {
        'worktrees.teardown': ['rm -rf src node_modules'],
      });
      const [{ action, reason }] = (await fixture.must('teardown', { force: true })).decisions;
      assert.deepEqual([action, reason.includes(named), tree.has(named)], ['kept', true, true], reason);
    });
  }

  it('lets repositories go that are committed as test data', async () => {
    const { fixture } = await abandoned((tree) =>
      tree.commit({ 'a/.hg/requires': '', 'b.git/HEAD': '', 'b.git/objects/x': '', 'b.git/refs/x': '' }),
    );
    assert.deepEqual(actions(await fixture.must('teardown')), ['removed']);
  });

  it('lets an ignored pipe and an empty .git file in a cache go', async () => {
    const { fixture } = await abandoned((tree) => {
      tree.write({ 'node_modules/cache/.git': '' });
      execFileSync('mkfifo', [join(tree.path, '.env')]);
    });
    assert.deepEqual(actions(await fixture.must('teardown')), ['removed']);
  });

  for (const locked of ['src/a.txt', 'src/deep']) {
    it(`keeps and names ${locked} if it cannot read it`, async () => {
      const { fixture, tree } = await abandoned((files) =>
        files.write({ 'src/a.txt': 'edited', 'src/deep/file': 'new' }),
      );
      chmodSync(join(tree.path, locked), 0);
      const [{ action, reason }] = callAsOrdinaryUser(fixture, 'teardown', { force: true }).decisions;
      chmodSync(join(tree.path, locked), 0o700);
      assert.deepEqual([action, reason], ['kept', `Git cannot read or store ${locked}.`]);
    });
  }

  for (const [what, prepare] of [
    [
      'a commit that only the reflog knows',
      (tree) => {
        tree.commit({ 'src/a.txt': 'PRECIOUS' });
        tree.git('reset', '--hard', 'HEAD~');
      },
    ],
    [
      "a worktree's own ref",
      (tree) => {
        tree.write({ 'src/a.txt': 'PRECIOUS' });
        tree.git('update-ref', 'refs/worktree/mine', tree.git('stash', 'create'));
        tree.git('restore', '.');
      },
    ],
    [
      'the autostash of an unfinished rebase',
      (tree) => {
        tree.commit({ 'b.txt': 'b' });
        tree.write({ 'src/a.txt': 'PRECIOUS' });
        failing(tree, 'rebase', '--autostash', '--exec', 'false', 'main');
      },
    ],
    [
      'what was staged beside a conflict',
      (tree, { repo }) => {
        tree.commit({ 'src/a.txt': 'ours' });
        repo.commit({ 'src/a.txt': 'theirs' });
        failing(tree, 'merge', 'main');
        tree.write({ 'b.txt': 'PRECIOUS' });
        tree.git('add', 'b.txt');
        tree.write({ 'b.txt': 'later' });
      },
    ],
    [
      'a patch that git am has not applied',
      (tree) => {
        const patch = '--- a/gone\n+++ b/gone\n@@ -1 +1 @@\n-x\n+PRECIOUS\n';
        tree.write({ mail: `From: A <a@example.invalid>\nSubject: Fix\n\n---\n${patch}` });
        failing(tree, 'am', 'mail');
        rmSync(join(tree.path, 'mail'));
      },
    ],
    [
      'the message of an unfinished merge',
      (tree) => new Folder(tree.git('rev-parse', '--git-dir')).write({ MERGE_MSG: 'PRECIOUS' }),
    ],
    [
      'what a filter strips from a file that looks clean',
      (tree) => {
        tree.git('config', 'filter.strip.clean', 'sed /PRECIOUS/d');
        tree.commit({ '.gitattributes': '*.nb filter=strip', 'a.nb': 'cell\nPRECIOUS output\n' });
      },
    ],
    [
      'the commits of a branch that was deleted',
      (tree) => {
        tree.commit({ 'src/a.txt': 'PRECIOUS' });
        tree.commit({ 'src/a.txt': 'later' });
        tree.git('update-ref', '-d', tree.git('symbolic-ref', 'HEAD'));
      },
    ],
  ]) {
    it(`saves ${what}`, async () => {
      const { fixture } = await abandoned(prepare);
      assert.deepEqual(actions(await fixture.must('teardown', { force: true })), ['removed']);
      assert.ok(isInARef(fixture.repo, 'PRECIOUS'));
    });
  }

  for (const file of ['src/a.txt', '.env']) {
    it(`stays if ${file} is written after the snapshot`, async () => {
      const fixture = await TowerFixture.create(FILES, { 'worktrees.copy': ['.env'] });
      fixture.repo.write({ '.env': 'KEY=1' });
      const { id, tree } = await fixture.start(['**']);
      await fixture.abandon(id);
      const script = `echo late > '${tree.path}/${file}'; git "$@"`;
      const [{ action, reason }] = (
        await interceptGit('update-ref', script, () => fixture.must('teardown', { force: true }))
      ).decisions;
      assert.deepEqual(
        [action, reason, tree.read(file)],
        ['kept', `It is still in use: ${file} changed meanwhile.`, 'late\n'],
      );
      assert.deepEqual(await problems(fixture), []);
    });
  }

  it('keeps what an editor saves to the old path, until a person deletes it', async () => {
    const { fixture, tree } = await abandoned(() => undefined);
    const script = `mkdir -p '${tree.path}' && echo late > '${tree.path}/late'; git "$@"`;
    const [{ action, leftovers }] = (await interceptGit('--delete', script, () => fixture.must('teardown')))
      .decisions;
    assert.deepEqual([action, leftovers], ['removed', [`${tree.path}.kept`]]);
    assert.deepEqual(await problems(fixture, { fix: true }), ['leftover-files']);
    assert.equal(new Folder(leftovers[0]).read('late'), 'late\n');
    rmSync(leftovers[0], { recursive: true });
    assert.deepEqual(await problems(fixture), []);
  });

  it('opens read-only folders, and leaves an ignored one that it cannot look into', async () => {
    const { fixture, id, tree } = await abandoned((files) => {
      files.write({ 'node_modules/mod/file': 'x', 'node_modules/data/file': 'x' });
      for (const [name, mode] of [
        ['src', 0o555],
        ['node_modules/mod', 0o555],
        ['node_modules/data', 0],
      ]) {
        chmodSync(join(files.path, name), mode);
      }
    });
    const [{ action, leftovers }] = callAsOrdinaryUser(fixture, 'teardown').decisions;
    chmodSync(join(leftovers[0], 'node_modules/data'), 0o700);
    assert.deepEqual(
      [action, readdirSync(dirname(tree.path), { recursive: true }).toSorted()],
      [
        'removed',
        ['M1.kept', 'M1.kept/node_modules', 'M1.kept/node_modules/data', 'M1.kept/node_modules/data/file'],
      ],
    );
    await fixture.must('undo', { missionId: id });
  });
});

describe('a discard', () => {
  const discardAll = { missionId: 'M1', paths: ['.'] };

  it('keeps an edited file that it cannot read, and drops the others', async () => {
    const { fixture, tree } = await started((files) =>
      files.write({ 'src/a.txt': 'edited', 'new.txt': 'new' }),
    );
    chmodSync(join(tree.path, 'src/a.txt'), 0o200);
    const { discarded, kept } = callAsOrdinaryUser(fixture, 'discard', discardAll);
    chmodSync(join(tree.path, 'src/a.txt'), 0o600);
    assert.deepEqual([discarded, kept, tree.read('src/a.txt')], [['new.txt'], ['src/a.txt'], 'edited']);
  });

  it('keeps a file that is saved after the snapshot', async () => {
    const { fixture, tree } = await started((files) => files.write({ 'src/a.txt': 'edited' }));
    const script = `echo late > '${tree.path}/src/a.txt'; git "$@"`;
    const { kept } = await interceptGit('update-ref', script, () => fixture.must('discard', discardAll));
    assert.deepEqual([kept, tree.read('src/a.txt')], [['src/a.txt'], 'late\n']);
  });

  it('does not restore a file over a folder that holds a repository', async () => {
    const { fixture, tree } = await started((files) => {
      rmSync(join(files.path, 'src/a.txt'));
      files.git('init', 'src/a.txt/node_modules/lib');
    });
    assert.deepEqual((await fixture.must('discard', discardAll)).kept, ['src/a.txt']);
    assert.ok(tree.has('src/a.txt/node_modules/lib/.git'));
  });

  it('does not overwrite a file that was untracked and then ignored', async () => {
    const { fixture, tree } = await started((files) => {
      files.git('rm', '--cached', 'src/a.txt');
      files.write({ '.gitignore': 'a.txt', 'src/a.txt': 'PRECIOUS' });
    });
    assert.deepEqual((await fixture.must('discard', discardAll)).kept, ['src/a.txt']);
    assert.deepEqual((await fixture.must('discard', discardAll)).discarded, ['src/a.txt']);
    assert.deepEqual([tree.read('src/a.txt'), isInARef(fixture.repo, 'PRECIOUS')], ['a\n', true]);
  });

  it('follows no link that has taken the place of a folder', async () => {
    const outside = createRepository({ 'a.txt': 'outside' });
    const { fixture, tree } = await started((files) => {
      rmSync(join(files.path, 'src'), { recursive: true });
      execFileSync('ln', ['-s', outside.path, join(files.path, 'src')]);
    });
    assert.deepEqual((await fixture.must('discard', discardAll)).uncommitted, []);
    assert.deepEqual([tree.read('src/a.txt'), outside.read('a.txt')], ['a\n', 'outside']);
  });
});

describe('a worktree whose removal was cut short', () => {
  for (const isWritten of [true, false]) {
    it(isWritten ? 'is kept if a file was written there since' : 'is deleted by the repair', async () => {
      const { fixture, tree } = await abandoned(() => undefined);
      const state = JSON.parse(fixture.stateDir.read('state.json'));
      state.missions[0].intent = { kind: 'remove', savedAt: Date.now() };
      fixture.stateDir.write({ 'state.json': JSON.stringify(state) });
      const found = await problems(fixture);
      if (isWritten) tree.write({ 'src/late': 'late' });
      renameSync(tree.path, `${tree.path}.removing`);
      assert.deepEqual(
        [found, await problems(fixture, { fix: true }), existsSync(`${tree.path}.kept/src/late`)],
        [['interrupted'], isWritten ? ['leftover-files'] : [], isWritten],
      );
    });
  }
});

describe('the undo of a merge', () => {
  it('brings back a file that conflicts with later work as it was left, and names it', async () => {
    const fixture = await TowerFixture.create({ text: 'old', binary: '\0old' });
    const { id, tree } = await fixture.completed({ 'src/b.txt': 'merged' });
    await fixture.must('land');
    tree.write({ text: 'mine', binary: '\0mine', clash: 'mine' });
    await fixture.must('teardown', { force: true });
    fixture.repo.commit({ text: 'later', binary: '\0later', 'clash/file': 'later' });
    const { mission } = await fixture.must('undo', { missionId: id });
    const back = new Folder(mission.worktree.path);
    assert.deepEqual(
      ['text', 'binary', 'clash'].map((name) => back.read(name)),
      ['mine', '\0mine', 'mine'],
    );
    assert.match(mission.notes.at(-1), /^binary, clash, text came back/);
  });

  it('brings back what a forced teardown found uncommitted, beside later work', async () => {
    const fixture = await TowerFixture.create({ 'src/a.txt': '1\n2\n3\n4\n5\n' });
    const { id, tree } = await fixture.completed({ 'src/b.txt': 'merged' });
    await fixture.must('land');
    tree.write({ 'src/a.txt': 'mine\n2\n3\n4\n5\n', 'src/new.txt': 'new' });
    await fixture.must('teardown', { force: true });
    fixture.repo.commit({ 'src/a.txt': '1\n2\n3\n4\nlater\n' });
    const back = new Folder((await fixture.must('undo', { missionId: id })).mission.worktree.path);
    assert.deepEqual(
      ['a', 'b', 'new'].map((name) => back.read(`src/${name}.txt`)),
      ['mine\n2\n3\n4\nlater\n', 'merged', 'new'],
    );
  });
});

describe('a worktree whose creation was cut short', () => {
  it('is set aside if someone has put a file in it', async () => {
    const fixture = await TowerFixture.create(FILES);
    await fixture.plan(['src']);
    const path = join(dirname(fixture.repo.path), 'M1');
    const state = JSON.parse(fixture.stateDir.read('state.json'));
    state.missions[0].intent = { kind: 'create', path, branch: 'tower/m1', start: fixture.repo.head() };
    fixture.stateDir.write({ 'state.json': JSON.stringify(state) });
    new Folder(path).write({ 'notes.txt': 'mine' });
    assert.deepEqual(await problems(fixture, { fix: true }), ['leftover-files']);
    assert.deepEqual([existsSync(path), new Folder(`${path}.kept`).read('notes.txt')], [false, 'mine']);
  });
});
