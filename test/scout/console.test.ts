import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import type { Browser, Page } from 'playwright-core';
import { todaysStyle, unheardOfStyle } from '../../scripts/demo/styles';
import { NOTICES, PROBLEMS } from '../../src/scout/messages';
import { DEFAULT_CONFIG } from '../../src/scout/settings';
import { pageHtml } from '../../src/views/ui/page-html';
import { launchBrowser } from '../support/editor-browser';
import { Controls } from '../support/editor-controls';
import { eventually, scratchFolder } from '../support/scratch';
import { withFailingDisk } from './failing-disk';
import { Harness, NEW, OLD } from './harness';

const root = join(__dirname, '../..');
const ORIGIN = 'http://127.0.0.1';
const translationsIn = (file: string) => JSON.parse(readFileSync(join(root, 'l10n/zh-cn', file), 'utf8'));
const chinese = { ...translationsIn('scout.json'), ...translationsIn('disks.json') };

const EDITOR_API = `
  document.addEventListener('DOMContentLoaded', () => {
    document.body.style.setProperty('--vscode-font-size', '13px');
    document.body.style.setProperty('--vscode-font-family', 'sans-serif');
  });
  window.acquireVsCodeApi = () => ({
    getState: () => JSON.parse(sessionStorage.state ?? 'null') ?? undefined,
    setState: (state) => (sessionStorage.state = JSON.stringify(state)),
    postMessage: (message) => askPanel(message).then((reply) => reply && postMessage(reply)),
  });`;

const CLIPPED = `[...document.querySelectorAll('.console *')].filter((element) => {
  const box = element.getBoundingClientRect();
  if (!element.checkVisibility({ visibilityProperty: true }) || box.width === 0) return false;
  const pane = element.closest('aside, main').getBoundingClientRect();
  const overflows = element.scrollWidth > element.clientWidth + 1 && getComputedStyle(element).display !== 'inline';
  const shortens = element.matches('.probe-name, select, .threshold, .codicon, .probe-head');
  return box.left < pane.left - 1 || box.right > pane.right + 1 || (overflows && !shortens);
}).map((element) => element.outerHTML.slice(0, 120))`;

