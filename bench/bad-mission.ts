import assert from 'node:assert/strict';
import { tower } from '../test/support/cli';
import { BenchFixture, generateRepository, settle, shell } from './fixture';
import { type Row, timed } from './measure';

const MISSIONS = 16;
/** The first, a middle and the last place in the queue. */
const PLACES = [1, 9, 16];

/** Each run has a new clone of 1,000 files, so Tower also pays for making its check worktrees. */
export async function badMission(): Promise<Row[]> {
  const source = generateRepository(1000);
  const run = async (place: number, settings: object, land: typeof byLoop) => {
    const check = `sleep 2; test ! -e bench/${place}`;
    const fixture = await BenchFixture.on(BenchFixture.clone(source), {
      checks: { commands: [check], ...settings },
    });
    const { repo } = fixture;
    const jobs = [];
    while (jobs.length < MISSIONS) jobs.push(await fixture.completed());
    await settle(repo, ...jobs.map(({ tree }) => tree));
    const time = await timed(() => land(repo.path, jobs, check));
    assert.equal(repo.git('rev-list', '--count', '--merges', 'HEAD'), `${MISSIONS - 1}`);
    assert.ok(!repo.has(`bench/${place}`));
    await fixture.stop();
    return time;
  };

  const samples = [];
  for (const [index, place] of PLACES.entries()) {
    const [ours, theirs] = [() => run(place, { batch: true }, byTower), () => run(place, {}, byLoop)];
    samples.push(
      index % 2 ? { loop: await theirs(), time: await ours() } : { time: await ours(), loop: await theirs() },
    );
  }
  // The first place is the slowest without a batch: the check runs on the base too, and a second check is wasted.
  const byDefault = { time: await run(PLACES[0], {}, byTower), loop: samples[0].loop };
  const worst = Math.max(...samples.map(({ time, loop }) => time / loop));
  const what = '16 missions with one bad and a 2 s check';
  return [
    {
      what: `${what}, with \`checks.batch\`, against a shell loop`,
      measured: samples.map((sample, index) => `bad at ${PLACES[index]}: ${ratioOf(sample)}`).join('; '),
      target: 'at most 0.5 ×',
      met: worst <= 0.5,
    },
    {
      what: `${what}, with default settings, against a shell loop`,
      measured: `bad at ${PLACES[0]}: ${ratioOf(byDefault)}`,
      target: '',
    },
  ];
}

function ratioOf({ time, loop }: { time: number; loop: number }) {
  return `${(time / loop).toFixed(2)} × (${(time / 1000).toFixed(1)} s against ${(loop / 1000).toFixed(1)} s)`;
}

const byTower = (checkout: string) => tower(checkout, ['land']);

function byLoop(checkout: string, jobs, check: string): unknown {
  const steps = jobs.map(
    ({ tree, branch }) =>
      `if (cd '${tree.path}' && git rebase main && { ${check}; }); then git merge --no-ff --no-edit ${branch}; fi`,
  );
  return shell(checkout, steps.join('\n'));
}
