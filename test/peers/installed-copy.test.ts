import assert from 'node:assert/strict';
import { chmodSync, existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { bash, say } from '../../scripts/scripted-model';
import { connect, planConnection } from '../../src/agents/dsh/connection';
import { launchFor } from '../../src/agents/dsh/launch';
import { checkDsh, testConnection } from '../../src/agents/dsh/trial';
import { converse, installedCopy, pluginPath, ScriptedDsh } from '../support/dsh';
import { Folder } from '../support/repository';
import { scratchFolder } from '../support/scratch';

describe('the copy of DSH that Set Up DSH installs', () => {
  let dsh: ScriptedDsh;
  let home: Folder;
  let installFolder: string;
  let PATH: string;

  const runtimeWith = (env = {}) =>
    dsh.createRuntimes({ env: { PATH, ...env }, dshSettings: () => ({ installFolder }) }).dsh;
  const launchWith = (env = {}) =>
    launchFor({ installFolder }, { ...dsh.wholeEnv, PATH, ...env }, pluginPath());
  const useNewerDsh = () =>
    dsh.saveCredentials({ version: 1, refs: { DEEPSEEK_API_KEY: 'saved', GATEWAY: 'saved' } });

  function pathWithBrokenDsh() {
    const folder = new Folder(scratchFolder());
    folder.write({ dsh: '#!/bin/sh\necho "Cannot find my modules" >&2\nexit 1\n' });
    chmodSync(join(folder.path, 'dsh'), 0o755);
    return folder.path + delimiter + PATH;
  }

  beforeEach(async () => {
    dsh = await ScriptedDsh.start();
    home = new Folder(dsh.home);
    ({ installFolder, PATH } = await installedCopy());
  });
  afterEach(() => dsh.dispose());

  it("works beside a newer DSH's credentials, with its key and model, and changes nothing in that home", async () => {
    useNewerDsh();
    home.write({
      'settings.yaml': 'llm-deepseek: { reasoningEffort: low }\n',
      'profiles/web/cordis.patch.yml': JSON.stringify([
        { id: 'agent-default-model', config: { provider: 'deepseek-official', model: 'deepseek-v4-pro' } },
        { id: 'llm-deepseek', config: { baseURL: `${dsh.model.url}/gateway/anthropic` } },
      ]),
    });
    const before = home.snapshot();
    const runtime = runtimeWith({ DEEPSEEK_API_KEY: undefined });
    await checkDsh(runtime);
    await testConnection(runtime, new AbortController().signal);
    dsh.model.when('Look', bash('env | grep -c saved'));
    assert.equal((await (await converse(runtime)).turn('Look')).outcome, 'completed');
    assert.match(dsh.model.requests.at(-1)!.results[0], /^0\n/, 'the shell sees no key');
    await runtime.dispose();

    const { apiKey, model, effort, path } = dsh.model.requests.at(-1)!;
    assert.deepEqual(
      [apiKey, model, effort, path],
      ['saved', 'deepseek-v4-pro', 'low', '/gateway/chat/completions'],
    );
    assert.deepEqual(home.snapshot(), before);
  });

  it('asks for a key where the user is only signed in, which this release cannot use', async () => {
    dsh.saveCredentials({ version: 1, records: {} });
    dsh.addRows([
      { id: 'agent-default-model', config: { provider: 'deepseek-account', model: 'deepseek-flash' } },
    ]);
    await assert.rejects(checkDsh(runtimeWith({ DEEPSEEK_API_KEY: undefined })), /no API key/);
  });

  it('shares the home until a newer DSH uses it, and then still opens, lists and deletes what it stored', async () => {
    dsh.model.when('Remember', say('Noted.'));
    const first = runtimeWith();
    const kept = await converse(first);
    const { cwd } = kept;
    const other = await converse(first, { cwd });
    await Promise.all([kept.turn('Remember 42'), other.turn('Hi')]);
    assert.equal((await first.describe()).home, dsh.home);
    await first.dispose();
    assert.equal((await launchWith()).env.DSH_HOME, dsh.home);

    useNewerDsh();
    const before = home.snapshot();
    const second = runtimeWith();
    const [id, otherId] = [kept, other].map(({ conversation }) => conversation.id);
    assert.deepEqual((await second.list(cwd)).sort(), [id, otherId].sort());
    await (await converse(second, { id, cwd, resume: true })).turn('What was it?');
    assert.ok(dsh.model.requests.at(-1)!.messages.some(({ content }) => content === 'Noted.'));
    assert.deepEqual(home.snapshot(), before);

    await second.delete(otherId, scratchFolder());
    assert.deepEqual(home.snapshot(), before);
    await second.delete(otherId, cwd);
    assert.deepEqual(await second.list(cwd), [id]);
    await second.dispose();

    // A DSH in the user's home has the older log, and must take the later one.
    dsh.saveCredentials({});
    const third = dsh.createRuntimes({ dshSettings: () => ({ installFolder, command: dsh.command }) }).dsh;
    await (await converse(third, { id, cwd, resume: true })).turn('Go on');
    assert.match(dsh.model.requests.at(-1)!.prompt, /Remember 42.*What was it\?.*Go on/s);
  });

  for (const trace of [
    'settings.yaml.imported',
    'profiles/desktop/package.json',
    'profiles/web/package.json',
  ]) {
    it(`keeps out of a home with ${trace}, and is not used to try Connect DSH there`, async () => {
      home.write({ [trace]: '{}' });
      const before = home.snapshot();
      const launch = await launchWith();
      assert.equal(launch.env.DSH_HOME, `${installFolder}-home`);
      await assert.rejects(
        connect(launch, await planConnection(dsh.home), () => undefined),
        /Put `dsh` on PATH/,
      );
      assert.deepEqual(home.snapshot(), before);
    });
  }

  it('leaves a home that it shared once a newer log is there, and translates the address', async () => {
    await runtimeWith().describe();
    home.write({ 'sessions/--a--/b/session.v4.jsonl.zstd': '' });
    const { env } = await launchWith({ DEEPSEEK_BASE_URL: `${dsh.model.url}/anthropic` });
    assert.deepEqual([env.DSH_HOME, env.DEEPSEEK_BASE_URL], [`${installFolder}-home`, dsh.model.url]);
  });

  it('does not take its own first start, half done, for another DSH', async () => {
    home.write({ 'profiles/node_modules/first-link': '' });
    assert.equal((await launchWith()).env.DSH_HOME, dsh.home);
  });

  it("comes after the user's own DSH", async () => {
    const { home: used, replaces } = await runtimeWith({ PATH: dsh.env.PATH }).describe();
    assert.deepEqual([used, replaces, existsSync(`${installFolder}-home`)], [dsh.home, undefined, false]);
  });

  it('takes the place of one that does not start, and is advised only where it could', async () => {
    const broken = { PATH: pathWithBrokenDsh() };
    const { home: used, replaces } = await runtimeWith(broken).describe();
    assert.equal(used, `${installFolder}-home`);
    assert.match(replaces, /did not start: it exited with 1.*Cannot find my modules$/s);

    installFolder = join(scratchFolder(), 'dsh');
    await assert.rejects(runtimeWith(broken).catalog(), /Cannot find my modules Run "Tower: Set Up DSH"/);
    home.write({ 'cordis.patch.yml': 'not: a list' });
    await assert.rejects(runtimeWith(broken).catalog(), /Cannot find my modules$/);
  });
});