describe('the built console', () => {
  const assets = scratchFolder('console');
  let browser: Browser;
  let page: Page;
  /** What the page has asked of the host. */
  let sent;

  before(async () => {
    const entryPoints = [join(root, 'webview/scout/main.tsx')];
    buildSync({ entryPoints, outfile: join(assets, 'scout.js'), bundle: true, loader: { '.ttf': 'file' } });
    browser = await launchBrowser();
  });
  afterEach(() => page?.close());
  after(() => browser?.close());

  /** The page under its real policy, on the real dispatcher. No request leaves the browser. */
  async function show(h: Harness, { width = 900, height = 600, translations = {} } = {}) {
    page = await browser.newPage({ viewport: { width, height } });
    const urls = { scriptUrl: '/scout.js', styleUrl: '/scout.css', assetSource: ORIGIN };
    const body = pageHtml({ title: 'Scout', language: 'en', translations, ...urls });
    await page.route('**/*', (route) => {
      const { pathname } = new URL(route.request().url());
      return route.fulfill(
        pathname === '/' ? { body, contentType: 'text/html' } : { path: join(assets, pathname) },
      );
    });
    sent = [];
    const handlers = {
      state: () => h.state,
      dispatch: (action) => (sent.push(action), h.scout.dispatch(action)),
      editProfile: (folder) => void sent.push({ action: 'edit', folder }),
      settings: () => ({ ...DEFAULT_CONFIG, ...h.settings }),
    };
    await page.exposeFunction(
      'askPanel',
      async ({ id, name, params }) => id && { type: 'reply', id, result: await handlers[name](params) },
    );
    await page.addInitScript(EDITOR_API);
    await page.goto(ORIGIN);
    await page.locator('.footer').waitFor();
  }

  const card = (id: string) => page.locator(`[data-id="${id}"]`);
  /** The console gives up a hold that is acknowledged late, and asks again when the pointer moves. */
  const hold = (id: string) =>
    new Controls(page).hoverUntil(card(id), card(id).and(page.locator('[data-held=true]')));

  for (const [language, translations] of Object.entries({ English: {}, Chinese: chinese })) {
    it(`clips nothing and keeps the footer in view, in ${language}`, async () => {
      const h = await Harness.running({ concurrency: 5, maxProbes: 5, discardBelow: 0.05, keepAbove: 0.99 });
      await h.finish(
        h.ids[0],
        `I'll ${'unbroken'.repeat(99)}\nI am\nI have\nI need\nFor\nwe\nlet us\nI think`,
      );
      await h.act('rename', { id: h.ids[0], title: 'A long title '.repeat(20) });
      await h.finish(h.ids[1], 'Hmm', 'error');
      h.think(h.ids[2], OLD);
      h.think(h.ids[3], NEW);
      await show(h, { translations });
      await page.evaluate(`document.querySelectorAll('details').forEach((fold) => (fold.open = true))`);

      for (const view of ['list', 'conversation']) {
        for (const [width, height] of [
          [1400, 900],
          [600, 700],
          [600, 360],
          [400, 700],
        ]) {
          await page.setViewportSize({ width, height });
          const where = `the ${view} at ${width} x ${height}`;
          assert.deepEqual(await page.evaluate(CLIPPED), [], where);
          const footer = await page.locator('.footer').boundingBox();
          assert.ok(footer.y >= 0 && footer.y + footer.height <= height, where);
          assert.ok((await page.locator('.scroller').last().boundingBox()).height > 80, where);
          assert.equal(await page.evaluate('document.documentElement.scrollHeight'), height, where);
        }
        if (view === 'list') await card(h.id).locator('.probe-name').click();
        await page.locator('.entry.reasoning').waitFor();
      }
    });
  }

  it('shows a Keep as unsaved until the disk has it', async () => {
    const h = await Harness.running();
    await withFailingDisk(h.settings.folder, 'ENOSPC', async () => {
      await h.finish(h.id, NEW);
      await show(h);
      await card(h.id).getByText('Keep not saved yet').waitFor();
      await page.getByText('Leave this window open').waitFor();
    });
    await h.clock.advance(2000);
    await card(h.id).getByText('Caught').waitFor();
    assert.equal(await page.getByText('not saved').count(), 0);
  });

  it('keeps the held card still while cards above it go and banners come', async () => {
    const h = await Harness.running({ concurrency: 4, maxProbes: 4 });
    const [first, second, held] = h.ids;
    await h.finish(first, OLD);
    await h.finish(second, OLD);
    await show(h, { height: 800 });
    await hold(held);
    const { y } = await card(held).boundingBox();

    await h.act('clear');
    await card(second).waitFor({ state: 'detached' });
    assert.ok(Math.abs((await card(held).boundingBox()).y - y) <= 1);
    h.runtime.canDelete = false;
    await h.act('refresh');
    await page.getByText('cannot delete').waitFor();
    assert.ok(Math.abs((await card(held).boundingBox()).y - y) <= 1);
    assert.equal(h.card(held).held, true);
  });

  it('follows new probes, but not while the pointer is in the list', async () => {
    const h = await Harness.running({ concurrency: 6, maxProbes: 9 });
    await show(h);
    const endIsInView = async () => {
      const { y, height } = await page.locator('.card').last().boundingBox();
      return y + height <= 600;
    };
    await eventually('the end of the list', endIsInView);
    await card(h.ids[5]).hover();
    await h.finish(h.id);
    await page.locator('.card').nth(6).waitFor();
    assert.equal(await endIsInView(), false);
    await page.mouse.move(10, 10);
    await eventually('the end of the list', endIsInView);
  });

  it('does not restart the fade line on a poll', async () => {
    const h = await Harness.running();
    h.think(h.id, OLD);
    await show(h);
    const animation = `document.querySelector('.fade-line').getAnimations()[0]`;
    await page.evaluate(`void (window.first = ${animation})`);
    await h.clock.advance(500);
    h.think(h.id, 'More.');
    await page.getByText('More.').waitFor();
    assert.equal(await page.evaluate(`window.first !== undefined && window.first === ${animation}`), true);
  });

  it('holds a probe for as long as it is open, wherever the pointer goes', async () => {
    const h = await Harness.running();
    h.think(h.id, OLD);
    await show(h);
    await card(h.id).locator('.preview').click();
    await page.locator('mark', { hasText: 'Let me' }).waitFor();
    await page.mouse.move(10, 10, { steps: 3 });
    h.think(h.id, 'More.');
    await page.locator('.entry', { hasText: 'More.' }).waitFor();
    await eventually('the hold', () => h.card(h.id).held);
    await h.clock.advance(20_000);
    assert.equal(h.card(h.id).status, 'pending-discard');
    await button('Back').click();
    await eventually('the release', () => !h.card(h.id).held);
  });

  it('names a wrong setting beside its field, even in a closed fold, and starts nothing', async () => {
    const h = await Harness.create({ minOpenings: 99 });
    await show(h);
    await page.getByText('cap of 1 probes').waitFor();
    await page.getByRole('textbox', { name: 'At once' }).fill('two');
    await page.getByRole('button', { name: 'Start' }).click();
    await page.locator('.field', { hasText: 'At once' }).getByText(PROBLEMS.concurrency).waitFor();
    await page.locator('.field', { hasText: 'Votes before' }).getByText(PROBLEMS.minOpenings).waitFor();
    assert.equal(h.runtime.count('open'), 0);
  });

  it('works by keyboard alone, from Start to a follow-up', async () => {
    const h = await Harness.create();
    await show(h);
    const tabTo = async (name: string, role: 'button' | 'textbox' = 'button') => {
      const focused = page.getByRole(role, { name, exact: true }).and(page.locator(':focus'));
      for (let presses = 0; (await focused.count()) === 0; presses++) {
        assert.ok(presses < 40, `Tab does not reach ${name}`);
        await page.keyboard.press('Tab');
      }
    };
    const enter = async (text = '') => {
      await page.keyboard.type(text);
      await page.keyboard.press('Enter');
    };
    await tabTo('Start');
    await enter();
    const id = await eventually('the probe', async () => (await h.streaming())[0]);
    await h.finish(id, OLD);
    await page.getByText('About to be discarded').waitFor();
    await tabTo('Probe 1');
    await eventually('the hold', () => h.card(id).held);
    await tabTo('Rename');
    await enter();
    await page.getByRole('textbox', { name: 'Title' }).waitFor();
    await enter('Mine');
    await page.getByRole('button', { name: 'Mine' }).waitFor();
    await page.keyboard.press('Shift+Tab');
    await page.keyboard.press('Shift+Tab');
    await enter();
    await page.locator('.entry.reasoning').waitFor();
    await tabTo('Go on talking', 'textbox');
    await enter('More');
    await page.locator('.entry.prompt', { hasText: 'More' }).waitFor();
    await page.keyboard.press('Escape');
    await page.locator('.card .probe-name:focus').waitFor();
    assert.deepEqual([h.card(id).title, h.runtime.count('prompt')], ['Mine', 2]);
  });

  const button = (name: string) => page.getByRole('button', { name, exact: true });

  it('keeps an unsent message while the page is unloaded', async () => {
    const h = await Harness.running();
    await h.finish(h.id, NEW);
    await show(h);
    const box = page.getByRole('textbox', { name: 'Go on talking' });
    await card(h.id).locator('.probe-name').click();
    await box.fill('Half a question');
    await page.reload();
    await card(h.id).locator('.probe-name').click();
    assert.equal(await box.inputValue(), 'Half a question');
  });

  it("makes the classifier's Keep the person's own, which a later verdict leaves alone", async () => {
    const h = await Harness.running();
    h.think(h.id, NEW);
    await show(h);
    await button('Keep').click();
    await button('Stop Keeping').waitFor();
    await h.finish(h.id, OLD);
    assert.equal(h.card(h.id).status, 'pinned');
  });

  it('never lets a catch go at a click that was meant for Keep', async () => {
    const h = await Harness.running();
    h.think(h.id, NEW);
    await show(h);
    await page.clock.install();
    await page.clock.pauseAt(Date.now() + 60_000);
    await button('Keep').click();
    await button('Stop Keeping').click();
    await page.clock.runFor(1000);
    await button('Stop Keeping').dispatchEvent('click', { detail: 2 });
    await button('Stop Keeping').click();
    await button('Keep').waitFor();
    assert.deepEqual(
      sent.filter(({ action }) => action.endsWith('protect')).map(({ action }) => action),
      ['protect', 'unprotect'],
    );
  });

  it('says what a probe waits for, that a catch was cut off, and gives back a failed follow-up', async () => {
    const h = await Harness.running({ concurrency: 3, maxProbes: 3 });
    const [caught, hung, limited] = h.ids;
    h.think(caught, NEW);
    h.runtime.emit(limited, { type: 'retry', reason: 'Too many requests.' });
    await h.clock.advance(30_000);
    await show(h);
    await card(hung)
      .getByText(/Silent for 3\d s/)
      .waitFor();
    await card(limited).getByText('asking again: Too many requests.').waitFor();
    await h.act('force-stop');
    await card(caught).getByText('Kept, cut off').click();

    const box = page.getByRole('textbox', { name: 'Go on talking' });
    await box.fill('A long question');
    await button('Send').click();
    await eventually(
      'the follow-up',
      async () => h.runtime.count('prompt', caught) === 2 && !(await box.inputValue()),
    );
    await h.finish(caught, '', 'error');
    await page.getByRole('alert').getByText('Quota used.').waitFor();
    await eventually('the text', async () => (await box.inputValue()) === 'A long question');
  });

  it('names a missed sample by its probe, and takes the report down once a sample changes', async () => {
    const h = await Harness.running();
    await h.finish(h.id, OLD);
    await h.act('label', { id: h.id, label: 'rollout' });
    await show(h);
    await page.locator('.footer .cost').waitFor();
    await button('Self-Check').click();
    await page.getByText('Probe 1: Let me think.').waitFor();
    await h.act('label', { id: h.id, label: null });
    await page.getByText('Agrees with').waitFor({ state: 'detached' });
  });

  it('shows the cost before a start, takes 10,000 for a number, and acts on the folder in the form', async () => {
    const h = await Harness.create();
    const folder = scratchFolder('typed');
    await show(h);
    await page.getByRole('textbox', { name: 'Probes per run' }).fill('10,000');
    await page.getByText(/^10,000 probes, about [\d,]+ tokens$/).waitFor();
    await page.getByRole('combobox', { name: 'Reasoning effort' }).selectOption('off');
    await page.getByText(NOTICES.effortOff).waitFor();
    await page.evaluate(`document.querySelectorAll('details').forEach((fold) => (fold.open = true))`);
    await page.getByRole('textbox', { name: 'Folder' }).fill(folder);
    await button('Edit Phrases').click();
    await button('Delete All…').click();
    await eventually('both', () => sent.filter((request) => request.folder === folder).length === 2);
  });

  it('records a baseline, and shows a run against it with nothing clipped', async () => {
    const h = await Harness.create({ concurrency: 6, maxProbes: 6 });
    await show(h, { width: 600, height: 700 });
    await page.getByText(/^30 probes, about/).waitFor();
    await button('Record Baseline').click();
    await eventually('the recording', () => h.state.running);
    await h.answerAll((id, index) => h.think(id, todaysStyle(index)));
    await page.getByText(/^Strict: \d+ of 30/).waitFor();
    await h.act('start', { config: { detector: 'baseline' } });
    await h.answerAll((id, index) => h.finish(id, (index === 0 ? unheardOfStyle : todaysStyle)(index)));
    await page.getByText(/1 of 6 probes differ from the baseline\. Chance alone/).waitFor();
    assert.equal(await page.locator('.dot').count(), 36);
    assert.deepEqual(await page.evaluate(CLIPPED), []);

    await page.locator('.dot.tone-good').click();
    await page.locator('mark').first().waitFor();
    await button('New style').click();
    await button('Remove Label').click();
    await button('New style').and(page.locator('[aria-pressed=false]')).waitFor();
  });

  it('releases the hold of a card that leaves the page under the pointer', async () => {
    const h = await Harness.running();
    await h.act('protect', { id: h.id });
    await show(h);
    await page.getByText('Kept Only').click();
    await hold(h.id);
    await h.act('unprotect', { id: h.id });
    await eventually('the release', () => !h.card(h.id).held);
  });

  it('takes a second click on Pause for no Resume, and resumes only under the settings that it shows', async () => {
    const h = await Harness.running({ maxProbes: 5 });
    await show(h);
    await page.clock.install();
    await page.clock.pauseAt(Date.now() + 60_000);
    await button('Pause').click();
    await button('Resume').click();
    await page.clock.resume();
    h.settings.maxTokens = 1000;
    await button('Start').waitFor();
    assert.equal(h.state.paused, true);
  });

  it("has a translation of each of the host's fixed messages", () => {
    const untranslated = Object.values({ ...PROBLEMS })
      .concat(Object.values(NOTICES))
      .filter((text) => !chinese[text]);
    assert.deepEqual(untranslated, []);
  });
});
