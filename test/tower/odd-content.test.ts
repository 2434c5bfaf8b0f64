import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import {
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { Folder } from '../support/repository';
import { TowerFixture } from '../support/tower';

const SEED = Number(process.env.TOWER_ODD_SEED ?? 1);
const RUNS = Number(process.env.TOWER_ODD_RUNS ?? 12);

const TRACKED = {
  '.gitattributes': '*.nb filter=strip\n*.auto text=auto\n*.id ident\n',
  '.gitignore': 'out/\n',
  plain: 'plain\n',
  'src/kept.nb': 'cell\n',
  'src/kept.auto': 'line\n',
};
const NAMES = [
  ...Object.keys(TRACKED)
    .slice(2)
    .map((path) => path.split('/').at(-1)),
  ...[
    'with space ',
    '-n',
    ':(top)x',
    '*',
    '[a]',
    'line\nbreak',
    'tab\t',
    'q"uote',
    'back\\slash',
    'HEAD',
    '日本語',
  ],
  ...[
    'caf\u00e9',
    'cafe\u0301',
    'Plain',
    '.hidden',
    'x'.repeat(200),
    'new.nb',
    'new.auto',
    'new.id',
    '.gitkeep',
  ],
];
const FOLDERS = ['', 'src/', 'plain/', 'a b/c/', 'src/日本語/'];
const CONTENTS = ['', 'crlf\r\nlf\n', 'cell\noutput\n', '$Id: mine $', '\ufeffmark', '<<<<<<< x\n'].map(
  (text) => Buffer.from(text),
);

const entry = fc.record({
  folder: fc.constantFrom(...FOLDERS),
  name: fc.constantFrom(...NAMES),
  content: fc.oneof(fc.constantFrom(...CONTENTS), fc.uint8Array({ maxLength: 300 })),
  kind: fc.constantFrom('file', 'file', 'file', 'executable', 'link', 'dangling link'),
  git: fc.constantFrom(
    '',
    '',
    'add',
    'add --intent-to-add',
    'update-index --assume-unchanged',
    'update-index --skip-worktree',
  ),
});

/** What no ref can hold. Each makes itself in a worktree, and gives its path. */
const UNSAVABLE = {
  repository: (tree) => (tree.git('init', 'out/deep/clone'), 'out/deep/clone'),
  worktree: (tree) => (tree.git('worktree', 'add', '--detach', 'try'), 'try'),
  pipe: (tree) => (execFileSync('mkfifo', [join(tree.path, 'pipe')]), 'pipe'),
  'reserved name': (tree) => (tree.write({ 'odd/.GIT': 'x' }), 'odd/.GIT'),
};

describe('odd content', () => {
  it('is back after a forced teardown and an undo, or was kept and named', async function () {
    this.timeout(RUNS * 20_000);
    const fixture = await TowerFixture.create(TRACKED);
    fixture.repo.git('config', 'filter.strip.clean', 'sed /output/d');
    const ends = new Set();
    const unsavable = fc.option(fc.constantFrom(...Object.keys(UNSAVABLE)), { freq: 2 });

    const property = fc.asyncProperty(
      fc.array(entry, { minLength: 4, maxLength: 25, size: 'max' }),
      unsavable,
      async (entries, obstacle) => {
        const { id, tree } = await fixture.start(['**']);
        const paths = entries.map((each) => place(tree, each));
        showMissingFiles(tree);
        const expected = describeAll(tree, paths);
        const unsaved = obstacle && UNSAVABLE[obstacle](tree);
        await fixture.abandon(id);

        const tearDown = async () =>
          (await fixture.must('teardown', { force: true, missionIds: [id] })).decisions[0];
        let decision = await tearDown();
        ends.add(decision.action);
        if (unsaved) {
          assert.deepEqual(
            [decision.action, decision.reason.includes(unsaved), tree.has(unsaved)],
            ['kept', true, true],
            decision.reason,
          );
          assert.deepEqual(describeAll(tree, paths), expected);
          rmSync(join(tree.path, unsaved), { recursive: true });
          decision = await tearDown();
        }
        assert.deepEqual([decision.action, decision.leftovers], ['removed', undefined], decision.reason);

        const { mission } = await fixture.must('undo', { missionId: id });
        assert.deepEqual(describeAll(new Folder(mission.worktree.path), paths), expected);
        await fixture.abandon(mission.id);
      },
    );
    await fc.assert(property, { seed: SEED, numRuns: RUNS, endOnFailure: true });
    assert.deepEqual([...ends].toSorted(), ['kept', 'removed']);
  });
});

// Only Linux lets a name be any bytes.
(process.platform === 'linux' ? describe : describe.skip)('names that are not UTF-8', () => {
  const inLatin1 = (tree: Folder, name: string) =>
    Buffer.concat([Buffer.from(`${tree.path}/`), Buffer.from(name, 'latin1')]);

  async function started() {
    const fixture = await TowerFixture.create(TRACKED);
    writeFileSync(inLatin1(fixture.repo, 'café'), 'tracked');
    fixture.repo.commit({});
    const job = await fixture.start(['**']);
    mkdirSync(inLatin1(job.tree, 'été'));
    for (const name of ['café', 'cafè', 'été/a']) writeFileSync(inLatin1(job.tree, name), name);
    return { fixture, ...job };
  }

  it('are back after a forced teardown and an undo', async () => {
    const { fixture, id } = await started();
    await fixture.abandon(id);
    const [{ action, leftovers }] = (await fixture.must('teardown', { force: true })).decisions;
    assert.deepEqual([action, leftovers], ['removed', undefined]);
    const back = new Folder((await fixture.must('undo', { missionId: id })).mission.worktree.path);
    for (const name of ['café', 'cafè', 'été/a']) {
      assert.equal(readFileSync(inLatin1(back, name), 'utf8'), name);
    }
  });

  it('hide no repository in an ignored folder', async () => {
    const { fixture, id, tree } = await started();
    mkdirSync(inLatin1(tree, 'out/été/.git'), { recursive: true });
    await fixture.abandon(id);
    assert.match(
      (await fixture.must('teardown', { force: true })).decisions[0].reason,
      /repository of its own/,
    );
  });

  it('are reported as kept by a discard', async () => {
    const { fixture, id } = await started();
    const { discarded, kept, uncommitted } = await fixture.must('discard', { missionId: id, paths: ['.'] });
    assert.deepEqual([discarded, kept, kept.length > 0], [[], uncommitted, true]);
  });
});

function place(tree: Folder, { folder, name, content, kind, git }) {
  const path = folder + name;
  const file = join(tree.path, path);
  // A file may stand where a folder is wanted, and the other way round.
  const top = join(tree.path, folder.split('/')[0]);
  if (!lstatSync(top, { throwIfNoEntry: false })?.isDirectory()) rmSync(top, { force: true });
  if (!lstatSync(dirname(file), { throwIfNoEntry: false })?.isDirectory()) {
    rmSync(dirname(file), { force: true });
  }
  mkdirSync(dirname(file), { recursive: true });
  rmSync(file, { recursive: true, force: true });
  if (kind.endsWith('link')) symlinkSync(kind === 'link' ? '..' : 'nowhere', file);
  else writeFileSync(file, content, { mode: kind === 'executable' ? 0o755 : 0o644 });
  if (git.startsWith('update-index')) tree.git('--literal-pathspecs', 'add', '--sparse', '--', path);
  if (git) {
    tree.git(
      '--literal-pathspecs',
      ...git.split(' '),
      ...(git.startsWith('add') ? ['--sparse'] : []),
      '--',
      path,
    );
  }
  if (git.startsWith('update-index') && !kind.endsWith('link')) writeFileSync(file, 'hidden edit');
  return path;
}

/** To git, a missing file with this flag is outside a sparse checkout and not deleted, so an undo would bring it back. */
function showMissingFiles(tree: Folder) {
  for (const record of tree.git('ls-files', '-t', '-z').split('\0')) {
    const path = record.slice(2);
    if (record.startsWith('S ') && !/^(file|executable|link)/.test(describeOne(join(tree.path, path)))) {
      tree.git('update-index', '--no-skip-worktree', '--', path);
    }
  }
}

function describeAll(tree: Folder, paths: string[]) {
  return [...Object.keys(TRACKED), ...paths].map((path) => [path, describeOne(join(tree.path, path))]);
}

function describeOne(file: string) {
  try {
    const stats = lstatSync(file);
    if (stats.isSymbolicLink()) return `link to ${readlinkSync(file)}`;
    return stats.isDirectory()
      ? 'folder'
      : `${stats.mode & 0o100 ? 'executable' : 'file'} ${readFileSync(file, 'hex')}`;
  } catch (error) {
    return error.code;
  }
}
