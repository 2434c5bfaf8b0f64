import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { contributes } from '../../../package.json';
import { eventually, scratchFolder } from '../../support/scratch';
import { TowerFixture } from '../../support/tower';
import { person } from './support/person';
import { messages, Question } from './support/prompts';
import { shownChannels } from './support/spies';
import { openRepository, openTabs } from './support/workspace';

describe('from the palette, with nothing selected, each command asks, explains or shows something', () => {
  // Refresh shows the tree, which `test/editor` can see.
  const leftOut = ['tower.refresh', ...contributes.menus.commandPalette.map(({ command }) => command)];
  const hasAnswered = () =>
    Question.open ||
    [...messages].some(({ kind }) => kind !== 'progress') ||
    openTabs().length + shownChannels.length > 0;

  const probes = join(scratchFolder(), 'probes');

  before(async () => {
    await vscode.workspace
      .getConfiguration('scout')
      .update('folder', probes, vscode.ConfigurationTarget.Global);
    await openRepository(await TowerFixture.create());
  });
  beforeEach(() => void shownChannels.splice(0));

  for (const { command } of contributes.commands.filter((each) => !leftOut.includes(each.command))) {
    it(command, async () => {
      assert.ok(!hasAnswered());
      void vscode.commands.executeCommand(command);
      await eventually('an answer', hasAnswered);
      assert.deepEqual(await person.dismissAll(), []);
    });
  }

  it('Open Mission says that there are none yet', async () => {
    person.start('openMission');
    await person.notification('There are no missions yet');
  });

  it("Scout's Pause says that no probe runs", async () => {
    await vscode.commands.executeCommand('scout.pause');
    await person.notification('no probes running');
  });

  it('Edit Phrases opens the phrases', async () => {
    await vscode.commands.executeCommand('scout.editProfile');
    await person.reads('"decisiveOld"');
    assert.match(readFileSync(join(probes, 'rollout-profile.json'), 'utf8'), /let me/);
  });
});
