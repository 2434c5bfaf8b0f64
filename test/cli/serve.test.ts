import assert from 'node:assert/strict';
import { call, say } from '../../scripts/scripted-model';
import { serve, stopAll, tower } from '../support/cli';
import { ScriptedDsh } from '../support/dsh';
import { ask } from '../support/host';
import { Yard } from '../support/tower';

describe('tower serve', () => {
  let dsh: ScriptedDsh;
  before(async () => (dsh = await ScriptedDsh.start()));
  after(async () => {
    await stopAll();
    await dsh.dispose();
  });

  it('runs a plan with a real DSH worker, serves Scout, and stops at Ctrl-C', async () => {
    const yard = await Yard.create();
    await yard.plan(['greeting.txt'], { title: 'Write the greeting' });
    dsh.model.when(
      'Write the greeting',
      call('write', { file_path: 'greeting.txt', content: 'Hello\n' }),
      call('tower_commit', { message: 'Greet' }),
      call('tower_complete', { report: 'Greeted.' }),
      say('Done.'),
    );
    const host = await serve(yard.repo.path, { env: dsh.env });
    assert.equal(host.stdout, `${JSON.stringify({ url: host.url, token: host.token })}\n`);

    const run = await tower(yard.repo.path, ['run']);
    assert.deepEqual([run.code, run.stdout], [0, '✓ Landed M1.\n'], run.stderr);
    assert.equal(yard.repo.read('greeting.txt'), 'Hello\n');
    assert.equal(JSON.parse((await ask(host, '/rollout-scout')).text).running, false);

    await host.stop('SIGINT');
    assert.equal(host.code, 0);
  });
});
