import assert from 'node:assert/strict';
import { Git } from '../../src/tower/git/git';
import { History } from '../../src/tower/git/history';
import { createRepository } from '../support/repository';

describe('changes that are found for many pairs of commits at once', () => {
  const repo = createRepository();
  const history = () => new History(new Git(repo.path));
  const start = repo.head();
  // One name reads like a commit's id, and one like the start of a change.
  const odd = repo.commit({
    [start]: 'a',
    'with space.txt': 'b',
    ...(process.platform !== 'win32' && { ':100644 x': 'c' }),
  });
  repo.git('commit', '--allow-empty', '--message', 'Nothing');
  const same = repo.head();
  const last = repo.commit({ 'README.md': 'Changed\n' });
  const commits = [start, odd, same, last];
  const pairs = commits.flatMap((from) => commits.map((to) => [from, to] as const));
  const ask = (each: History) => Promise.all(pairs.map((pair) => each.changes(...pair)));

  it('are those of each pair, from one git process', async () => {
    let processes = 0;
    const prepared = new History(new Git(repo.path, { onSpawn: () => processes++ }));
    prepared.prepareChanges(pairs);
    assert.deepEqual(await ask(prepared), await ask(history()));
    assert.equal(processes, 1);
  });

  it('are not spoilt by a commit that is missing', async () => {
    const prepared = history();
    const missing = '1'.repeat(start.length);
    prepared.prepareChanges([[start, missing], [missing, last], ...pairs]);
    assert.deepEqual(await ask(prepared), await ask(history()));
    await assert.rejects(prepared.changes(start, missing), { code: 'git-failed' });
  });
});
