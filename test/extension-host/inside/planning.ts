import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { call, say } from '../../../scripts/scripted-model';
import { askAndKeep } from '../../../src/views/ui/questions';
import { openWindow } from '../../support/host';
import { eventually } from '../../support/scratch';
import { ScriptedAgent } from '../../support/scripted-agent';
import { TowerFixture } from '../../support/tower';
import { person } from './support/person';
import { Question } from './support/prompts';
import { openRepository, openTabs } from './support/workspace';

async function escape(question: string) {
  (await person.asked(question)).hide();
  await person.idle();
}

/** Presses Enter on the text that a question starts from, which must be this. */
async function confirmOffered(question: string, text: string) {
  const box = await person.asked(question);
  assert.equal(box.value, text);
  box.accepted.fire();
}

const ticked = async (question: string) =>
  (await person.asked(question)).selectedItems.map(({ label }) => label);

async function press(tooltip: string) {
  const picker = await person.asked('Proposed Missions');
  picker.pressed.fire(picker.buttons.find((button) => button.tooltip === tooltip));
}

/** Replaces some text of the plan, and closes its tab before Auto Save has begun. */
async function editAndClose(text: string, replacement: string) {
  const plan = await person.reads(text);
  const tab = await eventually('the tab', () => openTabs().find(({ label }) => label === 'plan.yaml'));
  const at = plan.getText().indexOf(text);
  const edit = new vscode.WorkspaceEdit();
  edit.replace(
    plan.uri,
    new vscode.Range(plan.positionAt(at), plan.positionAt(at + text.length)),
    replacement,
  );
  assert.ok(await vscode.workspace.applyEdit(edit));
  await vscode.window.tabGroups.close(tab);
}

