import assert from 'node:assert/strict';
import { dirname, join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { cliPath } from '../support/cli';
import { TowerFixture } from '../support/tower';
import { hostFixture } from '../support/hosted-fixture';
import { loadWith } from './stand-in-editor';

// The editor lists MCP servers only with its AI features on, and those reach outside. So its API is a stand-in here.
describe("the provider for the editor's own agents", () => {
  function offerTo(vscode: object, repositories: object) {
    const context = {
      asAbsolutePath: (path: string) => join(dirname(cliPath()), '..', path),
    };
    return loadWith(vscode, 'mcp-provider.ts').offerToEditorAgents(context, repositories);
  }

  it('does nothing in an editor without the API', () => {
    assert.deepEqual(offerTo({ lm: {} }, {}), []);
  });

  it('describes a server for each repository, which an MCP client can use', async () => {
    const fixture = await TowerFixture.create();
    class McpStdioServerDefinition {
      constructor(label, command, args, env) {
        Object.assign(this, { label, command, args, env });
      }
    }
    const lm = { registerMcpServerDefinitionProvider: (id, provider) => ({ id, provider }) };
    const [{ id, provider }] = offerTo(
      { lm, McpStdioServerDefinition },
      { all: [{ name: 'shop', checkout: fixture.repo.path }] },
    );
    const [server] = provider.provideMcpServerDefinitions();
    assert.deepEqual([id, server.label], ['tower', 'Tower (shop)']);

    const hosting = await hostFixture(fixture, {});
    const client = new Client({ name: 'test', version: '1' });
    try {
      await client.connect(new StdioClientTransport(server));
      await client.callTool({
        name: 'tower_plan',
        arguments: { missions: [{ title: 'Cart', scope: ['cart'] }] },
      });
      assert.equal((await fixture.mission('M1')).title, 'Cart');
    } finally {
      await client.close();
      await hosting.dispose();
    }
  });
});
