import assert from 'node:assert/strict';
import { Editor, photographFailure } from '../support/editor';
import { commentOn, diffComment, startComment } from '../support/editor-diff';
import { whileHostIsUnheard } from '../support/editor-link';
import { TowerFixture } from '../support/tower';

describe('landing while the user works on another branch', () => {
  let fixture: TowerFixture;
  let editor: Editor;

  before(async () => {
    fixture = await TowerFixture.create(
      { 'mine.txt': 'committed\n', 'src/a.js': 'a\n' },
      { 'merge.strategy': 'squash', 'checks.commands': ['test -f src/a.js'] },
    );
    fixture.repo.git('branch', 'release');
    editor = await Editor.start({ folder: fixture.repo.path });
  });
  afterEach(function () {
    return photographFailure(editor, this.currentTest);
  });
  after(() => editor?.stop());

  it("takes the refusal's one click, squashes the mission, and leaves the files and the index alone", async () => {
    const { repo } = fixture;
    const job = await fixture.start(['src'], { title: 'Add a greeting' });
    job.tree.commit({ 'src/hello.js': 'hello\n' });
    const tip = job.tree.commit({ 'src/a.js': 'greets\n' });
    await fixture.complete(job);
    await fixture.plan(['docs'], { title: 'Backport the fix', base: 'release' });
    const base = repo.head();

    repo.git('switch', '--create', 'my-feature');
    repo.write({ 'mine.txt': 'staged\n', 'src/a.js': 'staged too\n', 'new.txt': 'added\n' });
    repo.git('add', '--all');
    repo.write({ 'mine.txt': 'staged, then edited\n', 'notes.txt': 'untracked\n' });
    const usersWork = () => ({
      head: [repo.git('symbolic-ref', 'HEAD'), repo.head()],
      index: repo.git('ls-files', '--stage'),
      status: repo.git('--no-optional-locks', 'status', '--porcelain'),
      files: ['mine.txt', 'src/a.js', 'new.txt', 'notes.txt'].map((name) => repo.read(name)),
    });
    const before = usersWork();

    await editor.showTower();
    await editor.row(/Backport the fix.*into release/).waitFor();
    await editor.clickRow(/Add a greeting.*not on the base/);
    await editor.webview().getByText('Land Without Switching Branch').first().waitFor();
    await editor.clickOnRow('Add a greeting', 'Merge');
    const refusal = 'Your checkout is not on the base';
    await editor.notification(refusal).hover();
    await editor.screenshot('landing-refused');
    assert.equal(repo.git('rev-parse', 'main'), base);

    await editor.accept(refusal, 'Land Without Switching Branch');
    await editor.notification(`is now off for this repository. Landed ${job.id}.`).hover();
    await editor.row(/^Closed/).waitFor();
    await editor.screenshot('landing-done');
    assert.deepEqual(fixture.parentsOf('main'), [base]);
    assert.equal(repo.git('rev-parse', 'main^{tree}'), repo.git('rev-parse', `${tip}^{tree}`));
    assert.deepEqual(usersWork(), before);
    assert.equal((await fixture.tower.config())['merge.requireCheckout'], false);

    await editor.clickRow('Backport the fix');
    await editor.webview().getByText('into release').waitFor();
    await editor.screenshot('landing-other-base');
  });

  it('refuses a click on a page that has not yet shown the newest commit', async () => {
    const { id, tree } = await fixture.completed({ 'late.txt': 'seen' }, undefined, { title: 'Moving' });
    const base = fixture.repo.git('rev-parse', 'main');
    await editor.clickRow(/Moving.*can land/);
    const land = editor.webview().getByRole('button', { name: 'Land' });
    await land.waitFor();
    await whileHostIsUnheard(editor.page, async () => {
      tree.commit({ 'late.txt': 'unseen' });
      await land.click();
    });
    await editor.notification(`Not landed: ${id} (Changed since it was shown)`).waitFor();
    assert.equal(fixture.repo.git('rev-parse', 'main'), base);
  });

  it('sends an edit that was not saved, and a comment that was not added', async () => {
    const { id } = await fixture.completed({ 'words.txt': 'first\nsecond\n' });
    await editor.onMission('Show Changes', id);
    await commentOn(editor, 'second', 'Saved.');
    await editor.clickOn(diffComment(editor, 'Saved.'), 'Edit Comment');
    await diffComment(editor, 'Saved.').locator('.edit-textarea .monaco-editor.focused').waitFor();
    await editor.page.keyboard.insertText(' Edited.');
    await startComment(editor, 'first', 'Only typed.');

    await editor.command('Tower: Request Changes…');
    await editor.confirm('Include');
    await editor.answer('Line comments to send: 1', '');
    await editor.notification('Your review was sent').waitFor();
    assert.deepEqual((await fixture.tower.missionDetail(id)).reviews[0].findings, [
      { text: 'Only typed.' },
      { text: 'Saved. Edited.', file: 'words.txt', line: 2 },
    ]);
  });
});
