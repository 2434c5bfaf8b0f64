import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { linkSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import type { Context } from '../src/tower/runtime/context';
import { copyIgnoredFiles, recordedDigests } from '../src/tower/worktrees/copies';
import { Folder } from '../test/support/repository';
import { scratchFolder } from '../test/support/scratch';
import { TowerFixture } from '../test/support/tower';
import { BenchFixture, settle } from './fixture';
import { ms, paired, type Row, timed } from './measure';

/** Writes a `node_modules` with ten files of 1 to 10 KB to a package, half of them in a subfolder. */
function install(folder: Folder, count: number) {
  const files = Array.from({ length: count }, (_, index) => [
    `node_modules/package-${Math.floor(index / 10)}/${index % 2 ? 'lib/' : ''}file-${index}.js`,
    `exports.v = ${String(index).padStart(6)};\n`.repeat(50 * (1 + (index % 10))),
  ]);
  folder.write(Object.fromEntries(files));
  return files.map(([path]) => path);
}

function cloneIgnoringDependencies(source: string) {
  const repo = BenchFixture.clone(source);
  repo.write({ '.git/info/exclude': 'node_modules\n' });
  return repo;
}

/** The user and system time of this process's ended children. Linux counts it in hundredths of a second. */
function childrenCpuMs() {
  const fields = readFileSync('/proc/self/stat', 'utf8').split(') ').at(-1).split(' ');
  return 10 * (Number(fields[13]) + Number(fields[14]));
}

async function cpuOf(work: () => unknown) {
  const [own, children] = [process.cpuUsage(), childrenCpuMs()];
  await work();
  const { user, system } = process.cpuUsage(own);
  return { own: (user + system) / 1000, children: childrenCpuMs() - children };
}

/**
 * Ours is the whole copying step of a spawn, run in this process: git's listing, the copies and their record. It is
 * charged for every thread and for its git processes. `cp -a` is charged for itself alone, and not for being started.
 * Both copy the same folder to a new place on the same disk. Nothing is deleted between runs, since that slows the next.
 */
export async function copying(source: string): Promise<Row[]> {
  const what = 'CPU for copying 10,000 dependency files, against `cp -a`';
  if (process.platform !== 'linux') return [{ what, measured: 'needs Linux', target: 'at most 2 ×' }];
  const [files, pairs] = [10_000, 5];
  const repo = cloneIgnoringDependencies(source);
  install(repo, files);
  const fixture = await TowerFixture.on(repo);
  const { id } = await fixture.start(['bench']);
  const { worktree } = (await fixture.project.store.read()).mission(id);
  fixture.configure({ 'worktrees.copy': ['node_modules'] });
  const context = { ...fixture.project, config: await fixture.tower.config() } as Context;

  let [runs, longestMs] = [0, 0];
  const ours = async () => {
    const [location, missionId] = [{ ...worktree, path: scratchFolder() }, `M${100 + runs++}`];
    const delay = monitorEventLoopDelay({ resolution: 1 });
    delay.enable();
    const { own, children } = await cpuOf(() => copyIgnoredFiles(context, location, missionId));
    delay.disable();
    longestMs = Math.max(longestMs, delay.max / 1e6);
    assert.ok((await recordedDigests(context, missionId)).length >= files);
    return own + children;
  };
  const theirs = async () => {
    const args = ['-a', join(repo.path, 'node_modules'), scratchFolder()];
    return (await cpuOf(() => execFileSync('cp', args))).children;
  };
  return [
    await paired(what, 2, pairs, ours, theirs),
    {
      what: 'longest pause of the event loop during those copies',
      measured: ms(longestMs),
      target: 'under 50 ms',
      met: longestMs < 50,
    },
  ];
}

/**
 * Each worktree holds the repository's files, and hard links to the 10,000 files of one store, as pnpm installs them.
 * Ours is a whole `doctor` call to the host, with its diagnosis. The other side is one `du -sk` of the seven folders.
 */
export async function doctor(source: string): Promise<Row[]> {
  const store = new Folder(scratchFolder());
  const installed = install(store, 10_000);
  const fixture = await BenchFixture.on(cloneIgnoringDependencies(source));
  const trees: Folder[] = [];
  while (trees.length < 7) {
    const { tree } = await fixture.completed();
    for (const folder of new Set(installed.map(dirname))) {
      mkdirSync(join(tree.path, folder), { recursive: true });
    }
    for (const path of installed) linkSync(join(store.path, path), join(tree.path, path));
    trees.push(tree);
  }
  await settle(fixture.repo, ...trees);
  const folders = trees.map(({ path }) => path);

  const { problems, worktrees } = await fixture.call('doctor');
  assert.deepEqual(problems, []);
  const shared = installed.reduce((sum, path) => sum + store.read(path).length, 0);
  assert.equal(
    worktrees[0].bytes - worktrees[1].bytes,
    shared,
    'the hard links count for the first worktree alone',
  );
  return [
    await paired(
      'doctor on 7 worktrees that share 10,000 dependency files by hard links, against `du`',
      2,
      5,
      () => timed(() => fixture.call('doctor')),
      () => timed(() => execFileSync('du', ['-sk', ...folders])),
    ),
  ];
}
