import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { contributes } from '../../package.json';
import { actionsFor, APPLIES, buttonsFor } from '../../src/views/missions/actions';
import { groupOf } from '../../src/views/missions/groups';
import { addOrigin, recordPullRequest } from '../support/origin';
import { TowerFixture } from '../support/tower';

describe('where a mission stands in the tree', () => {
  const inline = contributes.menus['view/item/context'].filter(({ group }) => group.startsWith('inline'));
  const withPullRequest = (state: 'open' | 'closed') => async (fixture: TowerFixture) => {
    const { id, tree } = await fixture.completed({ a: '1' });
    await recordPullRequest(fixture, id, tree.head(), { state });
  };
  const cases: [string, (fixture: TowerFixture) => Promise<unknown>, string, string[]][] = [
    ['planned', (fixture) => fixture.plan(['a']), 'planned', ['spawnWorker']],
    ['done by hand', (fixture) => fixture.start(['a']), 'working', ['commit', 'complete', 'showChanges']],
    ['completed', (fixture) => fixture.completed({ a: '1' }), 'ready', ['showChanges', 'preflight', 'merge']],
    [
      'behind the base',
      (fixture) => fixture.completed({ a: '1' }).then(() => fixture.repo.commit({ b: '1' })),
      'ready',
      ['showChanges', 'preflight', 'land'],
    ],
    [
      'in conflict with the base',
      (fixture) => fixture.completed({ a: '1' }).then(() => fixture.repo.commit({ a: '2' })),
      'needs-you',
      ['showChanges', 'preflight', 'merge'],
    ],
    [
      'outside its scope',
      (fixture) => fixture.completed({ b: '1' }, ['a']),
      'needs-you',
      ['showChanges', 'preflight', 'merge'],
    ],
    [
      'after another',
      (fixture) => fixture.plan(['a']).then((id) => fixture.completed({ b: '1' }, ['b'], { deps: [id] })),
      'waiting',
      ['showChanges', 'preflight', 'merge'],
    ],
    [
      'without its worktree',
      (fixture) => fixture.start(['a']).then(({ tree }) => rmSync(tree.path, { recursive: true })),
      'needs-you',
      ['commit', 'complete', 'showChanges'],
    ],
    [
      'pushed, with the checkout elsewhere',
      async (fixture) => {
        addOrigin(fixture.repo);
        await fixture.must('push', { id: (await fixture.completed({ a: '1' })).id });
        fixture.repo.git('switch', '--create', 'side');
      },
      'pushed',
      ['showChanges', 'createPullRequest'],
    ],
    [
      'wanting a pull request',
      (fixture) =>
        fixture.completed({ a: '1' }).then(() => fixture.configure({ 'merge.via': 'pull-request' })),
      'ready',
      ['showChanges', 'createPullRequest'],
    ],
    [
      'with an open pull request',
      withPullRequest('open'),
      'pushed',
      ['showChanges', 'openPullRequest', 'mergePullRequest'],
    ],
    [
      'with a closed pull request',
      withPullRequest('closed'),
      'needs-you',
      ['showChanges', 'openPullRequest'],
    ],
    ['abandoned', (fixture) => fixture.plan(['a']).then((id) => fixture.abandon(id)), 'closed', []],
  ];
  for (const [name, arrange, group, buttons] of cases) {
    it(`${name}: ${group}`, async () => {
      const fixture = await TowerFixture.create();
      await arrange(fixture);
      const summary = (await fixture.tower.overview()).missions.at(-1)!;
      assert.deepEqual([groupOf(summary), buttonsFor(summary)], [group, buttons]);
      assert.equal(actionsFor(summary).includes('undo'), group === 'closed');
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
