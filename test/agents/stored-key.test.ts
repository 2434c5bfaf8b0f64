import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { loadWith } from './stand-in-editor';

describe('the stored API key, in a window whose client has gone', () => {
  const silence = () => new Promise(() => undefined);
  const load = () => loadWith({ l10n: { t: (text: string) => text } }, 'stored-key.ts');
  const contextWith = (isStored: boolean, get) => ({
    globalState: { get: () => isStored },
    secrets: { get },
  });

  afterEach(() => mock.timers.reset());

  it('is not asked for where none was stored', async () => {
    assert.equal(await load().storedKey(contextWith(false, silence)), undefined);
  });

  it('is remembered from an earlier answer', async () => {
    const { storedKey } = load();
    await storedKey(contextWith(true, async () => 'key'));
    assert.equal(await storedKey(contextWith(true, silence)), 'key');
  });

  it('otherwise fails with the fix, and does not hang', async () => {
    const { storedKey } = load();
    mock.timers.enable({ apis: ['setTimeout'] });
    const asked = storedKey(contextWith(true, silence));
    mock.timers.tick(30_000);
    await assert.rejects(asked, { code: 'spawn-unavailable', message: /Reconnect or close it/ });
  });
});
