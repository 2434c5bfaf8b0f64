import assert from 'node:assert/strict';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { fail, hang, type Reply, say } from '../../scripts/scripted-model';
import { ScriptedDsh } from '../support/dsh';
import { Controls } from '../support/editor-controls';
import { eventually, scratchFolder } from '../support/scratch';
import { BareWindow } from './support/bare-window';
import { editorState } from './support/stand-in-vscode';

const OLD = hang({ reasoning: 'Let me work it out.\nWe have two ropes.\n' });
const MARKUP = '<img src=x onerror="document.title=1"><b>bold</b> [run](command:workbench.action.quit)';

describe("Scout's console, on real DSH", () => {
  const folder = join(scratchFolder(), 'probes');
  const replies = new Map<string, Reply>();
  let dsh: ScriptedDsh;
  let window: BareWindow;
  let page: Page;
  let old: string, rescued: string, caught: string, failed: string;

  const card = (id: string, status?: string) =>
    page.locator(`.card[data-id="${id}"]${status ? `[data-status="${status}"]` : ''}`);
  const press = (name: string) => page.getByRole('button', { name, exact: true }).click();
  const requestOf = (id: string) => dsh.model.requests.findLast(({ conversation }) => conversation === id);
  const isOnDisk = (id: string) =>
    readdirSync(join(dsh.home, 'sessions'), { recursive: true, encoding: 'utf8' }).some((path) =>
      path.endsWith(id),
    );

  /** The model answers none of the probes until a test puts its reply into `replies`. */
  async function startRun(count: number) {
    const before = dsh.model.requests.length;
    await page.getByRole('textbox', { name: 'Probes per run' }).fill(String(count));
    await press('Start');
    await eventually('the requests', () => dsh.model.requests.length === before + count);
    return dsh.model.requests.slice(before).map(({ conversation }) => conversation);
  }

  before(async () => {
    dsh = await ScriptedDsh.start();
    dsh.model.when(
      'two ropes',
      ({ conversation }) => eventually('a reply', () => replies.get(conversation)),
      say('Still here.'),
    );
    const settings = { 'scout.folder': folder, 'scout.concurrency': 4 };
    const runtimes = () => dsh.createRuntimes();
    window = await BareWindow.open({ folder: scratchFolder('workspace'), settings, runtimes });
  });
  after(async () => {
    await window?.close();
    await dsh?.dispose();
  });

  it('says what a run costs before the first one', async () => {
    await window.run('scout.openConsole');
    page = await window.page('scout.console');
    await page.getByText('spends tokens on your account. A run pauses at its cap of 50 probes').waitFor();
    assert.deepEqual([existsSync(folder), dsh.model.requests], [false, []]);
  });

  it('discards an old probe, while a hover rescues another', async () => {
    [old, rescued, caught, failed] = await startRun(4);
    await card(failed).waitFor();
    await new Controls(page).hoverUntil(card(rescued), card(rescued).and(page.locator('[data-held=true]')));
    replies.set(rescued, OLD);
    await card(rescued).getByText('Held').waitFor();
    replies.set(old, OLD);
    await card(old, 'discarded').waitFor();
    await eventually('the abort', () => requestOf(old).state === 'aborted');

    assert.equal(requestOf(rescued).state, 'streaming');
    await card(rescued).getByRole('button', { name: 'Keep' }).click();
    await card(rescued, 'kept-streaming').waitFor();
  });

  it("keeps a catch, shows a provider's error, and force-stops the rest", async () => {
    replies.set(caught, { reasoning: `I'll try ${MARKUP}\nFor now that is all.`, text: MARKUP });
    replies.set(failed, fail(`Out of quota ${MARKUP}`));
    await card(caught, 'kept').waitFor();
    await card(failed, 'error').getByText('Out of quota').waitFor();
    await eventually('the status bar', () =>
      editorState.statusItems.some(({ text, isShown }) => isShown && text.includes('Scout 4/4, 2 kept')),
    );
    await window.run('scout.forceStop');
    await card(rescued, 'pinned').waitFor();
    await eventually('the abort', () => requestOf(rescued).state === 'aborted');
  });

  it('shows markup as text, and lets the catch answer a follow-up', async () => {
    await card(caught).getByText(MARKUP).click();
    await page.locator('.entry.reasoning').getByText(MARKUP).waitFor();
    assert.deepEqual(await page.locator('mark').allTextContents(), ["I'll", 'For']);
    assert.equal(await page.locator('#root :is(img, b, a)').count(), 0);

    await page.getByRole('textbox', { name: 'Go on talking' }).fill('Are you there?');
    await press('Send');
    await page.locator('.entry.text', { hasText: 'Still here.' }).waitFor();
    assert.match(requestOf(caught).prompt, /two ropes[^]*Are you there\?/);
  });

  it('has no serious accessibility violation in any theme', async () => {
    const tokenLimit = page.getByRole('textbox', { name: 'Tokens per run' });
    await press('Back');
    await press('Self-Check');
    await page.getByText('Agrees with').waitFor();
    await window.assertAccessible('scout.console');

    await card(caught).locator('.probe-name').click();
    await page.locator('.entry.reasoning').waitFor();
    await tokenLimit.fill('many');
    await press('Start');
    await page.getByText('or leave it empty').waitFor();
    await window.assertAccessible('scout.console');
    await tokenLimit.fill('');
    await press('Back');
  });

  it('removes the logs of finished probes from disk at Clear', async () => {
    const probes = [old, failed, rescued, caught];
    assert.deepEqual(probes.map(isOnDisk), [true, true, true, true]);
    await press('Clear');
    for (const id of [old, failed]) await card(id).waitFor({ state: 'detached' });
    assert.deepEqual(probes.map(isOnDisk), [false, false, true, true]);
  });

  it('has its catches after a reload, and sweeps what the reload left behind', async () => {
    const orphans = await startRun(2);
    for (const id of orphans) replies.set(id, hang({ reasoning: 'Hmm.' }));
    for (const id of orphans) await card(id).getByText('Hmm.').waitFor();
    await window.reload();
    await eventually('the aborts', () => orphans.every((id) => requestOf(id).state === 'aborted'));
    page = await window.page('scout.console');
    await card(caught, 'kept').getByText(MARKUP).waitFor();
    await card(rescued, 'pinned').waitFor();
    await page.getByText('cap of 2 probes').waitFor();

    await page.getByText('2 earlier probes').waitFor();
    assert.deepEqual(orphans.map(isOnDisk), [true, true]);
    await press('Sweep');
    await page.getByText('2 earlier probes').waitFor({ state: 'detached' });
    assert.deepEqual([...orphans, rescued, caught].map(isOnDisk), [false, false, true, true]);
  });

  it('asks before Clear or Delete All takes a former catch, and spares a Keep', async () => {
    const questions: string[] = [];
    editorState.choose = (question) => (questions.push(question) < 3 ? 'Cancel' : 'Delete All');
    await card(rescued).getByRole('button', { name: 'Stop Keeping' }).click();
    await card(rescued).getByRole('button', { name: 'Keep', exact: true }).waitFor();
    for (const [index, name] of ['Clear', 'Delete All…'].entries()) {
      await press(name);
      await eventually('the question', () => questions.length > index);
    }
    assert.equal(isOnDisk(rescued), true);
    await press('Delete All…');
    await card(rescued).waitFor({ state: 'detached' });
    assert.deepEqual([rescued, caught].map(isOnDisk), [false, true]);
  });
});
