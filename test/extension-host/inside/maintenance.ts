import assert from 'node:assert/strict';
import { hostname } from 'node:os';
import * as vscode from 'vscode';
import { findHost } from '../../../src/bridge/client';
import { answers } from '../../../src/platform/ports';
import { eventually } from '../../support/scratch';
import { TowerFixture } from '../../support/tower';
import { DshTower } from '../../tower/dsh-tower';
import { followActivity } from './support/activity';
import { person } from './support/person';
import { trees } from './support/spies';
import { openFolders, openRepository } from './support/workspace';

describe('looking after a repository', () => {
  it('starts no git process while nothing changes', async () => {
    const fixture = await TowerFixture.create();
    await fixture.completed({ 'idle.txt': 'i' }, undefined, { title: 'Idle' });
    const refresh = () => vscode.commands.executeCommand('tower.refresh');
    // The first opening copies the settings into the repository, and a look at that change would still be due.
    await openRepository(fixture);
    await vscode.commands.executeCommand('tower.markRead');
    await openFolders();
    await eventually('the bridge to close', async () => !(await findHost(fixture.stateDir.path)));

    const activity = followActivity();
    try {
      await openRepository(fixture);
      await refresh();
      assert.notEqual(activity.processes, 0, 'the git processes of a look are counted');
      activity.processes = 0;

      const tree = trees.get('tower.missions');
      await tree.reveal(({ label }) => label === 'idle.txt');
      await eventually('the row of the file', () => tree.view.selection[0]?.row.label === 'idle.txt');
      // What a timer starts may take a moment, and shows by the end of the next round.
      await activity.outlastTimers();
      await activity.outlastTimers();
      assert.equal(activity.processes, 0);
    } finally {
      activity.stop();
    }
  });

  it('a wrong configuration, a corrupt state and a dead lock each have their way out', async () => {
    const fixture = await TowerFixture.create();
    await openRepository(fixture);
    fixture.configure({ 'checks.comands': [] });
    await person.row('Unknown for now');
    await person.clickRow('Open Configuration');
    const { uri } = await person.reads('checks.comands');
    await eventually('the mistake to be underlined', () =>
      vscode.languages
        .getDiagnostics(uri)
        .some(({ severity }) => severity === vscode.DiagnosticSeverity.Warning),
    );
    fixture.configure({});

    const id = await fixture.plan(['a.txt'], { title: 'Survivor' });
    await fixture.must('mission', { missionId: id, note: 'So that the last good copy has it.' });
    fixture.stateDir.write({ 'state.json': '{ torn' });
    await person.clickRow('Recover State…');
    await person.pick('Restore the Last Good Copy');
    await person.row('Survivor');
    await person.idle();

    fixture.stateDir.write({
      'state.lock': JSON.stringify({ pid: 2 ** 22 + 1, host: hostname(), token: 'dead' }),
    });
    person.start('doctor');
    const report = await person.reads('state.lock is held by');
    await person.accept('state.lock is held by', 'Repair');
    await eventually('the repair', () => !fixture.stateDir.has('state.lock'));
    await eventually('the report to be renewed', () => !report.getText().includes('is held by'));
  });

  it('Run asks for its command, starts it once and offers the address, and Clean Up warns of it', async () => {
    const fixture = await TowerFixture.create({
      'package.json': '{"scripts":{"dev":"node server.js"}}',
      'server.js': "require('net').createServer((s) => s.destroy()).listen(process.env.PORT, '127.0.0.1');",
    });
    const { id } = await fixture.start(['src'], { title: 'Served' });
    const { port } = (await fixture.mission(id)).worktree;
    const terminals = () => vscode.window.terminals.filter(({ name }) => name.startsWith(`Run ${id}`));
    const address = new RegExp(`${id} runs at http.*${port}`);
    await openRepository(fixture);
    await person.contextMenu('Served', 'Run');
    assert.equal((await person.asked('Which command runs')).value, 'npm run dev');
    await person.answer('Which command runs', 'node server.js');
    await person.accept(address, 'Copy Address');
    await person.onMission('runMission', id);
    await person.notification(address);
    assert.equal(terminals().length, 1);

    await fixture.abandon(id);
    person.start('cleanUp');
    await person.confirm(new RegExp(`is stopped first[^]*server\\.js\\) on port ${port}`), 'Remove');
    await person.notification(`Removed the worktrees of ${id}`);
    assert.equal(await answers(port), false);
  });

  it("a repository of dsh-tower's offers the import, which shows its plan and asks", async () => {
    const theirs = await DshTower.create();
    theirs.saveProject();
    await openFolders(theirs.fixture.repo.path);
    await person.clickRow('Import from dsh-tower…');
    await person.asked('Import from dsh-tower, as the plan says?');
    await person.reads('Not carried over');
    assert.equal(theirs.fixture.stateDir.has('before-import'), false);

    await person.pick('Import');
    await person.notification('Imported.');
    await person.row('Ready to Merge');
    await person.row('Fix the login form');
  });
});
