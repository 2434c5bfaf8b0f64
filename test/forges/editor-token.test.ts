import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { setImmediate as settle } from 'node:timers/promises';
import { loadWith } from '../agents/stand-in-editor';

describe("the editor's token for a forge", () => {
  const GITHUB = { web: 'https://github.com' };
  function editorWith(getSession: (...asked: unknown[]) => Promise<unknown>) {
    const stored = new Map<string, string>();
    const onChange = () => undefined;
    const vscode = {
      Disposable: { from: onChange },
      authentication: { getSession, onDidChangeSessions: onChange },
    };
    const module = loadWith(vscode, '../ui/forge-sign-in.ts');
    const secrets = {
      get: async (key: string) => stored.get(key),
      store: async (key: string, value: string) => stored.set(key, value),
      onDidChange: onChange,
    };
    module.followForgeSignIn({ secrets });
    return module;
  }
  afterEach(() => mock.timers.reset());

  it("is the GitHub account's for github.com alone, asked for silently and once", async () => {
    const asked: unknown[] = [];
    const { editorToken, storeToken } = editorWith(
      async (...words) => asked.push(words) && { accessToken: 'account' },
    );
    await storeToken('https://a.test', 'pasted');
    const forges = [GITHUB, GITHUB, { web: 'https://a.test' }, { web: 'https://b.test' }];
    assert.deepEqual(await Promise.all(forges.map(editorToken)), ['account', 'account', 'pasted', undefined]);
    assert.deepEqual(asked, [['github', ['repo'], { silent: true }]]);
  });

  it('does not wait for a client that sleeps, and takes its answer later', async () => {
    let wake: (session: object) => void;
    const { editorToken } = editorWith(() => new Promise((resolve) => (wake = resolve)));
    mock.timers.enable({ apis: ['setTimeout'] });
    const first = editorToken(GITHUB);
    mock.timers.tick(10_000);
    assert.equal(await first, undefined);
    mock.timers.reset();
    wake({ accessToken: 'late' });
    await settle();
    assert.equal(await editorToken(GITHUB), 'late');
  });
});
