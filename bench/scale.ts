import assert from 'node:assert/strict';
import { bash, call, say } from '../scripts/scripted-model';
import { stopAll } from '../test/support/cli';
import { ScriptedDsh } from '../test/support/dsh';
import { eventually } from '../test/support/scratch';
import { merge, preflight, spawn } from './git';
import { timed } from './measure';
import { generateRepository, BenchFixture } from './fixture';

const WORKERS = 16;
const seconds = (time: number) => `${(time / 1000).toFixed(1)} s`;

/** The trial at size: 100,000 files, and sixteen real DSH workers at once. */
export async function scale() {
  const source = generateRepository(100_000);
  const rows = [...(await preflight(source, 11)), ...(await merge(source, 3)), ...(await spawn(source, 5))];
  await stopAll();

  const dsh = await ScriptedDsh.start();
  const fixture = await BenchFixture.on(
    BenchFixture.clone(source),
    { 'spawn.maxLiveWorkers': WORKERS },
    dsh.env,
  );
  try {
    let release;
    const allStarted = new Promise((resolve) => (release = resolve));
    const jobs = [];
    while (jobs.length < WORKERS) jobs.push(await fixture.plan());
    for (const { id, scope } of jobs) {
      const edit = { ...bash(`mkdir -p ${scope} && echo ${id} > ${scope}/work.txt`), until: allStarted };
      dsh.model.when(
        `# Mission ${id}:`,
        edit,
        call('tower_commit', { message: 'Work' }),
        call('tower_complete', { report: 'Done.' }),
        say('Over.'),
      );
    }
    const states = async () => (await fixture.call('roster')).roster.map(({ state }) => state);
    const starting = await timed(() => Promise.all(jobs.map(({ id }) => fixture.call('spawn', { id }))));
    assert.deepEqual(await states(), Array(WORKERS).fill('running'));
    release();
    const working = await timed(() =>
      eventually('the workers', async () => (await states()).every((state) => state === 'idle'), 1_800_000),
    );
    const landing = await timed(async () =>
      assert.equal((await fixture.call('land')).landed.length, WORKERS),
    );
    const memory = `${((await fixture.memory()).rss / 2 ** 20).toFixed(0)} MiB resident in the host`;
    const measured = `spawn ${seconds(starting)}, edit and commit ${seconds(working)}, land ${seconds(landing)}; ${memory}`;
    return [...rows, { what: `${WORKERS} DSH workers at once`, measured, target: 'all land' }].map((row) => ({
      ...row,
      what: `100,000 files: ${row.what}`,
    }));
  } finally {
    await fixture.stop();
    await dsh.dispose();
  }
}
