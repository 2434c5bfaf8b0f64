import { createServer } from 'node:http';
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import type { StoredPullRequest } from '../../src/tower/model/pull-request';
import { Folder } from './repository';
import { scratchFolder } from './scratch';
import type { TowerFixture } from './tower';

/** A bare remote that the repository's main branch follows, and a teammate's clone of it. */
export function addOrigin(repo: Folder) {
  const origin = new Folder(scratchFolder());
  origin.git('init', '--bare', '--initial-branch=main');
  repo.git('remote', 'add', 'origin', origin.path);
  repo.git('push', '--set-upstream', 'origin', 'main');
  const clone = new Folder(scratchFolder());
  clone.git('clone', origin.path, '.');
  for (const folder of [origin, clone]) {
    folder.git('config', 'user.name', 'Teammate');
    folder.git('config', 'user.email', 'teammate@example.invalid');
  }
  /** Adds a commit to a branch of the remote, and returns it. */
  const teammate = (files: Record<string, string>, branch = 'main') => {
    clone.git('fetch', 'origin', branch);
    clone.git('checkout', '--detach', 'FETCH_HEAD');
    const commit = clone.commit(files, 'A teammate was here');
    clone.git('push', 'origin', `HEAD:refs/heads/${branch}`);
    return commit;
  };
  return { origin, teammate };
}

/** Records a pull request for a mission's tip, as Tower does once a forge has told it of one. */
export function recordPullRequest(
  fixture: TowerFixture,
  id: string,
  head: string,
  fields: Partial<StoredPullRequest> = {},
) {
  const url = 'https://forge.invalid/pulls/12';
  const known = {
    number: 12,
    url,
    head,
    revision: '',
    cleared: { fork: fixture.repo.head(), tip: head, tree: fixture.repo.git('rev-parse', `${head}^{tree}`) },
    checks: [],
    reviews: [],
    passedOn: [],
  };
  return fixture.project.store.update('tower', (ledger) => {
    const pullRequest = { ...known, state: 'open', ...fields };
    Object.assign(ledger.mission(id), { pushed: { remote: 'origin', commit: head }, pullRequest });
  });
}

/** A server on this machine that gives every request the same status. Without one it never answers. */
export async function stubbornServer(status?: number) {
  const server = createServer((_, response) => {
    if (status) response.writeHead(status, { 'WWW-Authenticate': 'Basic realm="git"' }).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    host: `127.0.0.1:${(server.address() as AddressInfo).port}`,
    asked: once(server, 'request'),
    close() {
      server.close().closeAllConnections();
    },
  };
}
