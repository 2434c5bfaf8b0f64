import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { bash, call } from '../../../scripts/scripted-model';
import { packForDsh } from '../../../scripts/toolchain/dsh-package';
import { pnpmFolder } from '../../../scripts/toolchain/tools';
import { vsix } from '../../../scripts/toolchain/vsix';
import { disconnect } from '../../../src/agents/dsh/connection';
import { findHost } from '../../../src/bridge/client';
import { isAlive } from '../../../src/platform/process-tree';
import { ScriptedDsh } from '../../support/dsh';
import { DshWeb } from '../../support/dsh-web';
import { launchBrowser } from '../../support/editor-browser';
import { eventually, scratchFolder } from '../../support/scratch';
import { TowerFixture } from '../../support/tower';

for (const release of ['pinned', 'newest'] as const) {
  describe(`the package for dsh plugin add, on the ${release} DSH`, () => {
    let dsh: ScriptedDsh;
    let web: DshWeb;
    let fixture: TowerFixture;
    let chat: string;

    async function startWeb() {
      // Node and git, but no `dsh`: the host has to use the one that started it.
      web = await DshWeb.start(
        dsh,
        { PATH: [dirname(process.execPath), process.env.PATH].join(delimiter) },
        fixture.repo.path,
      );
      chat = await web.newConversation(fixture.repo.path);
    }

    before(async () => {
      vsix();
      dsh = await ScriptedDsh.start(release);
      const [program, ...args] = [
        ...dsh.command,
        'plugin',
        '--profile',
        'web',
        'add',
        packForDsh(scratchFolder()),
      ];
      const PATH = [await pnpmFolder(), dsh.env.PATH].join(delimiter);
      const env = { ...dsh.wholeEnv, PATH, npm_config_offline: 'true', npm_config_update_notifier: 'false' };
      execFileSync(program, args, { cwd: scratchFolder(), env, stdio: 'pipe' });
    });
    beforeEach(async () => (fixture = await TowerFixture.create({ '.env': 'DATABASE=mine\n' })));
    afterEach(async () => {
      await web.stop();
      await fixture.tower.dispose();
    });
    after(() => dsh.dispose());

    it('offers to start the host, lands a mission with no editor, and takes the host with it', async () => {
      dsh.model
        .when(
          'You are worker-m1',
          bash('echo "cart$DATABASE$ELECTRON_RUN_AS_NODE" > cart.txt'),
          call('tower_commit', { message: 'Add a cart' }),
          call('tower_complete', { report: 'Added.' }),
        )
        .when(
          'Build a shop',
          call('tower_plan', { missions: [{ title: 'Add a cart', scope: ['cart.txt'] }] }),
          call('tower_spawn', { missionId: 'M1' }),
          async () => {
            await eventually(
              'the worker',
              async () => (await fixture.must('roster')).roster[0].state === 'idle',
            );
            return call('tower_land');
          },
        );
      await startWeb();
      assert.match((await web.command(chat, '/tower Build a shop')).text, /Type \/tower serve to start one/);
      assert.deepEqual([dsh.model.requests, await findHost(fixture.stateDir.path)], [[], undefined]);

      assert.match(
        (await web.command(chat, '/tower serve')).text,
        /runs until this DSH ends\. Tower mode is on/,
      );
      await eventually('the merge', async () => (await fixture.must('status')).counts.merged);
      assert.equal(fixture.repo.read('cart.txt'), 'cart\n');
      assert.match((await web.command(chat, '/tower serve')).text, /runs already\.$/);
      const tower = join(dsh.home, 'profiles/web/node_modules/.bin/tower');
      assert.match(
        execFileSync(tower, ['status', 'M1'], { cwd: fixture.repo.path, encoding: 'utf8' }),
        /merged/,
      );

      const { pid } = (await findHost(fixture.stateDir.path))!;
      process.kill(web.process.pid, 'SIGKILL');
      await eventually('the end of the host', () => !isAlive(pid));
    });

    // The PyPI build of 0.2.1 lacks a package that its page needs.
    if (release === 'pinned') {
      it("asks in DSH's page, where a new conversation shows no command's result", async () => {
        await startWeb();
        await web.call('workspace.create', { path: fixture.repo.path });
        const browser = await launchBrowser();
        try {
          const page = await browser.newPage({ locale: 'en-US' });
          page.setDefaultTimeout(90_000);
          await page.goto(web.url);
          await page.getByRole('button', { name: 'Continue' }).click();
          const composer = page.getByPlaceholder('Describe what you want to build');
          await composer.fill('/tower Draw a cat');
          await composer.press('Enter');
          await page.getByText('Start the host').click();
          await page.getByRole('button', { name: 'Submit' }).click();
          const { prompt } = await eventually('the goal', () => dsh.model.requestsFor('Draw a cat')[0]);
          assert.match(prompt, /# Tower mode/);
        } finally {
          await browser.close();
        }
      });
    } else {
      it('keeps an image with the goal until the host runs', async () => {
        await startWeb();
        const png = readFileSync(join(__dirname, '../../../media/icon.png'), 'base64');
        await web.command(chat, '/tower Draw this', [png]);
        await web.command(chat, '/tower serve');
        const { body } = await eventually('the goal', () => dsh.model.requestsFor('Draw this')[0]);
        assert.match(JSON.stringify(body.messages), /"type":"image"/);
      });
    }

    it("works beside Connect DSH's row, and goes on when that is removed", async () => {
      await dsh.connect((plugin) => plugin.replace('Tower mode is ${action}.', 'From the row.'));
      await startWeb();
      await web.command(chat, '/tower on');
      assert.match((await web.command(chat, '/tower serve')).text, /From the row\.$/);
      const statusTools = async () => (await web.turn(chat)).tools.filter((name) => name === 'tower_status');
      assert.deepEqual(await statusTools(), ['tower_status']);

      await disconnect(dsh.home);
      await eventually(
        'the package',
        async () => (await web.command(chat, '/tower on'))?.text === 'Tower mode is on.',
      );
      assert.deepEqual(await statusTools(), ['tower_status']);
    });
  });
}
