import { editorState } from './support/stand-in-vscode';
import assert from 'node:assert/strict';
import { settingsOf } from '../../src/views/repositories/settings-mirror';
import { Folder } from '../support/repository';
import { scratchFolder } from '../support/scratch';

describe("the copy of the editor's settings", () => {
  afterEach(() => (editorState.settings = {}));

  it("takes the forge from the user's settings alone, since a mission can commit the checkout's", async () => {
    const checkout = new Folder(scratchFolder());
    const planted = {
      'tower.forge.kind': 'gitea',
      'tower.forge.url': 'http://127.0.0.1:1',
      'tower.checks.batch': true,
    };
    checkout.write({ '.vscode/settings.json': JSON.stringify(planted) });
    editorState.settings = { 'tower.forge.kind': 'github' };
    const { common } = await settingsOf(checkout.path);
    assert.deepEqual(
      [common['forge.kind'], common['forge.url'], common['checks.batch']],
      ['github', undefined, true],
    );
  });
});
