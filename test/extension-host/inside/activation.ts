import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { contributes } from '../../../package.json';
import { findHost } from '../../../src/bridge/client';
import { Folder } from '../../support/repository';
import { eventually } from '../../support/scratch';
import { TowerFixture } from '../../support/tower';
import { person } from './support/person';
import { editorCommands } from './support/spies';

describe('activation', () => {
  const extension = vscode.extensions.getExtension('tower-scout.tower-scout')!;
  const dist = join(extension.extensionPath, 'dist').toLowerCase();
  const hasLoaded = (text: string) =>
    Object.keys(require.cache)
      .filter((file) => file.toLowerCase().startsWith(dist) && file.endsWith('.js'))
      .some((file) => readFileSync(file, 'utf8').includes(text));
  const [IN_MCP, IN_ACP, IN_VIEWS] = ['notifications/initialized', 'session/prompt', 'Merge which mission?'];
  let host;

  before(async () => {
    await extension.activate();
    const stateDir = join(vscode.workspace.workspaceFolders![1].uri.fsPath, '.git/dsh-tower');
    host = await eventually('the bridge', () => findHost(stateDir));
  });

  it('registers every contributed command', async () => {
    const registered = await vscode.commands.getCommands();
    assert.deepEqual(
      contributes.commands.filter(({ command }) => !registered.includes(command)),
      [],
    );
  });

  it('hosts the repository in this process, and starts no DSH', () => {
    assert.equal(host.pid, process.pid);
    // DSH writes into its home as it boots.
    assert.deepEqual(readdirSync(String(process.env.DSH_HOME)), []);
  });

  it("does not load a forge's code", () => {
    assert.ok(
      readFileSync(join(extension.extensionPath, 'dist/extension-forge.js'), 'utf8').includes('octokit'),
    );
    assert.deepEqual(['octokit', 'head_commit_id'].filter(hasLoaded), []);
  });

  it('loads the MCP code and the views only when they are needed', async () => {
    assert.deepEqual([IN_MCP, IN_ACP, IN_VIEWS].filter(hasLoaded), []);
    const response = await fetch(`${host.url}/mcp`, {
      method: 'POST',
      headers: {
        authorization: `Bearer ${host.token}`,
        'content-type': 'application/json',
        accept: 'application/json, text/event-stream',
      },
      body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/list' }),
    });
    assert.match(await response.text(), /tower_plan/);
    await vscode.commands.executeCommand('tower.showLog');
    assert.deepEqual([IN_MCP, IN_ACP, IN_VIEWS, 'octokit'].filter(hasLoaded), [IN_MCP, IN_VIEWS]);
  });

  it('ticks each step of the walkthrough when another process has done it, and none for a cancelled command', async () => {
    const [{ id, steps }] = contributes.walkthroughs;
    const ticked = () =>
      steps
        .filter((step) => editorCommands.some(([, name]) => name === `${extension.id}#${id}#${step.id}`))
        .map((step) => step.id);
    const reaches = async (...expected: string[]) => {
      await eventually(`the steps ${expected}`, () => ticked().length >= expected.length);
      assert.deepEqual(ticked(), expected);
    };
    person.start('newMission');
    (await person.asked('What should be different')).hide();
    await person.idle();
    await reaches();

    const fixture = await TowerFixture.on(new Folder(vscode.workspace.workspaceFolders![1].uri.fsPath));
    const missionId = await fixture.plan(['a.txt']);
    await reaches('mission');
    const job = await fixture.spawn(missionId);
    await reaches('agent', 'mission', 'worker');
    job.tree.commit({ 'a.txt': 'changed\n' });
    await fixture.complete(job);
    await fixture.must('merge', { missionId });
    await reaches('agent', 'mission', 'worker', 'merge');
    await vscode.commands.executeCommand('scout.openConsole');
    await reaches(...steps.map((step) => step.id));
  });
});
