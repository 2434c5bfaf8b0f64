import assert from 'node:assert/strict';
import { sampleFolder } from '../support/stored-sample';
import { loadWith } from './stand-in-editor';

describe('the secrets that a release stored in the editor', () => {
  const stored = JSON.parse(sampleFolder('.').read('editor-secrets-1.json'));
  const nothing = () => undefined;
  const vscode = {
    l10n: { t: (text: string) => text },
    Disposable: { from: nothing },
    authentication: { onDidChangeSessions: nothing },
  };
  const context = {
    secrets: { get: async (key: string) => stored.secrets[key], onDidChange: nothing },
    globalState: { get: (key: string) => stored.globalState[key] },
  };

  it("give DSH's API key", async () => {
    assert.equal(await loadWith(vscode, 'stored-key.ts').storedKey(context), 'dummy-key');
  });

  it("give a forge's token", async () => {
    const { followForgeSignIn, editorToken } = loadWith(vscode, '../ui/forge-sign-in.ts');
    followForgeSignIn(context);
    assert.equal(await editorToken({ web: 'https://forge.invalid' }), 'dummy-token');
  });
});
