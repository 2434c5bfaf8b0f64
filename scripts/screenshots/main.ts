import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { hostLink } from '../../src/bridge/client';
import { Editor } from '../../test/support/editor';
import { createRepository, Folder } from '../../test/support/repository';
import { eventually } from '../../test/support/scratch';
import { TowerFixture } from '../../test/support/tower';
import { startDemo } from '../demo/demo';
import { MISSIONS } from '../demo/project';
import { bash, call } from '../scripted-model';
import { CACHE, ROOT } from '../toolchain/cache';
import { photographComparison } from './comparison';
import { photographBoard, photographPages, type Save } from './pages';
import { photographScout } from './scout';
import { recordThemes } from './themes';

type Locale = 'zh-cn' | undefined;

/** These go into the docs. The rest are for looking over, and go into `.cache/screenshots`. */
const PUBLISHED = /^(tower|review|mission-page|board|comparison|scout-console|scout-conversation)$/;

/** `npm run screenshots [-- en|zh-cn]` photographs every view. With `themes`, it records the editor's colours. */
export async function main([language]: string[]) {
  if (language === 'themes') return recordThemes();
  const locales = ([undefined, 'zh-cn'] as const).filter(
    (locale) => !language || language === (locale ?? 'en'),
  );
  if (locales.length === 0) throw new Error('Usage: npm run screenshots [-- en|zh-cn|themes]');
  for (const locale of locales) await photograph(locale);
}

async function photograph(locale: Locale) {
  // Transcripts show paths, and this one says nothing of the machine.
  const home = mkdtempSync(join(tmpdir(), 'demo-'));
  const demo = await startDemo(home, 0);
  const settings = { ...demo.settings, 'workbench.startupEditor': 'none', 'editor.minimap.enabled': false };
  const viewport = { width: 1280, height: 800 };
  const editor = await Editor.start({ folder: demo.folder, env: demo.env, settings, locale, viewport });
  const save: Save = async (name, part) => {
    const folder = PUBLISHED.test(name) && !locale ? join(ROOT, 'docs/images') : join(CACHE, 'screenshots');
    console.log(await editor.screenshot(join(folder, `${name}${locale ? `.${locale}` : ''}.png`), part));
  };
  try {
    await widenSideBar(editor);
    const fixture = await stage(demo, editor);
    await photographTower(editor, save);
    await photographPages(editor, save, locale);
    await editor.command('View: Close All Editors');
    if (await editor.panel.isVisible()) await editor.command('View: Toggle Panel Visibility');
    await photographComparison({ fixture, model: demo.model }, editor, save, locale);
    await photographScout(editor, save, locale);
    await photographExtremes(editor, save, locale);
  } catch (error) {
    await save('failed');
    throw error;
  } finally {
    await editor.stop();
    await demo.stop();
    rmSync(home, { recursive: true });
  }
}

async function widenSideBar(editor: Editor) {
  await editor.showTower();
  const { x, width } = (await editor.sideBar.boundingBox())!;
  await editor.page.mouse.move(x + width, 300);
  await editor.page.mouse.down();
  await editor.page.mouse.move(x + 420, 300);
  await editor.page.mouse.up();
}

/** Real workers take the demo's missions to five different states. */
async function stage({ folder, model }: Awaited<ReturnType<typeof startDemo>>, editor: Editor) {
  const fixture = await TowerFixture.on(new Folder(folder), { hostLink });
  const [path, content] = Object.entries(MISSIONS[1].files)[0];
  model.when(
    '# Mission M2',
    call('read', { file_path: path }),
    call('write', { file_path: path, content }),
    call('tower_commit', { message: MISSIONS[1].title }),
    call('tower_mission', { taskDone: 1 }),
    ...Array(20).fill(bash('node --test --watch')),
  );
  await editor.row('M1').waitFor();
  await eventually('the host', () => fixture.stateDir.has('bridge.json'));
  for (const missionId of ['M1', 'M2', 'M3']) await fixture.must('spawn', { missionId });
  const finding = {
    type: 'bug',
    title: 'Negative distances are accepted',
    summary: 'A sample finding.',
    location: 'src/distance.js:1',
  };
  await fixture.must('finding', finding);
  await editor.row(/M2.*--watch/).waitFor();
  await eventually(
    'the other workers',
    async () => (await fixture.must('roster')).roster.filter(({ state }) => state === 'idle').length === 2,
  );
  await fixture.completed(
    { 'src/distance.js': 'export const toKilometres = (miles) => miles * 1.61;\n', 'src/speed.js': '' },
    ['src/speed.js'],
    { title: 'Convert speeds' },
  );
  await fixture.must('check', { missionId: 'M1' });
  await editor.row(/M1.*(can merge|可合并)/).waitFor();
  return fixture;
}

async function photographTower(editor: Editor, save: Save) {
  await editor.row('M1').click();
  await editor.webview().getByText('Scripted report').first().waitFor();
  await editor.row('M1').hover();
  await save('tower');
  await editor.command('View: Close All Editors');
  const [missions, , inbox, findings] = await editor.sideBar.locator('.pane-header').all();
  const toggle = async () => {
    for (const header of [missions, inbox, findings]) await header.locator('.twisty-container').click();
  };
  await toggle();
  await editor.row('F1').waitFor();
  await save('records', editor.sideBar);
  await toggle();
}

async function photographExtremes(editor: Editor, save: Save, locale: Locale) {
  const fixture = await TowerFixture.on(
    createRepository({ 'src/app/main.ts': '', 'src/app/view.ts': '', 'docs/index.md': '' }),
  );
  await editor.open(fixture.repo.path);
  await editor.showTower();
  await editor.command(locale ? 'Tower: 入门' : 'Tower: Get Started');
  await editor.page.locator('.getting-started-step.expanded').waitFor();
  await editor.sideBar
    .getByRole('button', { name: locale ? '新建任务' : 'New Mission', exact: true })
    .waitFor();
  await save('missions-0');
  await photographBoard(editor, save, '0', locale);

  const long = locale
    ? '让上传在网络中断之后从断点继续，并在界面上显示进度'
    : 'Let uploads go on after the network drops, and show how far they are ';
  const missions = Array.from({ length: 194 }, (_, index) => ({
    title: long.repeat(1 + (index % 4)),
    scope: [`part-${index}`],
  }));
  for (const index of [1, 2, 3, 4, 5, 6]) {
    await fixture.completed({ [`${index}.txt`]: long }, [index > 4 ? `${index}.txt` : 'docs'], {
      title: long,
    });
  }
  await fixture.must('plan', { missions });
  await editor.row(/194$/).waitFor();
  await editor.setTheme('light');
  await photographBoard(editor, save, '200', locale);
  await editor.command(locale ? 'Tower: 新建任务…' : 'Tower: New Mission…');
  await editor.answer('1/3', long);
  await editor.pick(/^src\/app/);
  await editor.choices.locator('.codicon-pass').waitFor();
  await save('missions-200');
}
