import assert from 'node:assert/strict';
import { EventEmitter } from 'node:events';
import fs from 'node:fs';
import { join } from 'node:path';
import { mock } from 'node:test';
import type { Project } from '../../src/tower/runtime/context';
import { RepositoryWatcher } from '../../src/tower/runtime/watcher';
import { Store } from '../../src/tower/store/store';
import { FakeClock } from '../support/fake-clock';
import { eventually } from '../support/scratch';
import { TowerFixture } from '../support/tower';

describe('the watcher, where renewing drops events as on macOS', () => {
  afterEach(() => mock.restoreAll());

  it('looks again after it has opened a watcher, and opens none while the folders stay', async () => {
    const { repository } = (await TowerFixture.create()).tower;
    const clock = new FakeClock();
    const project = { repository, clock, store: new Store(repository.stateDir, clock) } as unknown as Project;
    const watch = mock.method(fs, 'watch', () =>
      Object.assign(new EventEmitter(), { close: () => undefined }),
    );
    let looks = 0;
    const watcher = new RepositoryWatcher(project, () => looks++, true);
    const nextLook = async () => {
      const before = looks;
      await eventually('a look to be due', () => clock.hasTimers);
      await clock.advance(120);
      await eventually('the look', () => looks > before);
    };
    await nextLook();
    assert.equal(clock.hasTimers, false);

    const opened = watch.mock.callCount();
    const worktrees = join(repository.commonDir, 'worktrees');
    fs.mkdirSync(worktrees);
    const onEvent = watch.mock.calls
      .find((call) => call.arguments[0] === repository.commonDir)
      ?.arguments.at(-1);
    (onEvent as fs.WatchListener<string>)('rename', 'worktrees');
    await nextLook();
    await nextLook();
    const openedSince = watch.mock.calls.slice(opened).map((call) => call.arguments[0]);
    assert.deepEqual([openedSince, clock.hasTimers], [[worktrees], false]);
    watcher.dispose();
  });
});
