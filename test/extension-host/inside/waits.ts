import assert from 'node:assert/strict';
import { cpSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { findHost } from '../../../src/bridge/client';
import { FileLock } from '../../../src/platform/lock';
import { eventually, scratchFolder } from '../../support/scratch';
import { TowerFixture } from '../../support/tower';
import { person } from './support/person';
import { openRepository } from './support/workspace';

describe('a repository in trouble', () => {
  it('says which lock a quiet command waits for, and lets it be cancelled', async () => {
    const fixture = await TowerFixture.create();
    const { id, tree } = await fixture.start(['src']);
    tree.write({ 'src/new': 'new' });
    await openRepository(fixture);
    await new FileLock(join(fixture.stateDir.path, `locks/${id}.lock`)).hold(async () => {
      person.start('discard', { checkout: fixture.repo.path, missionId: id });
      await person.confirm('src/', 'Discard');
      await person.accept(`Waiting for a lock: ${id}.lock is held by process`, 'Cancel');
      (await person.notification('Try again when it has finished')).close();
    });
    assert.ok(tree.has('src/new'));
  });

  it('is opened afresh when another takes its place', async () => {
    const fixture = await TowerFixture.create();
    await fixture.plan(['src']);
    await openRepository(fixture);
    const away = join(scratchFolder(), 'away');
    renameSync(fixture.repo.path, away);
    cpSync(away, fixture.repo.path, { recursive: true });
    await eventually('a host of the new one', () => findHost(fixture.stateDir.path));
  });
});
