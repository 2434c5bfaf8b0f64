import type { Editor } from '../../test/support/editor';
import type { TowerFixture } from '../../test/support/tower';
import { call, say, type ScriptedModel } from '../scripted-model';
import { type Save, withoutSideBar } from './pages';

const ATTEMPTS = [
  {
    content: 'export const round = (value, digits) => Number(value.toFixed(digits));\n',
    report: 'Scripted report: added `round`, with `toFixed`.\n\n- **Halves can go down:** 1.005 becomes 1.',
  },
  {
    content:
      'export function round(value, digits) {\n  const shifted = Math.round(`${value}e${digits}`);\n  return Number(`${shifted}e-${digits}`);\n}\n',
    report:
      'Scripted report: added `round`, which shifts the exponent.\n\n| value | to 2 digits |\n| --- | --- |\n| 1.005 | 1.01 |\n| 2.5 | 2.5 |',
  },
];

/** Two attempts that real workers have made, checked and reviewed. */
export async function photographComparison(
  { fixture, model }: { fixture: TowerFixture; model: ScriptedModel },
  editor: Editor,
  save: Save,
  locale?: 'zh-cn',
) {
  const draft = { title: 'Round results to a number of digits', scope: ['src/round.js'], attempts: 2 };
  const missionIds = (await fixture.must('plan', { missions: [draft] })).missions.map(({ id }) => id);
  for (const [at, { content, report }] of ATTEMPTS.entries()) {
    model.when(
      `# Mission ${missionIds[at]}`,
      call('write', { file_path: 'src/round.js', content }),
      call('tower_commit', { message: draft.title }),
      call('tower_complete', { report }),
      say('Scripted: the mission is complete.'),
    );
  }
  await fixture.call('run', { missionIds });
  await fixture.review(missionIds[1]);
  await withoutSideBar(editor, async () => {
    await editor.onMission(locale ? '并排比较' : 'Compare Side by Side', missionIds[0]);
    await editor.webview().locator('.outcome.passed').nth(4).waitFor();
    await save('comparison');
  });
  await editor.command('View: Close All Editors');
}
