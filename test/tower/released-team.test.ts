// Today's code on a team's repository, with a pull request, attempts and committed settings, as a release left it.
import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { readCheckRecords } from '../../src/tower/store/check-records';
import { editedCopies } from '../../src/tower/worktrees/copies';
import { openSample } from '../support/stored-sample';
import type { TowerFixture } from '../support/tower';

describe("a team's released repository", () => {
  let fixture: TowerFixture;
  const state = () => JSON.parse(fixture.stateDir.read('state.json'));
  // One copy serves all, so no test may depend on what another changes.
  before(async () => (fixture = await openSample('tower-scout-2-team')));

  it('has its committed settings, which count only by the trust record', async () => {
    const config = await fixture.tower.config();
    assert.deepEqual(
      [config['checks.commands'], config['permissions.allow'], config['review.maxRounds']],
      [['git ls-files a.txt'], ['command:npm test'], 3],
    );
    assert.deepEqual((await fixture.must('trust')).settings, []);

    const trusted = fixture.stateDir.read('trusted');
    rmSync(join(fixture.stateDir.path, 'trusted'));
    const { settings } = await fixture.must('trust').finally(() => fixture.stateDir.write({ trusted }));
    assert.deepEqual(
      settings.map(({ key }) => key),
      ['checks.commands', 'permissions.allow'],
    );
  });

  it('has its pull request, and the feedback that went to the worker', async () => {
    const { pullRequest, sentBack } = await fixture.mission('M1');
    assert.deepEqual([pullRequest.number, pullRequest.state], [1, 'open']);
    assert.match(JSON.stringify(pullRequest), /"ci".*"writer"/);
    assert.match(JSON.stringify(sentBack), /Add the currency/);
  });

  it('has its chosen attempt, planned finding and stopped agent', async () => {
    const { siblings, chosen, workMs } = await fixture.mission('M3');
    assert.deepEqual([siblings, chosen, workMs], [['M2'], true, 453]);
    assert.equal((await fixture.mission('M2')).status, 'abandoned');
    assert.equal((await fixture.must('findings')).findings[0].plannedAs, 'M4');
    const { roster } = await fixture.must('roster');
    assert.deepEqual(
      roster.filter(({ stoppedWithHost }) => stoppedWithHost).map(({ name }) => name),
      ['worker-m4'],
    );
  });

  it("has each day's spending, and the record of its check worktree", async () => {
    const [{ day, spending }] = (await fixture.must('spending')).days;
    assert.deepEqual([day, spending.tokens, spending.cost], ['2026-12-31', 1200, 0.25]);
    assert.deepEqual(
      (await readCheckRecords(fixture.tower.repository)).map(({ name }) => name),
      ['check-1'],
    );
  });

  it("has a transcript with a dropped try, an edit, an exit code and a person's message", async () => {
    const { items } = await fixture.tower.conversation('M4', 'worker-m4');
    const [, dropped, , answer, edit, command, , message] = items;
    assert.deepEqual(dropped, { ...dropped, text: 'I will sta', isDropped: true });
    assert.deepEqual(answer, { ...answer, text: 'I will edit the file.' });
    assert.deepEqual(edit, { ...edit, edits: [{ path: 'c.txt', diff: '-c\n+see', added: 1, removed: 1 }] });
    assert.deepEqual(command, { ...command, subject: 'grep c c.txt', exitCode: 1 });
    assert.deepEqual(message, { ...message, isFromPerson: true });
  });

  it('has its mail, and no file that doctor finds fault with', async () => {
    const { messages } = await fixture.must('inbox', { ids: ['N1', 'N3'] });
    assert.deepEqual(
      messages.map(({ subject, settled = false }) => [subject, settled]),
      [
        ['M1 is completed', true],
        ['M3 is completed', false],
      ],
    );
    assert.deepEqual((await fixture.must('doctor')).problems, []);
  });

  it('keeps every record through a write', async () => {
    const before = state();
    await fixture.must('finding', { type: 'idea', title: 'A write', summary: 'After opening' });
    const after = state();
    assert.deepEqual(after.findings.slice(0, -1), before.findings);
    for (const key of ['missions', 'roster', 'messages', 'spending']) {
      assert.deepEqual(after[key], before[key]);
    }
  });
});

describe('a released repository whose sync was cut short', () => {
  it("is repaired by doctor, and keeps the user's file", async () => {
    const fixture = await openSample('tower-scout-2-pending-sync');
    const { repo } = fixture;
    assert.equal(repo.read('README.md'), 'Theirs\n');
    const { problems } = await fixture.must('doctor');
    assert.ok(problems.some(({ detail }) => detail === 'A sync was cut short.'));
    assert.deepEqual((await fixture.must('doctor', { fix: true })).problems, []);
    assert.deepEqual([repo.read('README.md'), repo.git('status', '--porcelain')], ['Hello\n', '?? mine.txt']);
  });
});

describe('a released repository with copies and a spare', () => {
  it('knows which copies were edited, and shows its spare', async () => {
    const fixture = await openSample('tower-scout-2-spare');
    const { worktree } = (await fixture.project.store.read()).mission('M1');
    // The rebuilt checkout's files are newer than the stamps, so they cannot show that deps/200 is unedited.
    assert.deepEqual((await editedCopies(fixture.project, worktree, 'M1')).sort(), [
      'deps/100',
      'deps/200',
      'deps/201',
    ]);
    const { spares } = await fixture.must('doctor');
    assert.deepEqual(
      spares.map(({ missionId, stage }) => [missionId, stage]),
      [['M2', 'ready']],
    );
  });
});
