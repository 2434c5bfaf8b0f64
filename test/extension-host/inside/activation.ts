import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import * as vscode from 'vscode';
import { contributes } from '../../../package.json';
import { findHost } from '../../../src/bridge/client';
import { eventually } from '../../support/scratch';

describe('activation', () => {
  const loaded = () => Object.keys(require.cache).map((file) => basename(file));
  let host;

  before(async () => {
    await vscode.extensions.getExtension('tower-scout.tower-scout')!.activate();
    const stateDir = join(vscode.workspace.workspaceFolders![0].uri.fsPath, '.git/dsh-tower');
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

  it('loads the MCP code only for the first MCP request', async () => {
    assert.deepEqual(
      loaded().filter((name) => name === 'mcp.js' || name === 'acp.js'),
      [],
    );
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
    assert.ok(loaded().includes('mcp.js'));
  });
});
