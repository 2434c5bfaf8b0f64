import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import fc from 'fast-check';
import { EDITOR } from '../../src/tower/model/callers';
import { asReviewed, lastReviewOf } from '../../src/views/review/comparison';
import { committedDifferences, uncommittedDifferences } from '../../src/views/review/differences';
import { Drafts } from '../../src/views/review/drafts';
import { parseLocation, remarksIn } from '../../src/views/review/remarks';
import { Folder } from '../support/repository';
import { scratchFolder } from '../support/scratch';
import { TowerFixture } from '../support/tower';

describe('the changes to review', () => {
  it('leaves out of "since the review" whatever a rebase brought in', async () => {
    const fixture = await TowerFixture.create({ 'a.txt': '1\n2\n3\n4\n5\n', 'b.txt': 'b\n' });
    const { history } = fixture.tower;
    const job = await fixture.start(['*.txt']);
    const reviewed = job.tree.commit({ 'a.txt': 'one\n2\n3\n4\n5\n', 'seen.txt': 'seen\n' });
    job.tree.commit({ 'a.txt': 'ONE\n2\n3\n4\n5\n' });
    fixture.repo.commit({ 'a.txt': '1\n2\n3\n4\nfive\n', 'b.txt': 'theirs\n' });
    await fixture.must('rebase', { missionId: job.id });

    const { range } = await fixture.tower.missionDetail(job.id);
    const before = await asReviewed(history, reviewed, range);
    const differences = await committedDifferences(history, { before, after: range.after });
    assert.deepEqual(
      differences.map(({ path }) => path),
      ['a.txt'],
    );
    assert.equal(String(await history.content(before, 'a.txt')), 'one\n2\n3\n4\nfive\n');
  });

  it('tells new, changed and deleted uncommitted files apart', async () => {
    const fixture = await TowerFixture.create({ 'changed.txt': '', 'deleted.txt': '' });
    const job = await fixture.start(['*.txt']);
    job.tree.git('rm', 'deleted.txt');
    job.tree.write({ 'changed.txt': 'x', 'new #1?.txt': 'x' });
    const commit = job.tree.head();
    const summary = await fixture.tower.missionDetail(job.id);
    const differences = await uncommittedDifferences(fixture.tower.history, summary, commit);
    assert.deepEqual(
      Object.fromEntries(differences.map(({ path, before, after }) => [path, [before?.commit, after?.path]])),
      {
        'changed.txt': [commit, 'changed.txt'],
        'deleted.txt': [commit, undefined],
        'new #1?.txt': [undefined, 'new #1?.txt'],
      },
    );
  });

  it("starts from the person's own review, and else from an agent's", () => {
    const [own, first, second] = [{ byPerson: true }, { byPerson: false }, { byPerson: false }];
    assert.equal(lastReviewOf([own, first]), own);
    assert.equal(lastReviewOf([first, second]), second);
  });
});

