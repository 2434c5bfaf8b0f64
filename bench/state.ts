import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { systemClock } from '../src/platform/clock';
import { post } from '../src/tower/store/mail';
import { newMission } from '../src/tower/rules/lifecycle';
import { Store } from '../src/tower/store/store';
import { cliPath } from '../test/support/cli';
import { paired, type Row, timed } from './measure';
import { BenchFixture } from './fixture';

/** Fills the archive through the store itself, many records to a write. */
async function withHistory(source: string, missions: number, messages: number) {
  const fixture = await BenchFixture.on(BenchFixture.clone(source));
  await fixture.call('init');
  const store = new Store(join(fixture.repo.path, '.git/dsh-tower'), systemClock);
  const draft = {
    title: 'Old work',
    kind: 'build',
    scope: ['src'],
    tasks: [],
    deps: [],
    context: 'Some context.',
  };
  await store.update('bench', (ledger) => {
    for (let count = 0; count < missions; count++) {
      ledger.state.missions.push({
        ...newMission(ledger.nextId('mission'), draft, ledger.now),
        status: 'abandoned',
      });
    }
    for (let count = 0; count < messages; count++) {
      post(ledger, { from: 'tower', to: 'tower', subject: 'Old news', body: 'Some words.' }).read = true;
    }
  });
  // Ten open missions fill the first page on both sides, with the same ten closed ones.
  const open = [];
  while (open.length < 10) open.push(await fixture.plan());
  return { fixture, id: open[0].id };
}

export async function history(source: string) {
  const sides = [await withHistory(source, 10_000, 100_000), await withHistory(source, 10, 10)];
  const both = (name, argsOf) =>
    sides.map(
      ({ fixture, id }) =>
        () =>
          timed(() => fixture.call(name, argsOf(id))),
    );
  const against = '10,000 closed missions and 100,000 read messages against 10';
  return [
    await paired(
      `one write, ${against}`,
      1.5,
      101,
      ...both('mission', (id) => ({ id, context: String(Math.random()) })),
    ),
    await paired(`status, ${against}`, 1.5, 101, ...both('status', () => ({}))),
  ];
}

/** What no `tower status` in Node can do without. */
const ONLY_GIT = `(async () => {
  const git = require('node:util').promisify(require('node:child_process').execFile);
  for (const args of ['rev-parse --git-dir', 'for-each-ref', 'diff-tree HEAD']) await git('git', args.split(' '));
  console.log('');
})()`;

/**
 * `TOWER_BENCH_NODE` names the Node that both sides run on. Use one of nodejs.org's builds: some others take
 * four times as long for `node -e 0`, which would flatter the ratio.
 */
export async function commandLine(source: string) {
  const program = process.env.TOWER_BENCH_NODE || process.execPath;
  const version = execFileSync(program, ['-p', 'process.versions.node'], { encoding: 'utf8' }).trim();
  const fixture = await BenchFixture.on(BenchFixture.clone(source));
  for (let count = 0; count < 3; count++) await fixture.completed();
  await fixture.plan();
  await fixture.stop();
  // Extra certificates slow every start of Node alike, which would flatter the ratio.
  const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined };
  const node =
    (...args) =>
    () =>
      timed(() => execFileSync(program, args, { cwd: fixture.repo.path, env }));
  return [
    await paired(
      `\`tower status\` with no host and 4 open missions on Node ${version}, against \`node -e 0\``,
      3,
      31,
      node(cliPath(), 'status'),
      node('-e', '0'),
    ),
    {
      ...(await paired(
        'a script that only starts three of its git processes, against `node -e 0`',
        3,
        31,
        node('-e', ONLY_GIT),
        node('-e', '0'),
      )),
      target: '',
      met: undefined,
    },
  ];
}

export function growth(what: string, early, late): Row {
  const mebibytes = (key) => [early, late].map((memory) => (memory[key] / 2 ** 20).toFixed(1)).join(' → ');
  const change = late.heapUsed / early.heapUsed - 1;
  const measured = `${change < 0 ? '' : '+'}${(100 * change).toFixed(0)}% (heap ${mebibytes('heapUsed')} MiB; resident ${mebibytes('rss')})`;
  return { what, measured, target: 'within 20%', met: change <= 0.2 };
}

export async function bridgeMemory(source: string) {
  const fixture = await BenchFixture.on(BenchFixture.clone(source), { 'send.maxPerMinute': 1e6 });
  const { id } = await fixture.completed();
  const calls = [
    ['status'],
    ['send', { to: 'tower', subject: 'Hello', body: 'There' }],
    ['inbox'],
    ['roster'],
    ['check', { id }],
  ];
  const memoryAfter = async (count: number) => {
    for (let made = 0; made < count; made++) await fixture.call(...calls[made % 50 === 0 ? 4 : made % 4]);
    return fixture.memory();
  };
  return [
    growth("host's memory, 5,000 bridge calls against 500", await memoryAfter(500), await memoryAfter(4500)),
  ];
}
