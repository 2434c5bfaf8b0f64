import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { bash, call, hang, say } from '../../scripts/scripted-model';
import { seriousViolations } from '../support/accessibility';
import { ScriptedDsh } from '../support/dsh';
import { Editor, photographFailure } from '../support/editor';
import { commentOn, diffComment, diffEntries, diffLine } from '../support/editor-diff';
import { eventually, scratchFolder } from '../support/scratch';
import { TowerFixture } from '../support/tower';

const HOSTILE = '<b>bold</b> [run](command:workbench.action.closeWindow)';

const complete = [call('tower_complete', { report: 'Done.' }), say('Finished.')];
const work = (command: string) => [bash(command), call('tower_commit', { message: 'Work' }), ...complete];

describe('the packaged extension, with real DSH', () => {
  let dsh: ScriptedDsh;
  let fixture: TowerFixture;
  let editor: Editor;

  const page = () => editor.webview();
  const showTab = (name: string) => editor.page.getByRole('tab', { name }).click();
  const pressInTitle = (name: string) =>
    editor.page.locator('.editor-actions').getByRole('button', { name }).click();
  const isResting = (id: string) =>
    eventually(`${id} to rest`, async () => {
      const { mission, agents } = await fixture.tower.missionDetail(id);
      return mission.status === 'completed' && agents[0].state === 'idle';
    });

  before(async () => {
    dsh = await ScriptedDsh.start();
    fixture = await TowerFixture.create({
      'prices.txt': 'apple=1\npear=2\n',
      'src/a.js': 'a\n',
      'src/b.js': 'b\n',
    });
    const settings = { 'scout.folder': join(scratchFolder(), 'probes'), 'scout.maxProbes': 1 };
    editor = await Editor.start({ folder: fixture.repo.path, env: dsh.env, settings });
  });
  afterEach(async function () {
    await photographFailure(editor, this.currentTest);
    await editor.clearNotifications();
  });
  after(async () => {
    await editor?.stop();
    await dsh?.dispose();
  });

  it('opens the tree on a new mission, which a sandboxed worker does and a click merges', async () => {
    const blocked = await fixture.start(['a.txt']);
    await fixture.must('mission', { blocker: 'Which colour?' }, blocked.worker);
    const underWay = await fixture.start(['b.txt'], { title: 'Under way' });
    await editor.statusItem(/Tower\s+1\s+1/).waitFor();
    assert.equal(await editor.row('Which colour?').count(), 0);

    dsh.model.when(
      'Add a greeting',
      call('write', { file_path: 'src/hello.js', content: 'hello\n' }),
      ...work('git add --all'),
    );
    await editor.command('Tower: New Mission…');
    await editor.answer('What should be different', 'Add a greeting');
    await editor.asked('Which files may change?');
    await editor.input.fill('src/*.js');
    await editor.pick(/src\/\*\.js.*2 files/);
    await editor.pick(/Use This Scope.*2 files/);
    await editor.answer('Anything else', 'Be polite.');
    await editor.sideBar.getByRole('treeitem', { name: /Add a greeting/, selected: true }).waitFor();
    await editor.row('Under way').waitFor();
    for (const { id } of [blocked, underWay]) await fixture.abandon(id);
    await editor.row(/^Closed2/).waitFor();

    await editor.clickOnRow('M3 Add a greeting', 'Spawn Worker');
    await editor.row(/M3 Add a greeting.*can merge · \+1 −0/).waitFor();
    const request = dsh.model.requestsFor('Add a greeting').at(-1)!;
    assert.match(request.prompt, /Be polite\./);
    assert.match(request.results[1], /index\.lock/, 'the sandbox keeps plain git from writing');

    const before = fixture.repo.head();
    await editor.clickOnRow('M3', 'Preflight');
    await editor.notification('M3 passes every gate').waitFor();
    await editor.clickOnRow('M3', 'Merge');
    await editor.notification('Merged M3 into main.').getByRole('button', { name: 'Undo' }).waitFor();
    assert.deepEqual(fixture.parentsOf('main'), [
      before,
      fixture.repo.git('rev-parse', 'tower/m3-add-a-greeting'),
    ]);
    assert.equal(fixture.repo.read('src/hello.js'), 'hello\n');
  });

  it('refuses a mission that strays, and shows the file and what to do', async () => {
    const { id } = await fixture.completed({ 'src/a.js': 'A\n', 'stray.txt': '' }, ['src/a.js'], {
      title: 'Stray',
    });
    await editor.row(/Stray.*Outside the scope/).waitFor();
    await editor.row('stray.txt').waitFor();
    await editor.row('Send Back to Worker').waitFor();
    await editor.statusItem(/Tower\s+1/).waitFor();
    await editor.page.locator('.activitybar .badge-content:visible', { hasText: /^1$/ }).waitFor();

    const before = fixture.repo.head();
    await editor.clickOnRow(`${id} Stray`, 'Merge');
    await editor.notification('Outside the scope: stray.txt').waitFor();
    assert.equal(fixture.repo.head(), before);

    await editor.clickRow('Widen Scope');
    await editor.row(/Stray.*can merge/).waitFor();
    assert.deepEqual((await fixture.mission(id)).scope, ['src/a.js', 'stray.txt']);
    await fixture.abandon(id);
  });

  it("asks about a worker's requests to leave its sandbox, and shows its last words when it stops", async () => {
    const outside = scratchFolder();
    const escalate = (command: string, justification: string) =>
      bash(command, { sandbox_permissions: 'danger-full-access', justification });
    dsh.model.when(
      ': Reach out',
      escalate(`touch ${outside}/denied`, 'First [try](command:x).'),
      escalate(`touch ${outside}/allowed`, 'Second try.'),
      escalate(`: ${'long '.repeat(200)}; touch ${outside}/reviewed`, 'Third try.'),
      say('I give up.'),
      hang(),
      hang({ text: 'Reaching.' }),
      ...work('echo far > far.txt'),
    );
    await editor.onMission('Spawn Worker', await fixture.plan(['far.txt'], { title: 'Reach out' }));

    // A notification stays only while the pointer is on it.
    await editor.notification(/worker-m5 asks for permission.*First/).hover();
    await editor.statusItem('waits for permission').waitFor();
    assert.equal(await editor.notification('First').locator('.notification-list-item-message a').count(), 0);
    await editor.accept('First', 'Deny');
    await editor.accept('Second try', 'Allow Once');
    await editor.accept('long long', 'Review…');
    assert.match(await editor.dialog.innerText(), /touch .*reviewed.*Third try/s);
    await editor.confirm('Allow Once');
    await editor.row(/M5.*Stopped before finishing/).waitFor();
    assert.deepEqual(readdirSync(outside), ['allowed', 'reviewed']);
    await editor.statusItem('waits for permission').waitFor({ state: 'detached' });
    await editor.row('I give up.').waitFor();

    const requests = () => dsh.model.requestsFor('Try once more.');
    await editor.clickRow('Send Message…');
    await editor.answer('Message to worker-m5', 'Try once more.');
    await eventually('the message', () => requests()[0]);
    await editor.clickOnRow(/M5.*thinking/, 'Interrupt');
    await eventually('the abort', () => requests()[0].state === 'aborted');
    await editor.clickOnRow(/M5.*Stopped/, 'Resume');
    await eventually('the next turn', () => requests()[1]);
  });

  it("opens a worker's diff from its page, and keeps comments on it as text", async () => {
    dsh.model
      .when(': Raise prices', ...work("printf 'apple=1\\npear=30\\n' > prices.txt; echo sale > label.txt"))
      .when('prices.txt:2: A pear costs 3.', ...work("printf 'apple=1\\npear=3\\n' > prices.txt"));
    fixture.configure({ 'merge.requireApproval': true });
    await editor.onMission(
      'Open Mission',
      await fixture.plan(['prices.txt', 'label.txt'], { title: 'Raise prices' }),
    );
    await page().getByRole('button', { name: 'Spawn Worker', exact: true }).click();
    await isResting('M6');
    await page().locator('.entry', { hasText: 'Finished.' }).waitFor();
    assert.deepEqual(await seriousViolations(page()), [], "under the editor's own styles");
    await page().getByRole('button', { name: 'prices.txt', exact: true }).click();
    await editor.page.locator('.editor.modified .view-line', { hasText: 'pear=30' }).waitFor();
    await editor.command('View: Close Editor');

    await editor.onMission('Show Changes', 'M6');
    const comment = (text: string) => diffComment(editor, text);
    await commentOn(editor, 'sale', 'Hm.');
    await editor.clickOn(comment('Hm.'), 'Edit Comment');
    await comment('Hm.').locator('.edit-textarea .monaco-editor.focused').waitFor();
    await editor.page.keyboard.insertText(HOSTILE);
    await diffEntries(editor).getByRole('button', { name: 'Save Comment' }).click();
    const body = comment(HOSTILE).locator('.comment-body');
    await body.getByText(HOSTILE).waitFor();
    assert.equal(await body.locator('a, b').count(), 0);
    await editor.clickOn(comment(HOSTILE), 'Edit Comment');
    await diffEntries(editor).getByRole('button', { name: 'Cancel', exact: true }).click();
    await body.getByText(HOSTILE).waitFor();
    await editor.clickOn(comment(HOSTILE), 'Delete Comment');
    await comment(HOSTILE).waitFor({ state: 'hidden' });
    await commentOn(editor, 'pear=30', 'A pear costs 3.');
  });

  it("keeps a comment, an unsent message, the board's filter, Scout's catch and a conversation through a reload", async () => {
    const card = (id: string) => page().locator('.card', { hasText: new RegExp(`^${id} `) });
    const box = () => page().getByRole('textbox', { name: 'Message to worker-m5' });
    const theCatch = () => page().locator('.card[data-status=kept]').getByText('For now');
    dsh.model.when('two ropes', { reasoning: "I'll try.\nFor now that is all.", text: 'Burn both ends.' });
    await editor.command('Scout: Open Console');
    await page().getByRole('button', { name: 'Start', exact: true }).click();
    await theCatch().waitFor();
    await editor.statusItem('Scout 1/1, 1 kept').waitFor();
    await editor.command('Tower: Open Board');
    await page().getByRole('textbox', { name: 'Filter missions' }).fill('reach');
    await card('M6').waitFor({ state: 'hidden' });
    await card('M5').click();
    await box().fill('Make it green.');

    await editor.reload();
    // A notification stays only while the pointer is on it.
    await editor.notification('a crash stopped worker-m5').hover();
    await page().getByText('was reloaded, closed or crashed').waitFor();
    await page().locator('.entry', { hasText: 'Reaching.' }).waitFor();
    assert.equal(await box().inputValue(), 'Make it green.');
    await editor.row(/^interrupted \(reload\/exit\) · worker-m5/).waitFor();
    await editor.row(/^M5 Stopped by a reload or exit/).waitFor();
    await editor.accept('a crash stopped worker-m5', 'Resume Interrupted Agents');
    await isResting('M5');
    await editor.row(/M5.*Needs your approval/).waitFor();
    assert.equal(
      new Set(dsh.model.requestsFor('# Mission M5').map(({ conversation }) => conversation)).size,
      1,
    );
    await showTab('Board');
    await card('M5').waitFor();
    assert.equal(await card('M6').count(), 0);
    await showTab('Scout');
    await theCatch().waitFor();
    await showTab('M6 Raise prices (');
    await diffComment(editor, 'A pear costs 3.').waitFor();
  });

  it('sends the comment to the worker, shows the changes since, then approves, merges and undoes', async () => {
    await pressInTitle('Request Changes');
    await editor.answer('Line comments to send: 1', '');
    await editor.notification('Your review was sent to worker-m6').waitFor();
    await isResting('M6');
    const fixed = await fixture.tower.missionDetail('M6');
    assert.deepEqual(fixed.reviews[0].findings, [{ file: 'prices.txt', line: 2, text: 'A pear costs 3.' }]);
    assert.deepEqual(await fixture.gates('M6'), ['approval-required']);

    await pressInTitle('Show Changes Since Review');
    await diffLine(editor, 'pear=30', 'original').waitFor();
    await diffComment(editor, 'A pear costs 3.').waitFor();
    assert.equal(await diffEntries(editor).count(), 1);

    await pressInTitle('Approve');
    await editor.accept(`Approved M6 at ${fixed.range.after.slice(0, 8)}`, 'Merge');
    await editor.notification('Merged M6').hover();
    assert.equal(fixture.repo.read('prices.txt'), 'apple=1\npear=3\n');
    await editor.accept('Merged M6', 'Undo');
    await editor.notification('Undid M6').waitFor();
    assert.equal(fixture.repo.read('prices.txt'), 'apple=1\npear=2\n');
  });

  it('runs two attempts at once, compares them, lands the chosen one and brings the other back', async () => {
    fixture.configure({ 'merge.requireApproval': false });
    // Neither worker can finish until the other has written its file.
    const meeting = 'until [ "$(ls ../*/src/sort.js | wc -l)" = 2 ]; do sleep 0.1; done';
    dsh.model.when('# Mission M8', ...work(`echo bubble > src/sort.js; ${meeting}`));
    dsh.model.when('# Mission M9', ...work(`echo quick > src/sort.js; ${meeting}`));
    const button = (id: string, name: string) =>
      page().getByRole('group', { name: id }).getByRole('button', { name });
    await fixture.plan(['src/sort.js'], { title: 'Sort the prices' });
    await editor.onMission('Spawn Worker', 'M8');
    await editor.onMission('Try Again with…', 'M8');
    await editor.pick(/^DSH/);
    await editor.answer('Which model?', '');
    await editor.dialog.getByText(/Going by recent missions here, that is about [\d,]+ tokens/).waitFor();
    await editor.confirm('Start');
    for (const id of ['M8', 'M9']) await isResting(id);

    await editor.onMission('Compare Side by Side', 'M9');
    await page().getByRole('button', { name: 'Diff M8 and M9' }).click();
    await diffLine(editor, 'bubble', 'original').waitFor();
    await diffLine(editor, 'quick').waitFor();
    await showTab('Attempts at M8');
    await button('M9', 'Choose This Attempt').click();
    await editor.accept('Chose M9. Abandoned M8.', 'Land');
    await editor.notification('Landed M9').waitFor();
    assert.equal(fixture.repo.read('src/sort.js'), 'quick\n');

    await button('M8', 'Bring M8 Back').click();
    await page().getByText('If M10 is to replace it, undo M9 first.').waitFor();
    assert.equal(
      fixture.repo.git('show', `${(await fixture.mission('M10')).worktree.branch}:src/sort.js`),
      'bubble',
    );
  });
});
