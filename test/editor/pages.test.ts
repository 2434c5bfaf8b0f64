import assert from 'node:assert/strict';
import type { Locator } from 'playwright-core';
import { bash, hang, say } from '../../scripts/scripted-model';
import { seriousViolations } from '../support/accessibility';
import { ScriptedDsh } from '../support/dsh';
import { Editor, photographFailure } from '../support/editor';
import { eventually } from '../support/scratch';
import { TowerFixture } from '../support/tower';

const HOSTILE = '<img src=x onerror=alert(1)><b>bold</b> [run](command:workbench.action.closeWindow)';

describe('the mission page and the board in the real editor', () => {
  let dsh: ScriptedDsh;
  let fixture: TowerFixture;
  let editor: Editor;

  const page = () => editor.webview();
  const button = (name: string | RegExp) => page().getByRole('button', { name, exact: true });
  const region = (name: string) => page().getByRole('region', { name });
  const card = (id: string) => page().locator('.card', { hasText: new RegExp(`^${id} `) });
  const box = () => page().getByRole('textbox', { name: 'Message to worker-m3' });
  const isFocused = (target: Locator) => target.evaluate((element) => element.matches(':focus'));
  const assertInert = async () => assert.equal(await page().locator('#root :is(img, b, a)').count(), 0);

  async function tabTo(target: Locator) {
    await target.waitFor();
    for (let presses = 0; presses < 40; presses++) {
      if (await isFocused(target)) return;
      await editor.page.keyboard.press('Tab');
    }
    assert.fail(`Tab does not reach ${target}`);
  }

  async function assertAccessible() {
    for (const theme of ['light', 'high-contrast', 'dark'] as const) {
      await editor.setTheme(theme);
      await page().locator(`body.vscode-${theme}`).waitFor();
      assert.deepEqual(await seriousViolations(page()), [], theme);
    }
  }

  before(async () => {
    dsh = await ScriptedDsh.start();
    fixture = await TowerFixture.create(
      { 'prices.txt': 'apple=1\n' },
      { 'checks.commands': ['echo All prices add up'], 'worktrees.setup': ['echo Shelves are stocked'] },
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

  it('explains itself while there are no missions', async () => {
    await editor.command('Tower: Open Mission');
    await editor.notification('There are no missions yet').waitFor();
    await editor.command('Tower: Open Board');
    await button('New Mission…').click();
    await editor.asked('What should be different afterwards?');
    await editor.input.press('Escape');
  });

  it('draws dependencies and predicted conflicts as they arise', async () => {
    const first = await fixture.start(['prices.txt'], { title: `Raise ${HOSTILE}`, context: HOSTILE });
    first.tree.commit({ 'prices.txt': 'apple=2\n', 'stray.txt': '' });
    await fixture.must('complete', { report: `Raised. ${HOSTILE}` }, first.worker);
    (await fixture.start(['prices.txt'], { title: 'Lower prices' })).tree.commit({
      'prices.txt': 'apple=0\n',
    });
    await fixture.plan(['sign.txt'], { title: 'Paint a sign', tasks: ['Choose words', 'Paint'] });

    await card('M3').getByText('planned').waitFor();
    await card('M1').getByText('Conflicts with M2').waitFor();
    assert.equal(await page().locator('.cluster path.dependency').count(), 1);
    assert.equal(await page().locator('.cluster path.conflict').count(), 1);
    assert.equal(await page().locator('.mark').getAttribute('title'), 'prices.txt');
    assert.ok((await card('M1').textContent()).includes(HOSTILE));
    await assertInert();
  });

  it('has a board without a serious accessibility violation in any theme', assertAccessible);

  it('filters the board and opens a mission by keyboard alone', async () => {
    await editor.command('Tower: Open Board');
    await tabTo(page().getByRole('textbox', { name: 'Filter missions' }));
    await editor.page.keyboard.type('lower');
    await card('M3').waitFor({ state: 'hidden' });
    await tabTo(card('M1'));
    await editor.page.keyboard.press('ArrowRight');
    assert.ok(await isFocused(card('M2')));
    await editor.page.keyboard.press('ArrowLeft');
    await editor.page.keyboard.press('Enter');
    await region('Report').getByText(`Raised. ${HOSTILE}`).waitFor();
    await assertInert();
  });

  it('lists the gates, and their remedies work by keyboard alone', async () => {
    const gates = (state: string) => page().locator(`.gate.${state}`);
    await gates('failed')
      .filter({ hasText: /Outside the scope.*stray\.txt/ })
      .waitFor();
    await tabTo(button('Widen Scope'));
    await editor.page.keyboard.press('Enter');
    await gates('passed').getByText('Within its scope').waitFor();
    await tabTo(button('Run Checks'));
    await editor.page.keyboard.press('Enter');
    await gates('passed').getByText('Checks pass').waitFor();
    assert.deepEqual(await fixture.gates('M1'), []);
    await button('Merge').waitFor();

    await page().getByText('Check log').click();
    await page().getByRole('group', { name: 'Check log' }).getByText('All prices add up').waitFor();
    await page().getByText('Set-up log').click();
    await page().getByRole('group', { name: 'Set-up log' }).getByText('Shelves are stocked').waitFor();
    await page().getByText('History').click();
    await page().getByText('active → completed').waitFor();
  });

  it('shows reviews, and has no serious accessibility violation in any theme', async () => {
    const findings = [{ file: 'prices.txt', line: 1, text: HOSTILE }];
    await fixture.review('M1', { status: 'p2', merge: 'fix-then-merge', findings });
    await region('Reviews').getByText(`prices.txt:1 ${HOSTILE}`).waitFor();
    await assertInert();
    await assertAccessible();
  });

  it("opens one file's diff, and offers every other action", async () => {
    await button('More Actions…').click();
    await editor.pick('Pause');
    await page().locator('.status', { hasText: 'paused' }).waitFor();
    await button('prices.txt').click();
    await editor.page.locator('.editor.modified .view-line', { hasText: 'apple=2' }).waitFor();
  });

  it('streams the transcript of a DSH worker as text, and interrupts it', async () => {
    dsh.model.when(
      'You are worker-m3',
      { ...bash('echo "<b>SALE</b>"'), reasoning: HOSTILE, tokens: 1234 },
      hang({ text: `Painting ${HOSTILE}` }),
      hang({ text: 'Green it is.' }),
      say('Blue, then.'),
    );
    await editor.onMission('Open Mission', 'M3');
    await button('Spawn Worker').click();
    await page()
      .locator('p.entry', { hasText: `Painting ${HOSTILE}` })
      .waitFor();
    await page().locator('.tool-result summary', { hasText: '<b>SALE</b>' }).waitFor();
    await page().locator('header').getByText('1,234 tokens').waitFor();
    await assertInert();
    await assertAccessible();

    await button('Interrupt').last().click();
    await page().locator('p.entry', { hasText: 'Interrupted.' }).waitFor();
    await eventually('the request to end', () => dsh.model.requests.at(-1).state === 'aborted');
  });

  it('keeps the transcript and an unsent message through a reload, and sends it', async () => {
    await editor.command('View: Focus Active Editor Group');
    await tabTo(box());
    await editor.page.keyboard.type('Make it green.');
    await editor.reload();
    await page().locator('p.entry', { hasText: 'Painting' }).waitFor();
    assert.equal(await box().inputValue(), 'Make it green.');
    await box().press('Enter');
    await page().locator('p.entry', { hasText: 'Green it is.' }).waitFor();
    assert.match(dsh.model.requests.at(-1).prompt, /Make it green\./);
    await eventually('an empty box', async () => (await box().inputValue()) === '');
  });

  it('interrupts and sends in one step', async () => {
    const running = dsh.model.requests.at(-1);
    await box().fill('No, blue.');
    await tabTo(button('Interrupt and Send'));
    await editor.page.keyboard.press('Enter');
    await page().locator('p.entry', { hasText: 'Blue, then.' }).waitFor();
    assert.equal(running.state, 'aborted');
    assert.match(dsh.model.requests.at(-1).prompt, /No, blue\./);
  });

  it('brings the board back after the reload, with its filter', async () => {
    await editor.page.getByRole('tab', { name: 'Board' }).click();
    await card('M2').waitFor();
    assert.equal(await card('M3').count(), 0);
  });
});
