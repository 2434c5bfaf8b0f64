import { join } from 'node:path';
import type { OpenForge } from '../../forges/forge';
import type { Clock } from '../../platform/clock';
import { CodedError } from '../../platform/errors';
import type { Log } from '../../platform/events';
import type { PinnedFolder } from '../../platform/pinned-folder';
import type { Waiter } from '../../platform/waiting';
import { Git } from '../git/git';
import { History } from '../git/history';
import { type Repository, withCheckoutOf } from '../git/repository';
import { ScratchObjects } from '../git/scratch-objects';
import { Store } from '../store/store';
import type { HostTrouble, Project } from './context';
import { Landings } from './landings';

interface Ports {
  clock: Clock;
  log: Log;
  gitFolder: PinnedFolder;
  openForge?: OpenForge;
  host?: {
    outdatedHost(): Promise<number | undefined>;
    trouble(waiter: Waiter): Promise<HostTrouble | undefined>;
  };
}

export async function openProject(
  found: Repository,
  { clock, log, gitFolder, openForge, host }: Ports,
): Promise<Project> {
  const assertInPlace = (): void => {
    if (gitFolder.place === 'here') return;
    throw new CodedError(
      'repo-invalid',
      `The repository at ${found.checkout} was moved, deleted or replaced. Open it again where it is now.`,
    );
  };
  const store = new Store(found.stateDir, clock, host, assertInPlace);
  const repository = found.isBare ? await withCheckoutOf(found, await storedBase(store)) : found;
  const git = new Git(repository.checkout, { clock, assertInPlace });
  const hostTrouble = host && ((waiter: Waiter) => host.trouble(waiter));
  return {
    repository,
    git,
    history: new History(git),
    scratchObjects: new ScratchObjects(join(repository.commonDir, 'objects')),
    store,
    landings: new Landings(),
    clock,
    log,
    assertInPlace,
    openForge,
    hostTrouble,
  };
}

/** A broken state must not keep `doctor` from opening the repository. */
function storedBase(store: Store): Promise<string | null> {
  return store.read().then(
    ({ state }) => state.base,
    () => null,
  );
}
