import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { say } from '../../../scripts/scripted-model';
import { connect, planConnection } from '../../../src/agents/dsh/connection';
import { converse, installedCopy, pluginPath, ScriptedDsh } from '../../support/dsh';
import { DshWeb } from '../../support/dsh-web';
import { Folder } from '../../support/repository';
import { eventually, scratchFolder } from '../../support/scratch';

describe("the user's choices on the newest DSH", () => {
  let dsh: ScriptedDsh;
  let home: Folder;
  const inProfile = (name: string, ...rows: object[]) =>
    home.write({ [`profiles/${name}/cordis.patch.yml`]: JSON.stringify(rows) });

  /** Runs a turn of a new conversation, and returns what the model was sent. */
  async function request(runtime = dsh.runtimes.dsh, options = {}) {
    const { outcome, error } = await (await converse(runtime, options)).turn('Hi');
    assert.equal(outcome, 'completed', error);
    return dsh.model.requests.at(-1)!;
  }

  beforeEach(async () => {
    dsh = await ScriptedDsh.start('newest');
    home = new Folder(dsh.home);
  });
  afterEach(() => dsh.dispose());

  it("uploads no log, over ACP either, although the user's own chats do", async () => {
    const uploads = ({ body }) => Object.keys(body).filter((field) => field.startsWith('dsh_'));
    const web = await DshWeb.start(dsh);
    const own = await web
      .newConversation(scratchFolder())
      .then((chat) => web.turn(chat))
      .finally(() => web.stop());
    assert.ok(uploads(own).includes('dsh_session_log'));
    assert.deepEqual(uploads(await request()), []);
    assert.deepEqual(uploads(await request(dsh.runtimes.acp, { command: ['dsh'] })), []);
  });

  it('follows a default model that is chosen in dsh web, from the next conversation', async () => {
    assert.equal((await request()).model, 'deepseek-flash');
    const web = await DshWeb.start(dsh);
    const args = { ns: 'agent-default-model', patch: { model: 'deepseek-v4-pro' } };
    await web.call('settings/update', { args }).finally(() => web.stop());
    assert.equal((await request()).model, 'deepseek-v4-pro');
  });

  it("uses the desktop profile's provider and default model, with its saved key", async () => {
    const gateway = {
      api: 'openai-completions',
      baseURL: `${dsh.model.url}/gateway`,
      apiKeyEnv: 'GATEWAY_KEY',
    };
    inProfile(
      'desktop',
      { id: 'llm-pi-ai', config: { providers: { gateway: { ...gateway, models: [{ id: 'house' }] } } } },
      { id: 'agent-default-model', config: { provider: 'gateway', model: 'house' } },
    );
    await assert.rejects(request(), /no API key\. Enter one .* GATEWAY_KEY/);
    dsh.saveCredentials({ version: 1, refs: { GATEWAY_KEY: 'saved' } });
    const { dsh: hosted, acp } = dsh.createRuntimes();
    for (const { path, model, apiKey } of [await request(hosted), await request(acp, { command: ['dsh'] })]) {
      assert.deepEqual([path, model, apiKey], ['/gateway/chat/completions', 'house', 'saved']);
    }
  });

  it('uses the sign-in, and says where to renew it', async () => {
    const { url } = dsh.model;
    inProfile(
      'web',
      {
        id: 'deepseek-account',
        config: { platformOrigin: url, inferenceOrigin: url, allowLoopbackHttp: true },
      },
      { id: 'agent-default-model', config: { provider: 'deepseek-account', model: 'deepseek-flash' } },
    );
    await assert.rejects(request(), /Sign in again in `dsh web`/);
    const grant = { kind: 'grant', payload: { version: 1, token: 'signed-in', issuer: url } };
    dsh.saveCredentials({ version: 1, records: { 'deepseek-account-platform/default': grant } });
    assert.equal((await request(dsh.createRuntimes().dsh)).headers['x-dsh-auth-token'], 'signed-in');
  });

  it("puts the editor's key ahead of the saved one, and that ahead of the environment", async () => {
    dsh.saveCredentials({ version: 1, refs: { DEEPSEEK_API_KEY: 'saved' } });
    assert.equal((await request()).apiKey, 'saved');
    const withKey = dsh.createRuntimes({ dshSettings: () => ({ apiKey: 'typed' }) }).dsh;
    assert.equal((await request(withKey)).apiKey, 'typed');
  });

  it("applies an older release's settings.yaml, and leaves it for the user's DSH to move", async () => {
    const text =
      'agent-default-model: { model: deepseek-v4-pro }\nsession-log-deepseek: { enabled: false }\n';
    home.write({ 'settings.yaml': text });
    for (const { model, body } of [await request(), await request(dsh.runtimes.acp, { command: ['dsh'] })]) {
      assert.deepEqual([model, 'dsh_session_log' in body], ['deepseek-v4-pro', false]);
    }
    assert.equal(home.read('settings.yaml'), text);
  });

  it('keeps its patch file while DSH runs, and no longer', async () => {
    const patches = () => readdirSync(join(dsh.home, 'tower-scout'));
    await request();
    assert.equal(patches().length, 1);
    await dsh.runtimes.dispose();
    await eventually('the removal', () => patches().length === 0);
  });

  it('resumes what the installed copy stored in either home, once the user has a DSH of their own', async () => {
    const { installFolder, PATH } = await installedCopy();
    const dshSettings = () => ({ installFolder });
    dsh.model.when('Remember', say('Noted.'));
    const stored = [];
    for (const credentials of [{}, { version: 1, refs: {} }]) {
      dsh.saveCredentials(credentials);
      const copy = dsh.createRuntimes({ env: { PATH }, dshSettings }).dsh;
      const { conversation, cwd, turn } = await converse(copy);
      await turn('Remember 42');
      await copy.dispose();
      stored.push({ id: conversation.id, cwd, resume: true });
    }

    const runtime = dsh.createRuntimes({ env: { PATH: dsh.env.PATH + delimiter + PATH }, dshSettings }).dsh;
    assert.equal((await request(runtime)).path, '/v1/messages');
    for (const conversation of stored) {
      assert.deepEqual(await runtime.list(conversation.cwd), [conversation.id]);
      assert.ok((await request(runtime, conversation)).messages.some(({ content }) => content === 'Noted.'));
    }
    await runtime.dispose();
    await assert.rejects(request(dsh.runtimes.dsh, stored[0]), /Another release of DSH stored this/);
  });

  it('proves a turn for Connect DSH, with no key, no request and no conversation left', async () => {
    const env = { ...dsh.wholeEnv, DEEPSEEK_API_KEY: undefined };
    await connect(
      { command: dsh.command, env, pluginPath: pluginPath() },
      await planConnection(dsh.home),
      () => undefined,
    );
    assert.deepEqual(
      [dsh.model.requests, await dsh.runtimes.dsh.list(join(dsh.home, 'tower-scout'))],
      [[], []],
    );
  });

  it("shows DSH's own words when a row fails to load, and advises no copy that would get the same row", async () => {
    dsh.addRows([{ id: 'agent-default-model', config: { model: 7 } }]);
    const { PATH } = await installedCopy();
    const runtime = dsh.createRuntimes({
      env: { PATH: dsh.env.PATH + delimiter + PATH },
      dshSettings: () => ({ installFolder: join(scratchFolder(), 'dsh') }),
    }).dsh;
    const { message } = await runtime.catalog().catch((error) => error);
    assert.match(message, /lacks .*agentDefaultModel.*agent-default-model.*provider/s);
    assert.doesNotMatch(message, /Set Up DSH/);
  });
});