describe('draft comments', () => {
  const draft = {
    missionId: 'M1',
    path: 'a.js',
    commit: 'a'.repeat(40),
    line: 2,
    endLine: 2,
    quote: 'x = 1',
    text: 'Why?',
  };

  it('opens the stored format', async () => {
    const folder = join(__dirname, '../fixtures/formats/review-drafts-1');
    const [stored] = await new Drafts(folder, assert.fail).list();
    assert.deepEqual([stored.path, stored.line, stored.text], ['src/prices.js', 2, 'A pear costs 3.']);
  });

  it('keeps the fields that a newer release has added', async () => {
    const folder = new Folder(scratchFolder());
    const newer = { ...draft, id: randomUUID(), at: '1', replies: [{ text: 'Agreed.' }] };
    const file = `review-drafts/${newer.id}.json`;
    folder.write({ [file]: JSON.stringify(newer) });
    await new Drafts(folder.path, assert.fail).move('M1', 'M2');
    assert.deepEqual(JSON.parse(folder.read(file)), { ...newer, missionId: 'M2' });
  });

  it('keeps those of two windows, and reports a damaged one without removing it', async () => {
    const folder = new Folder(scratchFolder());
    const log: string[] = [];
    const windows = [1, 2].map(() => new Drafts(folder.path, (line) => log.push(line)));
    const drafts = ['1', '2'].map((at) => ({ ...draft, id: randomUUID(), at }));
    await Promise.all(windows.map((window, index) => window.save(drafts[index])));
    folder.write({ 'review-drafts/torn.json': '{"id' });
    assert.deepEqual(await windows[0].list(), drafts);
    assert.match(log[0], /torn\.json is not a review comment/);
    await windows[1].remove([drafts[0]]);
    assert.deepEqual(await windows[0].list(), [drafts[1]]);
    assert.ok(folder.has('review-drafts/torn.json'));
  });

  it('names whatever else is in the place of a draft, or of their folder', async () => {
    for (const files of [
      { 'review-drafts/a.json': '' },
      { 'review-drafts/a.json': '\0\0' },
      { 'review-drafts/a.json': JSON.stringify({ ...draft, text: 7 }) },
      { 'review-drafts/a.json/inside': '' },
      { 'review-drafts': '' },
    ]) {
      const folder = new Folder(scratchFolder());
      folder.write(files);
      const log: string[] = [];
      await new Drafts(folder.path, (line) => log.push(line)).list();
      assert.match(log.join(), /review-drafts.*(Repair it|Move it away)/);
    }
  });
});

describe('findings in Problems', () => {
  it('reads a location however a model writes it', () => {
    const forms = [
      'P:N',
      'P:N:7',
      'P:N-99',
      'P#LN',
      'P#LN-L99',
      '`P:N`',
      'P (line N)',
      'P, lines N-99',
      ' P:LN ',
    ];
    const paths = fc.stringMatching(/^[a-z]+(\/[a-z0-9[\]()文 -]*[a-z]){0,3}\.[a-z]{1,3}$/u);
    fc.assert(
      fc.property(paths, fc.integer({ min: 1, max: 9999 }), fc.constantFrom(...forms), (path, line, form) => {
        assert.deepEqual(parseLocation(form.replace('N', String(line)).replace('P', path)), { path, line });
        assert.deepEqual(parseLocation(path), { path, line: undefined });
      }),
      { seed: 7 },
    );
    assert.deepEqual(parseLocation('C:\\code\\a.ts:3'), { path: 'C:/code/a.ts', line: 3 });
  });

  it("places each in its mission's worktree or in the checkout, and drops those that name no file there", async () => {
    const fixture = await TowerFixture.create({ 'a.txt': 'a\n' });
    const job = await fixture.completed({ 'a.txt': 'b\n' });
    new Folder(fixture.repo.path).write({ '../outside.txt': '' });
    const finding = { type: 'bug', title: 'Wrong', summary: 'It is.' };
    await fixture.must('finding', { ...finding, location: 'a.txt:1', severity: 'high' }, job.worker);
    for (const location of ['./a.txt', 'the login flow', '../outside.txt']) {
      await fixture.must('finding', { ...finding, location });
    }
    const review = { missionId: job.id, findings: [{ text: 'Why?', file: 'a.txt', line: 3 }, 'In general'] };
    const remarks = async () =>
      (await remarksIn(await fixture.tower.overview(), fixture.repo.path)).map(
        ({ code, path, line, level }) => [code, path, line, level],
      );

    await fixture.must('review', { ...review, status: 'p2', merge: 'hold' }, EDITOR);
    assert.deepEqual(await remarks(), [
      ['F1', join(job.tree.path, 'a.txt'), 1, 'Error'],
      ['F2', join(fixture.repo.path, 'a.txt'), undefined, 'Warning'],
      ['M1', join(job.tree.path, 'a.txt'), 3, 'Warning'],
    ]);
    await fixture.must('review', { ...review, status: 'clean', merge: 'merge' }, EDITOR);
    assert.equal((await remarks()).length, 2);
  });
});
