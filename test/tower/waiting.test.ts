import assert from 'node:assert/strict';
import { join } from 'node:path';
import { FileLock } from '../../src/platform/lock';
import { TERMINAL } from '../../src/tower/model/callers';
import { type Context, update } from '../../src/tower/runtime/context';
import { Store } from '../../src/tower/store/store';
import { FakeClock } from '../support/fake-clock';
import { scratchFolder } from '../support/scratch';
import { codesOf, failsWith, TowerFixture } from '../support/tower';

describe('a call that waits', () => {
  it('gives up a cancelled change of the state only while it has done nothing else', async () => {
    const store = new Store(scratchFolder(), new FakeClock());
    const cancelled = (hasBegun: boolean) => {
      const context = { store, caller: TERMINAL, signal: AbortSignal.abort(), work: { hasBegun } };
      return update(context as unknown as Context, () => 'saved');
    };
    const held = store.lock.tryAcquire();
    const [first, later] = [cancelled(false), cancelled(true)];
    await failsWith(first, 'state-locked');
    held?.release();
    assert.equal(await later, 'saved');
  });

  it('names whoever has the check worktrees, and can be cancelled', async () => {
    const fixture = await TowerFixture.create(undefined, {
      'checks.commands': ['true'],
      'checks.parallel': 1,
    });
    const { id } = await fixture.completed({ 'a.txt': 'a' });
    const [cancel, waits] = [new AbortController(), [] as string[]];
    const onProgress = (text: string, kind?: string) => kind && waits.push(text) && cancel.abort();
    const result = await new FileLock(join(fixture.stateDir.path, 'locks/check-1.lock')).hold(() =>
      fixture.call('check', { missionId: id }, TERMINAL, { signal: cancel.signal, onProgress }),
    );
    assert.deepEqual(codesOf(result), ['cancelled']);
    assert.match(waits.join(), new RegExp(`check worktree: check-1.lock is held by process ${process.pid}`));
  });
});
