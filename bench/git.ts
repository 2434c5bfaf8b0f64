import assert from 'node:assert/strict';
import { join } from 'node:path';
import { tower } from '../test/support/cli';
import { createRepository, Folder } from '../test/support/repository';
import { scratchFolder } from '../test/support/scratch';
import { paired, timed } from './measure';
import { settle, shell, BenchFixture } from './fixture';

const plainGates = ({ branch, tree }) => `
  git merge-base --is-ancestor HEAD ${branch}
  git diff --name-only HEAD...${branch}
  git status --porcelain --branch
  git -C '${tree.path}' status --porcelain --branch`;

export async function preflight(source: string, pairs = 31) {
  const fixture = await BenchFixture.on(BenchFixture.clone(source));
  const job = await fixture.completed();
  await settle(fixture.repo, job.tree);
  // A new commit before each run, so that nothing remembered about the last one can help.
  const afterCommit = (work) => () => {
    job.tree.git('commit', '--quiet', '--allow-empty', '--message', 'More');
    return timed(work);
  };
  return [
    await paired(
      'preflight, against plain git',
      1.2,
      pairs,
      afterCommit(() => fixture.call('preflight', { id: job.id })),
      afterCommit(() => shell(fixture.repo.path, plainGates(job))),
    ),
  ];
}

export async function merge(source: string, pairs = 11) {
  const [ours, theirs] = [
    await BenchFixture.on(BenchFixture.clone(source)),
    await BenchFixture.on(BenchFixture.clone(source)),
  ];
  const side = (fixture, work) => async () => {
    const job = await fixture.completed();
    await settle(fixture.repo, job.tree);
    return timed(() => work(job));
  };
  const byTower = side(ours, ({ id }) => ours.call('merge', { id }));
  const byGit = side(theirs, (job) =>
    shell(theirs.repo.path, `${plainGates(job)}\ngit merge --no-ff --no-edit ${job.branch}`),
  );
  return [await paired('merge with its gates, against plain git', 1.3, pairs, byTower, byGit)];
}

export async function spawn(source: string, pairs = 11) {
  const fixture = await BenchFixture.on(BenchFixture.clone(source));
  let made = 0;
  // Otherwise one side waits while the disk takes the other's files.
  const onIdleDisk = (work) => {
    shell(fixture.repo.path, 'sync');
    return timed(work);
  };
  const byTower = async () => {
    const { id } = await fixture.plan();
    return onIdleDisk(() => fixture.call('spawn', { id, runtime: 'manual' }));
  };
  const byGit = () =>
    onIdleDisk(() =>
      shell(fixture.repo.path, `git worktree add -b plain-${++made} '${join(scratchFolder(), 'tree')}'`),
    );
  return [await paired('spawn (manual), against `git worktree add`', 1.2, pairs, byTower, byGit)];
}

export async function land(source: string) {
  const check = 'sleep 5';
  const side = (work) => async () => {
    const fixture = await BenchFixture.on(BenchFixture.clone(source), {
      checks: { commands: [check], batch: true },
    });
    const jobs = [];
    while (jobs.length < 8) jobs.push(await fixture.completed());
    await settle(fixture.repo, ...jobs.map(({ tree }) => tree));
    const base = fixture.repo.git('branch', '--show-current');
    const start = fixture.repo.head();
    const time = await timed(() => work(fixture, jobs, base));
    assert.equal(fixture.repo.git('rev-list', '--count', '--merges', `${start}..`), '8');
    await fixture.stop();
    return time;
  };
  const loop = (fixture, jobs, base) => {
    const steps = jobs.map(
      ({ tree, branch }) =>
        `(cd '${tree.path}'; git rebase ${base}; ${check}); git merge --no-ff --no-edit ${branch}`,
    );
    shell(fixture.repo.path, steps.join('\n'));
  };
  return [
    await paired(
      'land 8 missions with a 5 s check, batched, against a shell loop',
      0.4,
      3,
      side((fixture) => fixture.call('land')),
      side(loop),
      false,
    ),
  ];
}

/** Counts what the queue runs. One mission is bad, and each place in the queue gets its turn at being that one. */
export async function queue() {
  const rounds = [];
  for (let bad = 0; bad < 16; bad++) {
    const tally = new Folder(scratchFolder());
    tally.write({ runs: '', setUps: '' });
    const fixture = await BenchFixture.on(createRepository({ 'package.json': '{}' }), {
      checks: { commands: [`printf x >> '${tally.path}/runs'; test ! -e bench/${bad + 1}`], batch: true },
      'worktrees.setup': [`echo $TOWER_NAME >> '${tally.path}/setUps'`],
    });
    for (let made = 0; made < 16; made++) await fixture.completed();
    const { landed } = (await tower(fixture.repo.path, ['land', '--json'])).json;
    assert.equal(landed.length, 15);
    const setUps = tally.read('setUps').trim().split('\n');
    rounds.push({ runs: tally.read('runs').length, repeats: setUps.length - new Set(setUps).size });
    await fixture.stop();
  }
  const runs = rounds.map((round) => round.runs);
  const repeats = rounds.reduce((sum, round) => sum + round.repeats, 0);
  return [
    {
      what: 'runs of the check, for a batch of 16 missions with one bad',
      measured: `${Math.min(...runs)} to ${Math.max(...runs)}, by its place`,
      target: 'at most 10',
      met: Math.max(...runs) <= 10,
    },
    {
      what: 'set-ups repeated in a worktree with the same key, in those batches',
      measured: `${repeats}`,
      target: 'none',
      met: repeats === 0,
    },
  ];
}

export async function gateSummary(source: string) {
  const side = async (count: number) => {
    const fixture = await BenchFixture.on(BenchFixture.clone(source));
    const trees = [];
    while (trees.length < count) trees.push((await fixture.completed()).tree);
    await settle(fixture.repo, ...trees);
    return () => timed(() => fixture.call('status', { includeGate: true, limit: 100 }));
  };
  return [await paired('gate summary, 100 open missions against 10', 10, 7, await side(100), await side(10))];
}
