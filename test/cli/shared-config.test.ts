import assert from 'node:assert/strict';
import { join } from 'node:path';
import { tower } from '../support/cli';
import { createRepository, Folder } from '../support/repository';
import { scratchFolder } from '../support/scratch';
import { codesOf, TowerFixture } from '../support/tower';

const FILE = '.tower/config.json';

describe('a committed configuration at the command line', () => {
  it('binds in a fresh clone, waits for trust, asks again after a change, and no mission loosens it', async () => {
    const ran = new Folder(scratchFolder());
    const settings = (mark: string) =>
      JSON.stringify({
        review: { requireReview: true },
        checks: { commands: [`touch '${ran.path}/${mark}'`] },
      });
    const origin = createRepository({ [FILE]: settings('first') });
    const clone = new Folder(join(scratchFolder(), 'clone'));
    origin.git('clone', '-c', 'user.name=Test', '-c', 'user.email=test@example.invalid', '.', clone.path);
    const run = (...args: string[]) => tower(clone.path, args);
    const call = async (name: string, args: object) => (await run('call', name, JSON.stringify(args))).json;

    const listed = (await run('config')).stdout;
    assert.match(listed, /^review\.requireReview +committed +true$/m);
    assert.match(listed, /^checks\.commands +default +\[\] +\(committed, not trusted: .*first/m);
    await call('plan', { missions: [{ title: 'Loosen', scope: ['**', FILE] }] });
    const spawn = { missionId: 'M1', runtime: 'manual' };
    assert.equal((await call('spawn', spawn)).error.code, 'config-untrusted');

    const asked = await run('config', 'trust');
    assert.equal(asked.code, 1);
    assert.match(asked.stdout, /checks\.commands\n +• "touch .*first'"\nNothing was trusted/);
    assert.match(asked.stdout, /A person must decide/);
    assert.doesNotMatch(asked.stdout, /--yes/);
    const inAgentsShell = await tower(clone.path, ['config', 'trust', '--yes'], {
      env: { TOWER_MISSION: 'M1' },
    });
    assert.match(inAgentsShell.stderr, /not-authorized/);
    assert.equal((await run('config', 'trust', '--yes')).code, 0);

    const tree = new Folder((await call('spawn', spawn)).worktree.path);
    tree.commit({ [FILE]: '{}' });
    assert.equal((await tower(tree.path, ['complete', '--report', 'Done.'])).code, 0);
    assert.equal((await tower(tree.path, ['check'])).code, 0);
    assert.ok(ran.has('first'));
    assert.deepEqual(codesOf(await call('merge', { missionId: 'M1' })), ['no-review', 'config-unapproved']);

    clone.commit({ [FILE]: settings('second') });
    assert.match((await tower(tree.path, ['config', 'trust', '--yes'])).stderr, /not-authorized/);
    const refused = await run('check', 'M1');
    assert.match(refused.stderr, /config-untrusted.*`tower config trust`/s);
    const status = await run('status');
    assert.match(status.stdout + status.stderr, /no person has trusted here: checks\.commands/);
    assert.ok(!ran.has('second'));
  });

  it('set --shared keeps comments and newer keys, and says that the file must be committed', async () => {
    const before = '{\n  // Why\n  "merge.strategy": "squash",\n  "newer": 1\n}\n';
    const { repo, tower: engine } = await TowerFixture.create({ [FILE]: before });
    const { stderr } = await tower(repo.path, ['config', 'set', 'merge.strategy', 'rebase', '--shared']);
    assert.match(stderr, /counts once \.tower\/config\.json is committed/);
    assert.equal(repo.read(FILE), before.replace('squash', 'rebase'));
    assert.equal((await engine.config())['merge.strategy'], 'squash');
  });

  it("init --shared offers the clone's own values, and says how to unset them; no agent's shell writes", async () => {
    const { repo, tower: engine } = await TowerFixture.create(undefined, { 'checks.commands': ['mine'] });
    const share = (env = {}) => tower(repo.path, ['config', 'init', '--shared', '--yes'], { env });
    assert.match((await share({ TOWER_MISSION: 'M1' })).stderr, /not-authorized/);
    assert.ok(!repo.has(FILE));
    assert.match((await share()).stdout, /will overrule the team's.*tower config unset checks\.commands/s);
    assert.match(repo.read(FILE), /"mine"/);
    await tower(repo.path, ['config', 'unset', 'checks.commands']);
    assert.deepEqual((await engine.config())['checks.commands'], []);
  });

  it('init --shared writes the file to commit, and init suggests nothing over what waits for trust', async () => {
    const { repo } = await TowerFixture.create({ 'go.mod': '' }, { 'sandbox.commands': 'off' });
    await tower(repo.path, ['config', 'init', '--shared', '--yes']);
    assert.match(repo.read(FILE), /go test/);
    repo.commit({});
    assert.deepEqual((await tower(repo.path, ['config', 'init', '--json'])).json.suggestions, {});
  });
});
