import assert from 'node:assert/strict';
import { bash, call, say } from '../../scripts/scripted-model';
import { Drafts } from '../../src/views/review/drafts';
import { commentOn, diffComment, diffEntries, diffLine } from '../pages/diff-editor';
import { ScriptedDsh } from '../support/dsh';
import { Editor, photographFailure } from '../support/editor';
import { eventually } from '../support/scratch';
import { TowerFixture } from '../support/tower';

const HOSTILE = '<b>bold</b> [run](command:workbench.action.closeWindow)';

const work = (command: string) => [
  bash(command),
  call('tower_commit', { message: 'Change the prices' }),
  call('tower_complete', { report: 'Done.' }),
  say('Over.'),
];

describe('reviewing in the real editor', () => {
  let dsh: ScriptedDsh;
  let fixture: TowerFixture;
  let editor: Editor;

  const entries = () => diffEntries(editor);
  const line = (text: string, side?: string) => diffLine(editor, text, side);
  const comment = (text: string) => diffComment(editor, text);
  const press = (name: string) =>
    editor.page.locator('.editor-actions').getByRole('button', { name }).click();
  const closeEditors = async () => {
    await editor.command('View: Close All Editors');
    await editor.page.locator('.editor-group-container.empty').first().waitFor();
  };
  const detail = (id: string) => fixture.tower.missionDetail(id);
  const isResting = (id: string) =>
    eventually(`${id} to rest`, async () => {
      const { mission, agents } = await detail(id);
      return mission.status === 'completed' && agents[0].state === 'idle';
    });

  before(async () => {
    dsh = await ScriptedDsh.start();
    fixture = await TowerFixture.create(
      { 'prices.txt': 'apple=1\npear=2\n', 'old.txt': 'obsolete\n', 'notes.txt': 'first\n' },
      { 'merge.requireApproval': true },
    );
    editor = await Editor.start({ folder: fixture.repo.path, env: dsh.env });
  });
  afterEach(function () {
    return photographFailure(editor, this.currentTest);
  });
  after(async () => {
    await editor?.stop();
    await dsh?.dispose();
  });

  it("shows a DSH worker's changes, and keeps a line comment through a reload", async () => {
    dsh.model
      .when('You are worker-m1', ...work("printf 'apple=1\\npear=30\\n' > prices.txt; echo sale > label.txt"))
      .when('prices.txt:2: A pear costs 3.', ...work("printf 'apple=1\\npear=3\\n' > prices.txt"));
    await fixture.plan(['prices.txt', 'label.txt'], { title: 'Raise prices' });
    await editor.onMission('Spawn Worker', 'M1');
    await isResting('M1');

    await editor.onMission('Show Changes', 'M1');
    await line('sale').waitFor();
    await commentOn(editor, 'pear=30', 'A pear costs 3.');
    await editor.reload();
    await comment('A pear costs 3.').waitFor();
  });

  it('sends the comment with its file and line, and the worker fixes it', async () => {
    await press('Request Changes');
    await editor.answer('Line comments to send: 1', '');
    await editor.notification('Your review was sent to worker-m1').waitFor();
    await isResting('M1');
    const fixed = await detail('M1');
    assert.deepEqual(fixed.reviews[0].findings, [{ file: 'prices.txt', line: 2, text: 'A pear costs 3.' }]);
    assert.deepEqual(await fixture.gates('M1'), ['approval-required']);
  });

  it('shows the changes since the review, then approves, merges and undoes', async () => {
    const fixed = await detail('M1');
    await press('Show Changes Since Review');
    await line('pear=30', 'original').waitFor();
    await comment('A pear costs 3.').waitFor();
    assert.equal(await entries().count(), 1);

    await press('Approve');
    await editor.accept(`Approved M1 at ${fixed.range.after.slice(0, 8)}`, 'Merge');
    await editor.notification('Merged M1').waitFor();
    assert.equal(fixture.repo.read('prices.txt'), 'apple=1\npear=3\n');
    await editor.accept('Merged M1', 'Undo');
    await editor.notification('Undid M1').waitFor();
    assert.equal(fixture.repo.read('prices.txt'), 'apple=1\npear=2\n');
  });

  describe('a mission done by hand', () => {
    let job;

    before(async () => {
      job = await fixture.start(['notes.txt', 'old.txt', 'new.txt'], { title: 'Tidy notes' });
      job.tree.git('rm', 'old.txt');
      job.tree.commit({ 'notes.txt': 'second\n' });
      await fixture.complete(job);
      await closeEditors();
    });

    it('says that there is no review to compare with', async () => {
      await editor.command('Tower: Show Changes Since Review');
      await editor.notification('That applies to no mission').waitFor();
    });

    it('shows the changes before it approves any, with uncommitted work apart', async () => {
      job.tree.write({ 'notes.txt': 'third\n', 'new.txt': 'untracked\n' });
      await editor.command('Tower: Approve');
      await editor.pick('Tidy notes');
      await editor.notification('Approve them?').waitFor();
      for (const text of ['second', 'third', 'untracked']) await line(text).waitFor();
      await line('obsolete', 'original').waitFor();
      assert.equal(await entries().filter({ hasText: '(uncommitted)' }).count(), 2);
      assert.deepEqual((await detail(job.id)).reviews, []);
    });

    it('edits and deletes a draft, which stays text', async () => {
      await commentOn(editor, 'second', 'Hm.');
      await editor.clickOn(comment('Hm.'), 'Edit Comment');
      await comment('Hm.').locator('.edit-textarea .monaco-editor.focused').waitFor();
      await editor.page.keyboard.insertText(HOSTILE);
      await entries().getByRole('button', { name: 'Save Comment' }).click();
      const body = comment(HOSTILE).locator('.comment-body');
      await body.getByText(HOSTILE).waitFor();
      assert.equal(await body.locator('a, b').count(), 0);
      await editor.clickOn(comment(HOSTILE), 'Edit Comment');
      await entries().getByRole('button', { name: 'Cancel', exact: true }).click();
      await body.getByText(HOSTILE).waitFor();
      await editor.clickOn(comment(HOSTILE), 'Delete Comment');
      await comment(HOSTILE).waitFor({ state: 'hidden' });
    });

    it('approves the commit that was shown, and says that the branch has moved', async () => {
      const shown = job.tree.head();
      const newer = job.tree.commit({});
      await press('Approve');
      await editor.notification(`has since moved on to ${newer.slice(0, 8)}`).waitFor();
      assert.equal((await detail(job.id)).reviews[0].commit, shown);
      assert.deepEqual(await fixture.gates(job.id), ['approval-required']);
    });

    it('shows the newer work first when asked to approve again', async () => {
      await press('Approve');
      await editor.page.getByRole('tab', { name: `..${job.tree.head().slice(0, 8)}` }).waitFor();
      assert.equal((await detail(job.id)).reviews.length, 1);
    });

    it('lists findings and review findings in Problems, as text', async () => {
      const finding = { type: 'bug', title: `Rounding ${HOSTILE}`, summary: 'Off by one.' };
      await fixture.must('finding', { ...finding, location: 'prices.txt:2' });
      await fixture.review(job.id, {
        status: 'p1',
        merge: 'hold',
        findings: [{ file: 'new.txt', line: 1, text: 'Who needs this?' }],
      });
      await editor.command('View: Focus Problems (Errors, Warnings, Infos)');
      const problems = editor.page.locator('.markers-panel .monaco-list-row');
      const rounding = problems.filter({ hasText: /Rounding <b>.*F1.*Ln 2/ });
      await rounding.waitFor();
      assert.equal(await rounding.locator('b, a[href*=command], [data-href]').count(), 0);
      await problems.filter({ hasText: 'Who needs this?' }).click();
      await editor.page.getByRole('tab', { name: 'new.txt' }).waitFor();
      await fixture.must('findings', { id: 'F1', status: 'fixed' });
      await rounding.waitFor({ state: 'hidden' });
    });

    it('asks before a merge would leave a comment unsent, and Undo brings the comment back', async () => {
      const { id } = await fixture.completed({ 'late.txt': 'too late\n' });
      fixture.configure({});
      await closeEditors();
      await editor.onMission('Show Changes', id);
      await commentOn(editor, 'too late', 'One more thing.');
      await editor.command('Tower: Run Plan');
      await editor.dialog.getByText(`Merge ${id} without sending`).waitFor();
      await editor.confirm('Cancel');
      await editor.onMission('Merge', id);
      await editor.confirm('Merge');
      await editor.accept(`Merged ${id}`, 'Undo');
      await editor.notification(`Undid ${id}`).waitFor();
      const [draft] = await new Drafts(fixture.stateDir.path, assert.fail).list();
      assert.deepEqual(
        [draft.missionId, draft.text],
        [(await fixture.mission(id)).undoneBy, 'One more thing.'],
      );
    });

    it('asks which mission and what to change when no diff is in front', async () => {
      await closeEditors();
      await editor.command('Tower: Request Changes…');
      await editor.pick('Tidy notes');
      await editor.answer('What should the worker change?', 'Drop new.txt.');
      await editor.notification(`sent to ${job.worker.name}`).waitFor();
      const { messages } = await fixture.must('inbox', {}, job.worker);
      assert.match(messages.at(-1).body, /Drop new\.txt\./);
    });
  });
});
