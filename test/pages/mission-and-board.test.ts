import assert from 'node:assert/strict';
import type { Locator, Page } from 'playwright-core';
import { bash, hang, say } from '../../scripts/scripted-model';
import { tower } from '../support/cli';
import { eventually } from '../support/scratch';
import { ScriptedAgent } from '../support/scripted-agent';
import { TowerFixture } from '../support/tower';
import { BareWindow } from './support/bare-window';
import { editorState } from './support/stand-in-vscode';

const HOSTILE = '<img src=x onerror=alert(1)><b>bold</b> [run](command:workbench.action.closeWindow)';

describe('the board and the mission page', () => {
  const agent = new ScriptedAgent();
  let fixture: TowerFixture;
  let window: BareWindow;
  let page: Page;

  const button = (name: string | RegExp) => page.getByRole('button', { name, exact: true });
  const region = (name: string) => page.getByRole('region', { name });
  const card = (id: string) => page.locator('.card', { hasText: new RegExp(`^${id} `) });
  const box = () => page.getByRole('textbox', { name: 'Message to worker-m3' });
  const isFocused = (target: Locator) => target.evaluate((element) => element.matches(':focus'));
  const assertInert = async () => assert.equal(await page.locator('#root :is(img, b, a[href])').count(), 0);

  async function tabTo(target: Locator) {
    await target.waitFor();
    for (let presses = 0; presses < 40; presses++) {
      if (await isFocused(target)) return;
      await page.keyboard.press('Tab');
    }
    assert.fail(`Tab does not reach ${target}`);
  }

  before(async () => {
    fixture = await TowerFixture.create(
      { 'prices.txt': 'apple=1\n' },
      {
        'spawn.workerAgent': 'dsh',
        'checks.commands': ['echo All prices add up'],
        'worktrees.setup': ['echo Shelves are stocked'],
      },
    );
    window = await BareWindow.open({ folder: fixture.repo.path, runtimes: () => ({ dsh: agent as never }) });
  });
  after(() => window?.close());

  it('offers a new mission while there are none', async () => {
    await window.run('tower.openBoard');
    page = await window.page('tower.board');
    await button('New Mission…').click();
    await eventually('the question', () => editorState.prompts.length > 0);
    assert.deepEqual(editorState.prompts, ['What should be different afterwards?']);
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
    assert.equal(await page.locator('.cluster path.dependency').count(), 1);
    assert.equal(await page.locator('.cluster path.conflict').count(), 1);
    assert.equal(await page.locator('.mark').getAttribute('title'), 'prices.txt');
    assert.ok((await card('M1').textContent()).includes(HOSTILE));
    await assertInert();
  });

  it('has a board without a serious accessibility violation in any theme', () =>
    window.assertAccessible('tower.board'));

  it('filters the board and opens a mission by keyboard alone', async () => {
    await tabTo(page.getByRole('textbox', { name: 'Filter missions' }));
    await page.keyboard.type('lower');
    await card('M3').waitFor({ state: 'hidden' });
    await tabTo(card('M1'));
    await page.keyboard.press('ArrowRight');
    assert.ok(await isFocused(card('M2')));
    await page.keyboard.press('ArrowLeft');
    await page.keyboard.press('Enter');
    page = await window.page('tower.mission');
    await region('Report').getByText(`Raised. ${HOSTILE}`).waitFor();
    await assertInert();
  });

  it('lists the gates, and their remedies work by keyboard alone', async () => {
    const gates = (state: string) => page.locator(`.gate.${state}`);
    await gates('failed')
      .filter({ hasText: /Outside the scope.*stray\.txt/ })
      .waitFor();
    await tabTo(button('Widen Scope'));
    await page.keyboard.press('Enter');
    await gates('passed').getByText('Within its scope').waitFor();
    await tabTo(button('Run Checks'));
    await page.keyboard.press('Enter');
    await gates('passed').getByText('Checks pass').waitFor();
    assert.deepEqual(await fixture.gates('M1'), []);
    await button('Merge').waitFor();

    await page.getByText('Check log').click();
    await page.getByRole('group', { name: 'Check log' }).getByText('All prices add up').waitFor();
    await page.getByText('Set-up log').click();
    await page.getByRole('group', { name: 'Set-up log' }).getByText('Shelves are stocked').waitFor();
    await page.getByText('History').click();
    await page.getByText('active → completed').waitFor();
  });

  it('shows reviews, and has no serious accessibility violation in any theme', async () => {
    const findings = [{ file: 'prices.txt', line: 1, text: HOSTILE }];
    await fixture.review('M1', { status: 'p2', merge: 'fix-then-merge', findings });
    await region('Reviews').getByText(HOSTILE).waitFor();
    await region('Reviews').getByRole('link', { name: 'prices.txt:1' }).waitFor();
    await assertInert();
    await window.assertAccessible('tower.mission');
  });

  it("opens one file's diff, and offers every other action", async () => {
    editorState.choose = () => 'Pause';
    await button('More Actions…').click();
    await page.locator('.status', { hasText: 'paused' }).waitFor();
    await button('prices.txt').click();
    const [, target] = await eventually('the diff', () =>
      window.passedOn.find(([id]) => id === 'tower.showChanges'),
    );
    assert.deepEqual(target, { checkout: fixture.repo.path, missionId: 'M1', files: ['prices.txt'] });
  });

  it("streams a worker's transcript as text, and interrupts it", async () => {
    agent.when(
      'You are worker-m3',
      { ...bash('echo "<b>SALE</b>"'), reasoning: HOSTILE, tokens: 1234 },
      hang({ text: `Painting ${HOSTILE}` }),
      hang({ text: 'Green it is.' }),
      say('Blue, then.'),
    );
    await window.run('tower.openMission', { missionId: 'M3' });
    await page.getByRole('heading', { name: 'Paint a sign' }).waitFor();
    await button('Spawn Worker').click();
    await page.locator('.entry', { hasText: `Painting ${HOSTILE}` }).waitFor();
    await page.locator('.call .output', { hasText: '<b>SALE</b>' }).waitFor();
    await page.locator('header').getByText('1,234 tokens').waitFor();
    await assertInert();
    await window.assertAccessible('tower.mission');

    await button('Interrupt').last().click();
    await page.locator('.entry', { hasText: 'Interrupted.' }).waitFor();
    await eventually('the request to end', () => agent.requests.at(-1).state === 'aborted');
  });

  it('keeps the transcript and an unsent message through a reload, and sends it', async () => {
    await tabTo(box());
    await page.keyboard.type('Make it green.');
    await eventually('the panel to have the message', () => window.remembers('Make it green.'));
    await window.reload();
    page = await window.page('tower.mission');
    await page.locator('.entry', { hasText: 'Painting' }).waitFor();
    assert.equal(await box().inputValue(), 'Make it green.');
    await box().press('Enter');
    await page.locator('.entry', { hasText: 'Green it is.' }).waitFor();
    assert.match(agent.requests.at(-1).prompt, /Make it green\./);
    await eventually('an empty box', async () => (await box().inputValue()) === '');
  });

  it('interrupts and sends in one step', async () => {
    const running = agent.requests.at(-1);
    await box().fill('No, blue.');
    await tabTo(button('Interrupt and Send'));
    await page.keyboard.press('Enter');
    await page.locator('.entry', { hasText: 'Blue, then.' }).waitFor();
    assert.equal(running.state, 'aborted');
    assert.match(agent.requests.at(-1).prompt, /No, blue\./);
  });

  it('brings the board back after the reload, with its filter', async () => {
    page = await window.page('tower.board');
    await card('M2').waitFor();
    assert.equal(await card('M3').count(), 0);
  });

  it('finds a card by anything that it says', async () => {
    const filter = page.getByRole('textbox', { name: 'Filter missions' });
    for (const [id, text] of [
      ['M3', 'dsh'],
      ['M3', 'tokens'],
      ['M3', 'ＰÁINT sign'],
      ['M2', '+1 -1'],
      ['M2', 'conflicts with'],
    ]) {
      await filter.fill('nothing at all');
      await page.getByText('No mission matches.').waitFor();
      await filter.fill(text);
      await card(id).waitFor();
    }
    await filter.fill('');
  });

  it('keeps its place through a redraw and a reload, and starts at the top for another filter', async () => {
    const top = () => page.locator('.canvas').evaluate((canvas) => canvas.scrollTop);
    const surveys = (count: number) =>
      Array.from({ length: count }, () => ({ title: 'Look around', kind: 'survey' as const }));
    await fixture.must('plan', { missions: surveys(36) });
    await card('M39').waitFor();
    await page.locator('.canvas').evaluate((canvas) => canvas.scrollTo(0, 300));
    await eventually('the place to be saved', () =>
      JSON.stringify(editorState.panels.get('tower.board').saved).includes('300'),
    );
    await fixture.must('plan', { missions: surveys(1) });
    await card('M40').waitFor();
    assert.equal(await top(), 300);

    await window.reload();
    page = await window.page('tower.board');
    await card('M40').waitFor();
    assert.equal(await top(), 300);
    await page.getByRole('textbox', { name: 'Filter missions' }).fill('look');
    await card('M3').waitFor({ state: 'hidden' });
    assert.equal(await top(), 0);
  });

  it('does not list a merged mission as awaited, on the board, on the page or in `tower status`', async () => {
    const { id: merged } = await fixture.completed({ 'done.txt': 'd' });
    const id = await fixture.plan(['next.txt'], { title: 'Look ahead', deps: [merged, 'M3'] });
    await card(id).getByText(`Depends on ${merged}, M3`).waitFor();
    await fixture.must('land', { missionIds: [merged] });
    await card(id).getByText('Depends on M3', { exact: true }).waitFor();

    await window.run('tower.openMission', { missionId: id });
    page = await window.page('tower.mission');
    await page.getByRole('heading', { name: 'Look ahead' }).waitFor();
    assert.match(
      await region('Brief').innerText(),
      new RegExp(`Depends on\\s+M3\\s+No longer waits for\\s+${merged}`),
    );

    const status = async (...args: string[]) => (await tower(fixture.repo.path, ['status', ...args])).stdout;
    assert.match(await status('--limit', '50'), /Look ahead +M3\n/);
    assert.match(await status(id), new RegExp(`after +M3\nwas after +${merged}`));
  });
});
