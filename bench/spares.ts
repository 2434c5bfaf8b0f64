import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Folder } from '../test/support/repository';
import { eventually, scratchFolder } from '../test/support/scratch';
import { BenchFixture, shell } from './fixture';
import { paired, timed } from './measure';

/** From a warm cache, which is as fast as npm gets. */
export const INSTALL = 'npm ci --prefer-offline --ignore-scripts --no-audit --no-fund';
const PACKAGES = ['eslint', 'mocha', 'prettier', 'typescript', 'typescript-eslint', 'zod'];

/** A repository that also has a lockfile for a few common tools, at the versions that this project uses. */
export function withDependencies(source: string) {
  const repo = BenchFixture.clone(source);
  const { devDependencies: ours } = JSON.parse(readFileSync(join(__dirname, '../package.json'), 'utf8'));
  const devDependencies = Object.fromEntries(PACKAGES.map((name) => [name, ours[name]]));
  repo.write({
    'package.json': JSON.stringify({ private: true, devDependencies }),
    '.gitignore': 'node_modules\n',
  });
  shell(repo.path, 'rm -f package-lock.json; npm install --ignore-scripts --no-audit --no-fund');
  repo.commit({}, 'Add the dependencies');
  return repo.path;
}

/** Waits until the host has prepared the next spare, so that its install is over before anything is timed. */
export function untilSpareIsReady({ repo }: BenchFixture) {
  const folder = new Folder(join(repo.path, '.git/dsh-tower/spares'));
  const records = () =>
    folder.has('.') ? readdirSync(folder.path).filter((name) => name.endsWith('.json')) : [];
  return eventually('a spare', () =>
    records().some((name) => JSON.parse(folder.read(name)).stage === 'ready'),
  );
}

/** Otherwise one side waits while the disk takes the other's files. */
export function onIdleDisk(work: () => unknown) {
  shell('.', 'sync');
  return timed(work);
}

export async function spares(source: string, pairs = 7) {
  const installed = withDependencies(source);
  const config = { worktrees: { spares: 1, setup: [INSTALL] } };
  const fixture = await BenchFixture.on(BenchFixture.clone(installed), config);
  const plain = BenchFixture.clone(installed);
  const byTower = (isBehind: boolean) => async () => {
    const { id } = await fixture.plan();
    await untilSpareIsReady(fixture);
    // The commit is made aside, and the base moves at the last moment, so that the host has no time to follow it.
    const tip = isBehind ? commitAside(fixture.repo, id) : fixture.repo.head();
    shell('.', 'sync');
    fixture.repo.git('merge', '--quiet', '--ff-only', tip);
    let worktree;
    const time = await timed(
      async () => ({ worktree } = await fixture.call('spawn', { id, runtime: 'manual' })),
    );
    const tree = new Folder(worktree.path);
    assert.deepEqual([tree.head(), tree.has('node_modules/typescript')], [tip, true]);
    await untilSpareIsReady(fixture);
    return time;
  };
  let made = 0;
  const byGit =
    (then = 'true') =>
    () => {
      const path = join(scratchFolder(), 'tree');
      return onIdleDisk(() =>
        shell(plain.path, `git worktree add -b plain-${++made} '${path}'; cd '${path}'; ${then}`),
      );
    };
  return [
    await paired(
      'spawn from a spare, against `git worktree add` and `npm ci`',
      0.1,
      pairs,
      byTower(false),
      byGit(INSTALL),
    ),
    await paired(
      'spawn from a spare, against `git worktree add` alone',
      0.35,
      pairs,
      byTower(false),
      byGit(),
    ),
    await paired(
      'the same, when the base has just moved and the spare has not',
      0.35,
      pairs,
      byTower(true),
      byGit(),
    ),
  ];
}

function commitAside(repo: Folder, name: string) {
  repo.git('switch', '--quiet', '--detach');
  const commit = repo.commit({ [`moved/${name}.txt`]: name });
  repo.git('switch', '--quiet', '-');
  return commit;
}
