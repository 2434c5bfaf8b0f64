import assert from 'node:assert/strict';
import * as vscode from 'vscode';

describe('activation', () => {
  it('succeeds', async () => {
    const extension = vscode.extensions.getExtension('tower-scout.tower-scout');
    await extension?.activate();
    assert.equal(extension?.isActive, true);
  });
});
