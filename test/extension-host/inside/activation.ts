import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { contributes } from '../../../package.json';
import { findHost } from '../../../src/bridge/client';
import { eventually } from '../../support/scratch';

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
});
