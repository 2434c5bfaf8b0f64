import assert from 'node:assert/strict';
import { join } from 'node:path';
import { scratchFolder } from '../../support/scratch';
import { TowerFixture } from '../../support/tower';
import { person } from './support/person';
import { openRepository } from './support/workspace';

describe('bases and landing', () => {
  let fixture: TowerFixture;
  const tipOf = (branch: string) => fixture.repo.git('rev-parse', branch);

  beforeEach(async () => {
    fixture = await TowerFixture.create();
    fixture.repo.git('branch', 'release');
    await openRepository(fixture);
  });

  it('makes a mission from a branch, and changes its base', async () => {
    fixture.repo.git('switch', '--create', 'team/feature');
    const tip = fixture.repo.commit({ 'a.txt': 'a' }, 'Add a');
    person.start('newMissionFromBranch');
    await person.pick('team/feature');
    await person.asked('Which branch does it merge into?');
    await person.pick('main');
    (await person.asked('What should be different')).accepted.fire();
    await person.contextMenu(/M1 Add a(?!.*into)/, 'Change Base…');
    await person.pick('release');
    await person.row(/M1 Add a.*into release/);
    const { base, missions } = await fixture.must('status');
    assert.deepEqual([base, missions[0].base, tipOf('team/feature')], ['main', 'release', tip]);
  });

  it('edits dependencies, and asks about a mission whose dependency is abandoned', async () => {
    await fixture.plan(['a'], { title: 'First' });
    await fixture.plan(['b'], { title: 'Second' });
    await person.contextMenu('Second', 'Edit Dependencies…');
    await person.pick('M1 First');
    (await person.asked('must merge first')).accepted.fire();
    await person.row(/Second.*after M1/);

    await person.contextMenu('First', 'Abandon…');
    await person.answer('Why is it abandoned?', 'Wrong idea');
    await person.notification('Abandoned M1. M2 depends on M1.');
    await person.row(/Second.*Depends on an abandoned mission/);
    await person.clickRow('Edit Dependencies…');
    (await person.asked('must merge first')).accepted.fire();
    await person.idle();
    assert.deepEqual((await fixture.mission('M2')).deps, []);
  });

  for (const [row, command] of [
    [/Moving.*can merge/, 'merge'],
    [/Moving.*can merge/, 'land'],
    [/^Ready to Merge/, 'landAll'],
  ] as const) {
    it(`${command} takes nothing newer than its row showed`, async () => {
      const { tree } = await fixture.completed({ 'a.txt': 'seen' }, ['a.txt'], { title: 'Moving' });
      const shown = { ...(await person.row(row)) };
      const before = tipOf('main');
      tree.commit({ 'a.txt': 'unseen' });
      person.start(command, shown);
      await person.notification('Changed since it was shown');
      assert.equal(tipOf('main'), before);
    });
  }

  it('lands with a message from another branch, and undoes it from there', async () => {
    const { id } = await fixture.completed({ 'a.txt': 'a' });
    fixture.repo.git('switch', 'release');
    await person.onMission('landWithMessage', id);
    await person.answer('Message of the commit on main', 'feat: add a');
    await person.accept('Your checkout is not on the base', 'Land Without Switching Branch');
    await person.notification(`Landed ${id}.`);
    assert.equal(fixture.repo.git('log', '-1', '--format=%s', 'main'), 'feat: add a');

    fixture.configure({});
    await person.accept(`Landed ${id}.`, 'Undo');
    await person.accept('Your checkout is not on the base', 'Undo Without Switching Branch');
    await person.notification(`Undid ${id}`);
    assert.equal(tipOf('main^{tree}'), tipOf('release^{tree}'));
  });

  it('names a flaky check, a failing base and a missing program as the cause', async () => {
    const mark = join(scratchFolder(), 'ran');
    const { id } = await fixture.completed({ 'a.txt': 'a' }, ['a.txt'], { title: 'Checked' });
    fixture.configure({ 'checks.commands': [`test -e "${mark}" || ! touch "${mark}"`], 'checks.retries': 1 });
    await person.onMission('runChecks', id);
    await person.notification(/pass\. Flaky.*test -e/);

    for (const [command, cause] of [
      ['exit 1', 'The base fails this check too'],
      ['no-such-program', 'A command was not found'],
    ]) {
      fixture.configure({ 'checks.commands': [command] });
      await person.onMission('land', id);
      await person.notification(`Not landed: ${id} (${cause})`);
      await person.row(new RegExp(`Checked.*${cause}`));
    }
  });

  it('names two files that differ only in case', async () => {
    const { id } = await fixture.completed({ 'readme.md': 'other' });
    await person.onMission('merge', id);
    await person.notification(/Names differ only in case.*readme\.md/);
  });
});
