import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { contributes } from '../../package.json';
import { actionsFor, APPLIES, buttonsFor } from '../../src/views/missions/actions';
import { standingOf } from '../../src/views/missions/standing';
import { Yard } from '../support/tower';

describe('where a mission stands in the tree', () => {
  const inline = contributes.menus['view/item/context'].filter(({ group }) => group.startsWith('inline'));
  const cases: [string, (yard: Yard) => Promise<unknown>, string, string[]][] = [
    ['planned', (yard) => yard.plan(['a']), 'planned', ['spawnWorker']],
    ['done by hand', (yard) => yard.start(['a']), 'working', ['commit', 'complete', 'showChanges']],
    ['completed', (yard) => yard.completed({ a: '1' }), 'ready', ['showChanges', 'preflight', 'merge']],
    [
      'behind the base',
      (yard) => yard.completed({ a: '1' }).then(() => yard.repo.commit({ b: '1' })),
      'ready',
      ['showChanges', 'preflight', 'land'],
    ],
    [
      'in conflict with the base',
      (yard) => yard.completed({ a: '1' }).then(() => yard.repo.commit({ a: '2' })),
      'needs-you',
      ['showChanges', 'preflight', 'merge'],
    ],
    [
      'outside its scope',
      (yard) => yard.completed({ b: '1' }, ['a']),
      'needs-you',
      ['showChanges', 'preflight', 'merge'],
    ],
    [
      'after another',
      (yard) => yard.plan(['a']).then((id) => yard.completed({ b: '1' }, ['b'], { deps: [id] })),
      'waiting',
      ['showChanges', 'preflight', 'merge'],
    ],
    [
      'without its worktree',
      (yard) => yard.start(['a']).then(({ tree }) => rmSync(tree.path, { recursive: true })),
      'needs-you',
      ['commit', 'complete', 'showChanges'],
    ],
    ['abandoned', (yard) => yard.plan(['a']).then((id) => yard.abandon(id)), 'closed', []],
  ];
  for (const [name, arrange, standing, buttons] of cases) {
    it(`${name}: ${standing}`, async () => {
      const yard = await Yard.create();
      await arrange(yard);
      const summary = (await yard.tower.overview()).missions.at(-1)!;
      assert.deepEqual([standingOf(summary), buttonsFor(summary)], [standing, buttons]);
      assert.equal(actionsFor(summary).includes('undo'), standing === 'closed');
      for (const button of buttons) {
        assert.ok(
          inline.some(({ command }) => command === `tower.${button}`),
          button,
        );
      }
    });
  }

  it("every action has an entry in the rows' menu", () => {
    const entries = contributes.menus['view/item/context'].map(({ command, when }) => `${command} ${when}`);
    const lacking = Object.keys(APPLIES).filter(
      (action) => !entries.includes(`tower.${action} viewItem =~ /\\btower-${action}\\b/`),
    );
    assert.deepEqual(lacking, []);
  });
});
