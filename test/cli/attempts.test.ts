import assert from 'node:assert/strict';
import { tower } from '../support/cli';
import { TowerFixture } from '../support/tower';

describe('attempts at the command line', () => {
  it('are planned with their cost, compared and chosen', async () => {
    const fixture = await TowerFixture.create();
    const run = async (...args: string[]) => (await tower(fixture.repo.path, args)).stdout;
    const planned = await run('new', 'Sort', '--scope', 'sort.js', '--attempts', '2');
    assert.match(planned, /M1 +planned +Sort +against M2\n[^]*2 attempts cost as much as 2 missions/);
    for (const [id, content] of [
      ['M1', 'bubble\n'],
      ['M2', 'quick\x1b[2J\nsort\n'],
    ]) {
      const job = await fixture.spawn(id);
      job.tree.commit({ 'sort.js': content });
      await fixture.complete(job);
    }

    const compared = await run('compare', 'M1', 'M2');
    assert.match(compared, /^gates +pass +pass\nchanges +1 file, \+1 -0 +1 file, \+2 -0$/m);
    assert.match(compared, /From M1 \(-\) to M2 \(\+\): 1 file[^]*\n-bubble\n\+quick\n\+sort\n/);
    assert.match(await run('choose', 'M2'), /Chose M2\. Abandoned M1\.\n.*tower undo M1.*\n.*tower land M2/);
  });
});
