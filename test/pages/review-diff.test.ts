import './support/stand-in-vscode';
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { chmodSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { EDITOR } from '../../src/tower/model/callers';
import type { MissionDetail } from '../../src/tower/queries/overview';
import { listedFiles } from '../../src/views/missions/file-changes';
import { describeMission, nextSteps } from '../../src/views/pages/mission-page';
import { committedDifferences, uncommittedDifferences } from '../../src/views/review/differences';
import { detailsOf } from '../../src/views/review/file-details';
import { followLines } from '../../src/views/review/follow-lines';
import { placeComments } from '../../src/views/review/placed-comments';
import { asFinding } from '../../src/views/review/placement';
import { hasSeenAll } from '../../src/views/review/seen';
import { TowerFixture } from '../support/tower';

type Job = Awaited<ReturnType<TowerFixture['start']>>;

const numbered = (word: string) => Array.from({ length: 60 }, (_, at) => `${word} ${at + 1}\n`).join('');
const pointer = (id: string) => `version https://git-lfs.github.com/spec/v1\noid sha256:${id}\nsize 9\n`;

describe('a file whose name is not UTF-8', () => {
  it('shows its content', async () => {
    const { repo, tower } = await TowerFixture.create();
    const before = repo.head();
    const entry = `100644 ${repo.git('rev-parse', 'HEAD:README.md')}\tcaf\xe9.js\n`;
    execFileSync('git', ['update-index', '--index-info'], {
      cwd: repo.path,
      input: Buffer.from(entry, 'latin1'),
    });
    const after = repo.git('write-tree');
    const [{ path }] = await committedDifferences(tower.history, { before, after });
    assert.equal(String(await tower.history.content(after, path)), 'Hello\n');
  });
});

describe('every kind of change', () => {
  /** For each file: the entries of its diff, a line of its description, and what a list says of it. */
  const EXPECTED: Record<string, [entries: string, described: string, listed: string]> = {
    'plain.txt': ['text', '', '+1 −1'],
    'new name.txt': ['text', '', '+1 −1 renamed from old name.txt'],
    'moved.txt': ['text', '', 'renamed from unmoved.txt'],
    'logo.png': ['details', 'Binary file', 'binary'],
    'gone.bin': ['details', '', 'binary · deleted'],
    'mode.sh': ['details', 'Executable: yes', 'made executable'],
    'both.sh': ['text details', 'Executable: yes', '+1 −1 made executable'],
    link: ['details', 'Points to: plain.txt', 'symbolic link · added'],
    'was-file': ['text details', 'Symbolic link', 'type changed · symbolic link'],
    empty: ['details', 'Empty file', 'empty · added'],
    'endings.txt': ['details', 'Line endings: CRLF', '+1 −1'],
    'mark.txt': ['details', 'Encoding: UTF-8 BOM', '+1 −1'],
    'wide.txt': ['details', 'Encoding: UTF-16 LE', 'binary'],
    'latin.txt': ['text details', 'Encoding: not UTF-8', '+1 −1'],
    'indent.py': ['text details', 'end of lines: 4', '+1 −1'],
    'video.mp4': ['text details', 'Git LFS', '+1 −1'],
    'huge.txt': ['details', 'too large', '+1 −0'],
  };
  let fixture: TowerFixture;
  let job: Job;
  let dirty: MissionDetail;

  const entriesByPath = (differences) => {
    const entries = {};
    for (const { path, details } of differences) {
      entries[path] = [entries[path], details ? 'details' : 'text'].filter(Boolean).join(' ');
    }
    return entries;
  };
  const column = (index: number) =>
    Object.fromEntries(Object.entries(EXPECTED).map(([path, row]) => [path, row[index]]));

  before(async () => {
    const names = ['plain.txt', 'mode.sh', 'both.sh', 'was-file', 'endings.txt', 'mark.txt', 'wide.txt'];
    fixture = await TowerFixture.create({
      ...Object.fromEntries([...names, 'latin.txt', 'indent.py'].map((name) => [name, `${name}\n`])),
      'old name.txt': numbered('line'),
      'unmoved.txt': numbered('row'),
      'logo.png': 'PNG\0one',
      'gone.bin': '\0\0',
      'video.mp4': pointer('aa'),
    });
    job = await fixture.start(['**']);
    const at = (name: string) => join(job.tree.path, name);
    job.tree.git('mv', 'old name.txt', 'new name.txt');
    job.tree.git('mv', 'unmoved.txt', 'moved.txt');
    for (const name of ['gone.bin', 'was-file']) rmSync(at(name));
    for (const name of ['link', 'was-file']) symlinkSync('plain.txt', at(name));
    for (const name of ['mode.sh', 'both.sh']) chmodSync(at(name), 0o755);
    job.tree.write({
      'plain.txt': 'edited\n',
      'both.sh': 'edited\n',
      'new name.txt': numbered('line').replace('line 30', 'thirty'),
      'logo.png': 'PNG\0two',
      empty: '',
      'endings.txt': 'endings.txt\r\n',
      'mark.txt': '\ufeffmark.txt\n',
      'wide.txt': Buffer.from('\ufeffwide.txt\n', 'utf16le'),
      'latin.txt': Buffer.from('café\n', 'latin1'),
      'indent.py': '    indent.py\n',
      'video.mp4': pointer('bb'),
      'huge.txt': 'x'.repeat(11 * 1024 * 1024),
    });
    dirty = await fixture.tower.missionDetail(job.id);
  });

  it('has an entry while it is uncommitted, and a rename has one', async () => {
    const differences = await uncommittedDifferences(fixture.tower.history, dirty, dirty.range.after);
    assert.deepEqual(entriesByPath(differences), column(0));
    const listed = listedFiles(dirty);
    assert.deepEqual(listed.map(({ path }) => path).sort(), Object.keys(EXPECTED).sort());
    assert.deepEqual(listed.find(({ path }) => path === 'moved.txt').names, ['moved.txt', 'unmoved.txt']);
    const link = await detailsOf(fixture.tower.history, { path: 'link' }, join(job.tree.path, 'link'));
    assert.match(link, /Points to: plain\.txt/);
  });

  it('has an entry once it is committed, and is named in the list', async () => {
    const { history } = fixture.tower;
    const module = job.tree.commit({});
    job.tree.git('update-index', '--add', '--cacheinfo', `160000,${module},module`);
    job.tree.git('commit', '--message', 'Add a submodule');
    job.tree.git('update-index', '--skip-worktree', 'module');
    const detail = await fixture.tower.missionDetail(job.id);
    const differences = await committedDifferences(history, detail.range);
    assert.deepEqual(entriesByPath(differences), { ...column(0), module: 'details' });
    for (const [path, words] of Object.entries({ ...column(1), module: `Commit: ${module}` })) {
      if (words) {
        assert.ok((await detailsOf(history, { path, commit: detail.range.after })).includes(words), path);
      }
    }
    assert.deepEqual(
      Object.fromEntries(
        listedFiles(detail).map(({ path, lines, note }) => [path, `${lines} ${note}`.trim()]),
      ),
      { ...column(2), module: 'submodule · added' },
    );
  });

  it('gives the patch of a rename under either name, counts it once, and keeps both paths for the scope', async () => {
    for (const path of ['new name.txt', 'old name.txt']) {
      const { patch } = await fixture.must('diff', { missionId: job.id, paths: [path] });
      assert.deepEqual(patch.match(/^[-+]\w.*/gm), ['-line 30', '+thirty']);
    }
    await fixture.complete(job);
    const { changedFiles, fileCount } = await fixture.must('preflight', { missionId: job.id });
    assert.deepEqual([changedFiles.length, fileCount], [20, 18]);
  });
});

describe('a review over several commits', () => {
  let fixture: TowerFixture;
  let job: Job;
  let base: string, first: string, second: string;
  const edited = numbered('line').replace('line 30\n', 'thirty\nextra\n');
  const detail = () => fixture.tower.missionDetail(job.id);
  const draft = (text: string, place: object) => ({
    ...{ id: text, missionId: job.id, at: '', quote: '', path: 'a.txt', commit: first, text },
    ...place,
  });
  const drafts = () => [
    draft('kept', { line: 30, quote: 'thirty' }),
    draft('replaced', { line: 31, quote: 'extra' }),
    draft('on the left', { commit: base, left: true, line: 30, quote: 'line 30' }),
    draft('committed since', { commit: undefined, uncommitted: true, line: 9, quote: 'line 9' }),
    draft('file withdrawn', { path: 'scratch.txt', line: 1, quote: 'x' }),
    draft('picture', { path: 'logo.png', details: true }),
  ];

  before(async () => {
    fixture = await TowerFixture.create({ 'a.txt': numbered('line') });
    base = fixture.repo.head();
    job = await fixture.start(['**']);
    first = job.tree.commit({ 'a.txt': edited, 'scratch.txt': 'x\n', 'logo.png': '\0' });
    job.tree.git('mv', 'a.txt', 'b.txt');
    job.tree.git('rm', 'scratch.txt');
    second = job.tree.commit({ 'b.txt': `top\n${edited.replace('extra', 'other')}` });
  });

  it('keeps every draft in the newest diff, and in an older one that is open', async () => {
    const placesIn = async (open = []) =>
      (await placeComments(fixture.tower.history, await detail(), drafts(), open)).map(({ place, label }) => [
        `${place.path}${place.details ? ' details' : `:${place.line ?? 1}`}`,
        place.commit,
        label.split(' · ')[1],
      ]);
    assert.deepEqual(await placesIn(), [
      ['b.txt:31', second, undefined],
      ['b.txt:32', second, 'Its line is gone, and read: extra'],
      ['a.txt:30', base, undefined],
      ['b.txt:10', second, undefined],
      ['b.txt:1', second, 'Written on scratch.txt:1, which is no longer among the changes'],
      ['logo.png details', second, undefined],
    ]);
    assert.deepEqual((await placesIn([{ commit: first }]))[1], ['a.txt:30', first, undefined]);
  });

  it('sends the lines of the reviewed commit, and says where a comment is about another version', async () => {
    const work = { ...(await detail()), uncommitted: ['b.txt'] };
    const dirty = draft('dirty', {
      path: 'b.txt',
      commit: undefined,
      uncommitted: true,
      line: 2,
      quote: 'top',
    });
    const all = [...drafts().slice(0, 3), draft('range', { line: 2, endLine: 5 }), dirty];
    const version = (commit: string) => `in the version of ${commit.slice(0, 8)}, where the line read`;
    assert.deepEqual(
      await Promise.all(all.map((each) => asFinding(fixture.tower.history, work, each, second))),
      [
        { file: 'b.txt', line: 31, text: 'kept' },
        { file: 'b.txt', line: 32, text: `replaced\n(line 31, ${version(first)}: extra)` },
        { file: 'b.txt', line: 31, text: `on the left\n(line 30, ${version(base)}: line 30)` },
        { file: 'b.txt', line: 3, text: 'range\n(lines 3 to 6)' },
        { file: 'b.txt', line: undefined, text: 'dirty\n(line 1, uncommitted, where the line read: top)' },
      ],
    );
  });

  it("keeps the comments of each of the person's rounds on their lines", async () => {
    for (const [commit, file, line] of [
      [first, 'a.txt', 30],
      [second, 'b.txt', 1],
    ] as const) {
      const findings = [{ text: 'Why?', file, line }];
      await fixture.must(
        'review',
        { missionId: job.id, commit, status: 'p2', merge: 'hold', findings },
        EDITOR,
      );
    }
    const placed = await placeComments(fixture.tower.history, await detail(), [], []);
    assert.deepEqual(
      placed.map(({ place }) => [place.commit, place.path, place.line]),
      [
        [second, 'b.txt', 31],
        [second, 'b.txt', 1],
      ],
    );
  });

  it('counts only a whole diff as seen, on the same base', async () => {
    const work = await detail();
    const whole = { before: base, base: 'main' };
    assert.equal(hasSeenAll([{ commit: second, whole }], work, second), true);
    assert.equal(
      hasSeenAll([{ commit: first, whole }], { ...work, rebases: [{ from: first, to: second }] }, second),
      true,
    );
    for (const showing of [
      { commit: second },
      { commit: first, whole },
      { commit: second, whole: { ...whole, base: 'release' } },
      { commit: second, whole: { ...whole, before: first } },
    ]) {
      assert.equal(hasSeenAll([showing], work, second), false, JSON.stringify(showing));
    }
  });

  it('shows an approval as outdated after a commit, but not after a rebase', async () => {
    const page = async () => {
      const now = await detail();
      const config = await fixture.tower.config();
      const { reviews } = describeMission(now, config);
      return [reviews.at(-1).isOutdated, nextSteps(now, config).includes('approve')];
    };
    await fixture.must('inbox', {}, job.worker);
    await fixture.complete(job);
    await fixture.must('review', { missionId: job.id, status: 'clean', merge: 'merge' }, EDITOR);
    fixture.repo.commit({ 'theirs.txt': 'x' });
    await fixture.must('rebase', { missionId: job.id });
    assert.deepEqual(await page(), [false, false]);
    job.tree.commit({ 'late.txt': 'x' });
    assert.deepEqual(await page(), [true, true]);
  });

  it('follows a line to where its text is, or says that it is gone', async () => {
    const lines = fc.shuffledSubarray([...'abcdefgh'], { minLength: 1 });
    const cases = fc.sample(fc.tuple(lines, lines), { seed: 18, numRuns: 30 });
    const [from, to] = [0, 1].map((side) =>
      job.tree.commit(
        Object.fromEntries(cases.map((pair, at) => [`${at}.txt`, `${pair[side].join('\n')}\n`])),
      ),
    );
    for (const [at, [before, after]] of cases.entries()) {
      for (const [index, text] of before.entries()) {
        const now = await followLines(
          fixture.tower.history,
          { path: `${at}.txt`, line: index + 1 },
          from,
          to,
        );
        assert.equal(now.gone, after.includes(text) ? undefined : 'line');
        assert.equal(now.quote ?? after[now.line - 1], text);
        assert.ok(now.line >= 1 && now.line <= after.length);
      }
    }
  });
});
