import assert from 'node:assert/strict';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { AgentProcess } from '../../src/agents/agent-process';
import { locateForge } from '../../src/forges/address';
import type { ForgeKind } from '../../src/forges/forge';
import { findToken } from '../../src/forges/tokens';
import { Git } from '../../src/tower/git/git';
import { updateAllSubmodules } from '../../src/tower/git/submodules';
import { withEnvironment } from '../support/git-shim';
import { createRepository, Folder } from '../support/repository';
import { scratchFolder } from '../support/scratch';
import { TowerFixture } from '../support/tower';

const ALL = Object.fromEntries(
  'GH_TOKEN GITHUB_TOKEN GH_ENTERPRISE_TOKEN GITHUB_ENTERPRISE_TOKEN GITEA_TOKEN FORGEJO_TOKEN'
    .split(' ')
    .map((name) => [name, `secret-${name}`]),
);

describe("a forge's token", () => {
  /** It makes no request. */
  const find = (host: string, kind: ForgeKind, variables: object, fromEditor?: string) =>
    findToken(
      locateForge({ remoteUrl: `git@${host}:me/app`, kind }),
      {
        environment: { PATH: '', HOME: scratchFolder(), ...variables },
        signal: new AbortController().signal,
      },
      async () => fromEditor,
    );

  it("comes from the editor, and then from the variables of that forge's kind", async () => {
    const sources = await Promise.all([
      find('github.com', 'github', ALL, 'from-editor'),
      find('github.com', 'github', ALL),
      find('a.ghe.com', 'github', { ...ALL, GH_TOKEN: ' ' }),
      find('a.test', 'github', ALL),
      find('a.test', 'gitea', ALL),
      find('a.test', 'gitea', { ...ALL, GITEA_TOKEN: '' }),
    ]);
    assert.deepEqual(
      sources.map(({ source }) => source),
      [
        "the editor's sign-in",
        'GH_TOKEN',
        'GITHUB_TOKEN',
        'GH_ENTERPRISE_TOKEN',
        'GITEA_TOKEN',
        'FORGEJO_TOKEN',
      ],
    );
  });

  it('for github.com goes to no other server', async () => {
    await assert.rejects(find('b.test', 'github', { GH_TOKEN: 'x' }), {
      code: 'forge-sign-in',
      message: /no token for https:\/\/b.test.*gh auth login --hostname b.test.*GH_ENTERPRISE_TOKEN/,
    });
    await assert.rejects(find('b.test', 'gitea', { GH_TOKEN: 'x' }), { message: /set GITEA_TOKEN/ });
  });

  it('is trimmed, and never quoted where it is malformed', async () => {
    assert.equal((await find('c.test', 'gitea', { GITEA_TOKEN: 'abc\r\n' })).value, 'abc');
    await assert.rejects(find('c.test', 'gitea', { GITEA_TOKEN: 'se\ncret' }), {
      message: /^(?!.*cret).*no token has/s,
    });
  });

  it('that worked serves later calls to that forge alone, as a last resort', async () => {
    const first = await find('d.test', 'gitea', { GITEA_TOKEN: 'brought' });
    await assert.rejects(find('d.test', 'gitea', {}), { code: 'forge-sign-in' });
    first.accepted();
    assert.equal((await find('d.test', 'gitea', {})).value, 'brought');
    await assert.rejects(find('e.test', 'gitea', {}), { code: 'forge-sign-in' });

    const stale = await find('d.test', 'gitea', { GITEA_TOKEN: 'stale' });
    assert.equal(stale.value, 'stale');
    stale.refused();
    assert.equal((await find('d.test', 'gitea', { GITEA_TOKEN: 'stale' })).value, 'brought');
  });

  it('is asked of gh once, and again after a new sign-in there', async () => {
    const home = new Folder(scratchFolder());
    home.write({
      'bin/gh':
        '#!/bin/sh\necho "$* $GH_TOKEN" >> "$HOME/calls"; read -r token < "$HOME/.config/gh/hosts.yml" && echo $token\n',
    });
    chmodSync(join(home.path, 'bin/gh'), 0o755);
    const ask = () =>
      find('f.test', 'github', { PATH: join(home.path, 'bin'), HOME: home.path, GH_TOKEN: 'other' });
    for (let look = 0; look < 2; look += 1) await assert.rejects(ask(), { code: 'forge-sign-in' });
    home.write({ '.config/gh/hosts.yml': 'from-gh\n' });
    for (let look = 0; look < 2; look += 1) assert.equal((await ask()).value, 'from-gh');
    assert.equal(home.read('calls'), 'auth token --hostname f.test \n'.repeat(2));
  });

  it('is kept from the process of any agent', async () => {
    const agent = await AgentProcess.start(['/usr/bin/env'], scratchFolder(), {
      ...ALL,
      gh_token: 'secret',
      OTHER: 'kept',
    });
    const seen = await text(agent.stdout);
    await agent.ended;
    assert.match(seen, /OTHER=kept/);
    assert.doesNotMatch(seen, /secret/);
  });

  it("is kept from git's hooks, and reaches the download of a submodule", async () => {
    const seen = new Folder(scratchFolder());
    const record = (name: string) => `echo "${name} $GITEA_TOKEN." >> '${seen.path}/log'`;
    const repo = createRepository();
    seen.write({
      'post-checkout': `#!/bin/sh\n${record('hook')}\n`,
      ssh: `#!/bin/sh\n${record('download')}\nexec git upload-pack '${repo.path}'\n`,
    });
    for (const name of ['post-checkout', 'ssh']) chmodSync(join(seen.path, name), 0o755);
    repo.commit({ '.gitmodules': '[submodule "sub"]\npath = sub\nurl = ssh://127.0.0.1/sub\n' });
    repo.git('update-index', '--add', '--cacheinfo', `160000,${repo.git('rev-parse', 'HEAD~')},sub`);
    const git = new Git(repo.path).withConfig([`core.hooksPath=${seen.path}`]);
    await withEnvironment(
      { ...ALL, GIT_SSH: join(seen.path, 'ssh'), GIT_SSH_VARIANT: 'simple' },
      async () => {
        await git.run(['switch', '--create', 'other']);
        await updateAllSubmodules(git, process.env);
      },
    );
    assert.equal(seen.read('log'), 'hook .\ndownload secret-GITEA_TOKEN.\n');
  });

  it('is kept from set-up commands and checks, unless it has another name', async () => {
    const seen = new Folder(scratchFolder());
    const record = (name: string) => [`env > '${join(seen.path, name)}'`];
    const fixture = await TowerFixture.create(undefined, {
      'worktrees.setup': record('setup'),
      'checks.commands': [...record('check'), 'false'],
    });
    await withEnvironment({ ...ALL, PACKAGES_TOKEN: 'kept' }, async () => {
      const job = await fixture.start(['a']);
      job.tree.commit({ 'a/file': 'text\n' });
      const result = JSON.stringify(await fixture.call('check', { missionId: 'M1' }));
      assert.match(result, /Tower withheld [^.]*GITEA_TOKEN[^.]*\..*under another name/);
      assert.doesNotMatch(result, /secret-/);
    });
    for (const name of ['setup', 'check']) {
      assert.match(seen.read(name), /PACKAGES_TOKEN=kept/);
      assert.doesNotMatch(seen.read(name), /secret-/);
    }
  });
});
