import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import type { Locator, Page } from 'playwright-core';
import { hang } from '../../scripts/scripted-model';
import type { ConversationEvent, ConversationRequest } from '../../src/agents/runtime';
import { assertInertMarkdown, hostileMarkdown } from '../support/hostile-markdown';
import { eventually } from '../support/scratch';
import { ScriptedAgent } from '../support/scripted-agent';
import { TowerFixture } from '../support/tower';
import { BareWindow } from './support/bare-window';
import { editorState } from './support/stand-in-vscode';

const HOSTILE = hostileMarkdown();

describe('the transcript on the mission page', () => {
  const agent = new ScriptedAgent();
  const requested: string[] = [];
  let conversation: ConversationRequest;
  let fixture: TowerFixture;
  let window: BareWindow;
  let page: Page;

  /** As if the agent had done this in the turn that never ends. */
  const emit = (...events: ConversationEvent[]) => events.forEach(conversation.onEvent);
  const call = (id: string, name: string, input: object) =>
    ({ type: 'tool-call', id, name, input: JSON.stringify(input) }) as const;
  const result = (id: string, text: string, more = {}) =>
    ({ type: 'tool-result', id, text, isError: false, ...more }) as const;
  const command = (text: string, output: string) => [
    call(text, 'bash', { command: text }),
    result(text, output),
  ];
  const entry = (text: string) => page.locator('.entry', { hasText: text });
  const button = (name: string) => page.getByRole('button', { name, exact: true });
  const topOf = async (target: Locator) => Math.round((await target.boundingBox()).y);
  /** A box scrolls by whole pixels, and its lines may lie between them. */
  const assertStillAt = async (target: Locator, top: number) => {
    const now = await topOf(target);
    assert.ok(Math.abs(now - top) <= 1, `It moved from ${top} to ${now}.`);
  };
  const opened = () => window.passedOn.filter(([id]) => id === 'vscode.open');

  before(async () => {
    fixture = await TowerFixture.create({ 'src/tax.js': 'old\n' }, { 'spawn.workerAgent': 'dsh' });
    const dsh = { open: (request: ConversationRequest) => agent.open((conversation = request)) };
    window = await BareWindow.open({ folder: fixture.repo.path, runtimes: () => ({ dsh: dsh as never }) });
    agent.when('You are worker-m1', hang(), hang());
    await window.run('tower.openMission', {
      missionId: await fixture.plan(['src/**'], { context: HOSTILE }),
    });
    page = await window.page('tower.mission');
    page.on('request', (request) => requested.push(request.url()));
    await button('Spawn Worker').click();
    await eventually('the turn', () => agent.requests.length > 0);
  });
  after(() => window?.close());

  it('shows commands with their ends and exit statuses, an edit as a diff, and a sentence for Tower', async () => {
    const file = join(conversation.cwd, 'src/tax.js');
    emit(
      call('a', 'bash', { command: 'npm test' }),
      call('b', 'edit', { file_path: file, old_string: 'old', new_string: 'new' }),
      call('c', 'tower_commit', { message: 'Add the tax' }),
      result('c', '{"ok":true,"commit":"1234567890","files":["src/tax.js"]}'),
      result('b', 'Updated'),
    );
    await entry('npm test').getByText('under way').waitFor();
    emit(
      result('a', `${'ok - adds up all of the prices\n'.repeat(400)}not ok at ${file}:1`, { exitCode: 1 }),
    );
    await entry('npm test').getByText('exit 1').waitFor();
    assert.match(await entry('npm test').locator('.output').innerText(), /^ok .*not ok at src\/tax\.js:1$/s);
    assert.deepEqual(await entry('Edit file').locator('.removed, .added').allTextContents(), [
      '-old\n',
      '+new\n',
    ]);
    assert.equal((await entry('Add the tax').innerText()).trim(), 'Committed “Add the tax”');
  });

  it('opens a file of the worktree by keyboard, and none that a link or a path leads out to', async () => {
    await entry('npm test').getByRole('link', { name: 'src/tax.js:1' }).press('Enter');
    const [, uri, options] = await eventually('the file', () => opened()[0]);
    assert.deepEqual(uri, { fsPath: join(conversation.cwd, 'src/tax.js') });
    assert.equal((options as { selection: { line: number } }).selection.line, 0);

    symlinkSync(join(fixture.repo.path, 'src'), join(conversation.cwd, 'out'), 'junction');
    emit({ type: 'text', text: 'See [the way out](out/tax.js).' });
    await page.getByRole('link', { name: 'the way out' }).click();
    await page.getByRole('alert').getByText('out/tax.js is not among the files of M1.').waitFor();
    await button('Dismiss').click();
    const { target } = editorState.panels.get('tower.mission').saved as { target: object };
    for (const path of [join(fixture.repo.path, 'src/tax.js'), '../M1/../..']) {
      const request = { type: 'request', id: path, name: 'openFile', params: { target, path } };
      const answer = await page.evaluate(`new Promise((resolve) => {
        addEventListener('message', ({ data }) => data.id === ${JSON.stringify(path)} && resolve(data.type));
        toPanel(${JSON.stringify(JSON.stringify(request))});
      })`);
      assert.equal(answer, 'failure');
    }
    assert.equal(opened().length, 1);
  });

  it('leaves hostile Markdown inert wherever it is rendered, and is accessible in every theme', async () => {
    emit(
      { type: 'reasoning', text: HOSTILE },
      { type: 'text', text: HOSTILE },
      call('d', 'tower_complete', { report: HOSTILE }),
      result('d', JSON.stringify({ ok: false, blockers: [{ detail: HOSTILE }] })),
      call('e', 'tower_review', { findings: [{ file: 'a', text: HOSTILE }] }),
      ...command(HOSTILE, HOSTILE),
    );
    await fixture.must('send', { to: 'worker-m1', subject: 'Look', body: HOSTILE });
    await page.locator('.entry.message').waitFor();
    await entry('exit status unknown').waitFor();
    await page.locator('.toggle[aria-expanded=false]').evaluateAll((all: HTMLElement[]) => {
      for (const toggle of all) toggle.click();
    });
    const places = ['.reasoning', '.answer', '.message'].map((kind) => page.locator(kind).last());
    places.push(
      entry('Complete the mission'),
      entry('Give a verdict'),
      page.getByRole('region', { name: 'Brief' }),
    );
    for (const place of places) await assertInertMarkdown(place);
    assert.equal(await page.locator('#root :is(img, iframe, script, style, b)').count(), 0);
    assert.deepEqual(
      requested.filter((url) => !url.includes('codicon')),
      [],
    );
    await window.assertAccessible('tower.mission');
  });

  it('moves nothing that is being read or open, as results come above it and the window moves on', async () => {
    const steps = (from: number, count: number) =>
      Array.from({ length: count }, (_, index) => command(`step ${from + index}.`, 'a\nb')).flat();
    await button('Scroll to the End').click();
    emit(
      call('slow', 'bash', { command: 'slow' }),
      ...command('read me', 'line\n'.repeat(30)),
      ...steps(0, 10),
    );
    await entry('step 9.').waitFor();
    const toggle = entry('read me').getByRole('button');
    await toggle.press('Enter');
    const before = await topOf(toggle);

    emit(result('slow', 'late\n'.repeat(6), { exitCode: 0 }), ...steps(10, 150));
    await entry('step 159.').waitFor();
    await entry('slow').getByText('exit 0').waitFor();
    emit(...steps(160, 5));
    await entry('step 164.').waitFor();
    await assertStillAt(toggle, before);
    assert.equal(await toggle.getAttribute('aria-expanded'), 'true');

    // The editor unloads the page whenever another tab hides it.
    const panel = editorState.panels.get('tower.mission');
    const reopen = async () => {
      await page.close();
      panel.page = undefined;
      page = await window.page('tower.mission');
    };
    await reopen();
    const again = entry('read me').getByRole('button', { expanded: true });
    await assertStillAt(again, before);

    await button('Scroll to the End').click();
    await eventually('the place to be given up', () => !JSON.stringify(panel.saved).includes('"place"'));
    await reopen();
    await button('Show Earlier').focus();
    const first = page.locator(`[data-id="${await page.locator('.entry').first().getAttribute('data-id')}"]`);
    const top = await topOf(first);
    await page.keyboard.press('Enter');
    await entry('read me').getByRole('button', { expanded: true }).waitFor();
    await assertStillAt(first, top);
  });

  it('has the conversation within reach beside the side bar at 1024×768', async () => {
    await page.setViewportSize({ width: 676, height: 676 });
    await button('Conversation').press('Enter');
    const { y, height } = await button('Send').boundingBox();
    assert.ok(y + height <= 676 && (await page.locator('.entries').boundingBox()).height > 300);
    assert.equal(await page.getByRole('region', { name: 'Brief' }).count(), 0);
  });

  it('shows a message at once, says that it waits for a paused mission, and then that it was read', async () => {
    await fixture.must('mission', { missionId: 'M1', status: 'paused' });
    await page.getByRole('textbox', { name: 'Message to worker-m1' }).fill('Use **cents**.');
    await page.keyboard.press('Enter');
    const message = entry('Use cents.');
    await message.getByText('Waiting: the mission is paused.').waitFor();
    await eventually('the message to be in sight', async () => (await topOf(message)) < 676);
    await button('Resume').click();
    await message.getByText('It has been read.').waitFor();
    await eventually('the next turn', () => agent.requests.length > 1);
    emit({ type: 'text', text: 'In cents, then.' });
    await entry('In cents, then.').waitFor();
    assert.equal(await entry('Use cents.').count(), 1);
  });

  it('shows Markdown that would hold up the page as it was written', async () => {
    const texts = {
      deep: `${'>'.repeat(5000)} deep`,
      huge: `${'*a* '.repeat(20_000)}huge`,
      wide: `wide\n\n${'|a'.repeat(3000)}|\n${'|-'.repeat(3000)}|\n${'a\n'.repeat(3000)}`,
    };
    for (const [name, text] of Object.entries(texts)) emit(...command(name, ''), { type: 'text', text });
    emit(...command('nested', ''), {
      type: 'text',
      text: `${'*a **a '.repeat(1500)}core${' a** a*'.repeat(1500)}`,
    });
    await page.locator('.answer', { hasText: 'core' }).waitFor();
    assert.deepEqual(
      await page.locator('.answer > .verbatim').allTextContents(),
      Object.values(texts).map((text) => text.trim()),
    );
  });

  it('loses no words to Markdown, and hides no address', async () => {
    const table = '| command | result |\n| - | - |\n| `npm test | tee log` | FAILED |';
    const prose =
      '[tests]: FAILED\n\npkg/__init__.py, [lib/a.js](.env), [notes](/etc/passwd), 另见src/tax.js的注释';
    emit(...command('table', ''), { type: 'text', text: table }, ...command('prose', ''), {
      type: 'text',
      text: prose,
    });
    const answer = page.locator('.answer', { hasText: '另见' });
    await answer.waitFor();
    assert.deepEqual(await answer.locator('p').allTextContents(), [
      '[tests]: FAILED',
      'pkg/__init__.py, lib/a.js (.env), notes (/etc/passwd), 另见src/tax.js的注释',
    ]);
    await answer.getByRole('link', { name: 'src/tax.js', exact: true }).waitFor();
    assert.equal(await page.locator('.answer', { hasText: 'tee log' }).textContent(), table);
  });

  it('leaves a hostile report and review inert, and opens a file at its commit once the worktree is gone', async () => {
    const { id, tree, worker } = await fixture.start(['lib/**']);
    tree.commit({ 'lib/a b.js': 'a' });
    await fixture.must('complete', { report: `See [it](<lib/a b.js>).\n\n${HOSTILE}` }, worker);
    await fixture.review(id, { findings: [{ text: HOSTILE }] });
    await fixture.must('land', { missionIds: [id] });
    await fixture.must('teardown', {});
    assert.equal((await fixture.mission(id)).worktree, null);
    await window.run('tower.openMission', { missionId: id });
    for (const name of ['Report', 'Reviews']) await assertInertMarkdown(page.getByRole('region', { name }));
    await page.getByRole('link', { name: 'it', exact: true }).click();
    const [, uri] = await eventually('the file', () => opened()[1]);
    const { path, commit } = JSON.parse((uri as { query: string }).query);
    assert.deepEqual([path, commit], ['lib/a b.js', fixture.repo.git('rev-parse', 'HEAD')]);
  });
});
