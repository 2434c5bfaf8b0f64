import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { bash, call, hang, say } from '../../scripts/scripted-model';
import { serve, stopAll, tower } from '../support/cli';
import { ScriptedDsh } from '../support/dsh';
import { ask } from '../support/host';
import { eventually, scratchFolder } from '../support/scratch';
import { TowerFixture } from '../support/tower';

describe('tower serve', () => {
  let dsh: ScriptedDsh;
  before(async () => (dsh = await ScriptedDsh.start()));
  after(async () => {
    await stopAll();
    await dsh.dispose();
  });

  it('runs a plan with a real DSH worker, serves Scout, and stops at Ctrl-C', async () => {
    const fixture = await TowerFixture.create();
    await fixture.plan(['greeting.txt'], { title: 'Write the greeting' });
    dsh.model.when(
      'Write the greeting',
      call('write', { file_path: 'greeting.txt', content: 'Hello\n' }),
      call('tower_commit', { message: 'Greet' }),
      call('tower_complete', { report: 'Greeted.' }),
      say('Done.'),
    );
    const host = await serve(fixture.repo.path, { env: dsh.env });
    assert.equal(host.stdout, `${JSON.stringify({ url: host.url, token: host.token })}\n`);

    const run = await tower(fixture.repo.path, ['run']);
    assert.deepEqual([run.code, run.stdout], [0, '✓ Landed M1.\n'], run.stderr);
    assert.equal(fixture.repo.read('greeting.txt'), 'Hello\n');
    assert.equal(JSON.parse((await ask(host, '/rollout-scout')).text).running, false);

    await host.stop('SIGINT');
    assert.equal(host.code, 0);
  });

  describe('with DSH named in the configuration', () => {
    let fixture: TowerFixture, host;
    const says = async (line: string, input?: string) => {
      const run = await tower(fixture.repo.path, line.split(' '), { input });
      assert.equal(run.code, 0, run.stderr);
      return run.stdout;
    };

    before(async () => {
      fixture = await TowerFixture.create(undefined, { 'agents.dsh.command': dsh.command });
      const home = scratchFolder('home');
      const env = { ...dsh.env, PATH: process.env.PATH, HOME: home, USERPROFILE: home };
      host = await serve(fixture.repo.path, { env });
    });
    after(() => host.stop());

    it('proposes a plan, and stops and wakes its worker', async () => {
      const missions = [{ title: 'Ponder for ever', scope: ['thoughts'] }];
      dsh.model.when('Philosophise', call('tower_plan', { missions, dryRun: true }), say('One mission.'));
      dsh.model.when('Ponder for ever', hang(), hang(), hang());
      const turn = (count: number) =>
        eventually(`turn ${count}`, () => dsh.model.requestsFor('Ponder for ever').length === count);

      assert.equal(await says('init'), '✓ Missions merge into main.\n');
      assert.match(await says('plan -', await says('propose Philosophise')), /M1 +planned +Ponder for ever/);
      await says('spawn M1 --name plato');
      await turn(1);
      assert.match(await says('interrupt plato'), /plato has stopped/);
      assert.equal(await says('adopt --resume'), '✓ Resumed plato.\n');
      await turn(2);
      assert.equal(await says('pause M1'), '✓ M1 is paused.\n');
      assert.equal(await says('wait M1 --timeout-ms 1'), 'Nothing has changed.\n');
      assert.equal(await says('resume M1'), '✓ M1 is active.\n');
      await turn(3);
    });

    it("prints a worker's request with the command that allows it", async () => {
      const outside = scratchFolder();
      const escalation = { sandbox_permissions: 'danger-full-access', justification: 'It is needed.' };
      dsh.model.when('Reach out', bash(`touch ${outside}/allowed`, escalation), say('Reached.'));
      await says(`spawn ${await fixture.plan(['far'], { title: 'Reach out' })}`);
      const line = await eventually('the request', () => /`tower (permit \w+ once)/.exec(host.stderr)?.[1]);
      assert.ok(host.stderr.includes(`touch ${outside}/allowed`), host.stderr);
      assert.deepEqual(readdirSync(outside), []);
      await says(line);
      await eventually('the file', () => readdirSync(outside).includes('allowed'));
    });

    it('runs Scout on that DSH', async () => {
      dsh.model.when('two ropes', { reasoning: "I'll light both.", text: 'Done.' });
      const scout = async (action?: object) => JSON.parse((await ask(host, '/rollout-scout', action)).text);
      assert.equal((await scout({ action: 'start', config: { maxProbes: 1 } })).error, undefined);
      await eventually('the catch', async () => (await scout()).attempts[0].status === 'kept');
    });
  });
});