describe('what a person typed or ticked', () => {
  const agent = new ScriptedAgent();
  let fixture: TowerFixture;
  let host: Awaited<ReturnType<typeof openWindow>>;
  const setAutoSave = (value?: string) =>
    vscode.workspace.getConfiguration('files').update('autoSave', value, vscode.ConfigurationTarget.Global);
  let autoSave: string | undefined;

  before(async () => {
    fixture = await TowerFixture.create({ 'a.txt': 'a\n', 'b.txt': 'b\n' }, { 'spawn.plannerAgent': 'dsh' });
    host = await openWindow(fixture.repo.path, { runtimes: { dsh: agent } });
    await host.hosting.elected;
    await openRepository(fixture);
    autoSave = vscode.workspace.getConfiguration('files').inspect<string>('autoSave').globalValue;
    await setAutoSave('afterDelay');
  });
  after(async () => {
    await setAutoSave(autoSave);
    await host.close();
  });

  it('comes back after Escape at each step of New Mission, until the mission exists', async () => {
    person.start('newMission');
    await person.type('What should be different', 'Tidy a');
    await escape('What should be different');

    person.start('newMission');
    await confirmOffered('What should be different', 'Tidy a');
    await person.pick(/^a\.txt/);
    await person.type('Which files', 'b.t');
    await escape('Which files');

    person.start('newMission');
    await confirmOffered('What should be different', 'Tidy a');
    assert.equal((await person.asked('Which files')).value, 'b.t');
    await person.pick(/^b\.txt/);
    await person.pick(/Use This Scope.*2 files/);
    await person.type('Anything else', 'Gently');
    await escape('Anything else');

    person.start('newMission');
    await confirmOffered('What should be different', 'Tidy a');
    await person.pick(/Use This Scope.*2 files/);
    await confirmOffered('Anything else', 'Gently');
    await person.idle();
    const { title, scope, context } = await fixture.mission('M1');
    assert.deepEqual([title, scope, context], ['Tidy a', ['a.txt', 'b.txt'], 'Gently']);

    person.start('newMission');
    assert.equal((await person.asked('What should be different')).value, '');
  });

  it('comes back in New Mission from Branch', async () => {
    for (const name of ['one', 'two']) fixture.repo.git('branch', name);
    const first = async (question: string) => (await person.asked(question)).items[0].label;
    person.start('newMissionFromBranch');
    await person.pick('two');
    await person.asked('merge into');
    await person.pick('one');
    await person.type('What should be different', 'Take two');
    await escape('What should be different');

    person.start('newMissionFromBranch');
    assert.equal(await first('has the work'), 'two');
    await person.pick('two');
    assert.equal(await first('merge into'), 'one');
    await person.pick('one');
    assert.equal((await person.asked('What should be different')).value, 'Take two');
  });

  it('comes back in a note, a scope and the dependencies, for that mission alone', async () => {
    const id = await fixture.plan(['c.txt'], { title: 'Other' });
    await person.onMission('addNote', 'M1');
    await person.type('What is the note?', 'Half a thou');
    await escape('What is the note?');
    await person.onMission('addNote', id);
    assert.equal((await person.asked('What is the note?')).value, '');
    await escape('What is the note?');
    await person.onMission('addNote', 'M1');
    await confirmOffered('What is the note?', 'Half a thou');
    await person.idle();

    await person.onMission('editScope', 'M1');
    await person.pick(/^b\.txt/);
    await escape('Which files');
    await person.onMission('editScope', 'M1');
    await person.choice(/Use This Scope.*1 file/);
    await person.pick('Start Over');
    await person.choice(/Use This Scope.*2 files/);
    await escape('Which files');

    await person.onMission('editDependencies', id);
    await person.pick('M1 Tidy a');
    await escape('must merge first');
    await person.onMission('editDependencies', id);
    assert.deepEqual(await ticked('unsaved ticks'), ['M1 Tidy a']);
  });

  it('comes back in any text box but one for a password', async () => {
    const offeredAgain = async (prompt: string, password: boolean) => {
      const asking = askAndKeep([prompt], prompt, { password });
      (await person.type(prompt, 'hunter2')).hide();
      await asking;
      void askAndKeep([prompt], prompt, { password });
      return Question.open.value;
    };
    assert.deepEqual([await offeredAgain('Name', false), await offeredAgain('Key', true)], ['hunter2', '']);
  });

  it('stays in a proposal through edits, a mistake, a tab that closes before its save, and leaving', async () => {
    const missions = [
      { key: 'cart', title: 'Add a cart', scope: ['cart.txt'] },
      { title: 'Add a till', scope: ['till.txt'], deps: ['cart'] },
      { title: 'Add a sign', scope: ['sign.txt'] },
    ];
    agent.when('Build a shop', call('tower_plan', { missions }), say('Three missions.'));
    person.start('planFromGoal');
    await person.answer('What do you want done?', 'Build a shop');
    await person.pick('Add a sign');
    await press('Edit the Plan');
    await editAndClose('Add a sign', '[Add a flag');
    await person.accept(/Flow sequence/i, 'Edit Again');
    await editAndClose('[Add a flag', 'Add a flag');
    await person.choice('Add a flag');
    assert.deepEqual(await ticked('Proposed Missions'), ['Add a cart', 'Add a till']);

    (await person.asked('Proposed Missions')).hide();
    (await person.notification('were not created')).close();
    await person.idle();
    const { length } = agent.requests;
    person.start('planFromGoal');
    await confirmOffered('What do you want done?', 'Build a shop');
    await person.pick('Show Them Again');
    assert.deepEqual(await ticked('Proposed Missions'), ['Add a cart', 'Add a till']);
    assert.equal(agent.requests.length, length);

    const untickCart = async (way: string) => {
      await person.pick(/^Add a cart/);
      await press('Create Without Running');
      await person.asked('You unticked “Add a cart”, which must come before “Add a till”');
      await person.pick(way);
    };
    await untickCart('Tick What Is Needed');
    assert.deepEqual(await ticked('Proposed Missions'), ['Add a cart', 'Add a till']);
    await untickCart('Go On Without It');
    await person.idle();
    const made = (await fixture.must('status')).missions.filter(({ title }) => title.startsWith('Add'));
    assert.deepEqual(
      made.map(({ title, deps }) => [title, deps]),
      [['Add a till', []]],
    );
  });
});
