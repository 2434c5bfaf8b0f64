import { cpus } from 'node:os';
import { resolve } from 'node:path';
import { Command } from 'commander';
import { stopAll } from '../test/support/cli';
import { badMission } from './bad-mission';
import { detector } from './detector';
import { copying, doctor } from './disk';
import { editor } from './editor';
import { gateSummary, land, merge, preflight, queue, spawn } from './git';
import { radar } from './radar';
import { scale } from './scale';
import { classifier, holds, probeMemory } from './scout';
import { spares } from './spares';
import { largeCommit, planning } from './size';
import { generateRepository } from './fixture';
import { bridgeMemory, commandLine, history } from './state';
import { worktrunk } from './worktrunk';

const USUAL = {
  preflight,
  merge,
  land,
  queue,
  badMission,
  spawn,
  copying,
  doctor,
  spares,
  history,
  gateSummary,
  radar,
  planning,
  largeCommit,
  classifier,
  holds,
  commandLine,
  editor,
  bridgeMemory,
  probeMemory,
  worktrunk,
};
const ALL = { ...USUAL, scale };

export async function main(args: string[]) {
  const program = new Command('npm run bench --')
    .argument('[names...]', `of ${Object.keys(ALL).join(', ')}, detector; default all but scale`)
    .option('--repo <path>', 'measure on a scratch clone of this repository')
    .option('--traces <path>', 'for detector: a .jsonl file of real reasoning, or a folder of them')
    .parse(args, { from: 'user' });
  const { repo, traces } = program.opts();
  const asked =
    program.args.length > 0 ? program.args : [...Object.keys(USUAL), ...(traces ? ['detector'] : [])];
  const names = asked.filter((name) => name !== 'detector');
  const unknown = names.find((name) => !(name in ALL));
  if (unknown) throw new Error(`There is no benchmark called ${unknown}. See --help.`);

  if (asked.includes('detector')) {
    if (!traces) throw new Error('The detector benchmark needs real reasoning. Add --traces PATH.');
    detector(fromUser(traces));
  } else if (program.args.length === 0) {
    console.log('Left out: detector, which needs --traces PATH.\n');
  }
  if (names.length > 0) await measure(names, repo ? fromUser(repo) : generateRepository(10_000));
}

const fromUser = (path: string) => resolve(process.env.INIT_CWD ?? '.', path);

async function measure(names: string[], source: string) {
  console.log(`${cpus().length} × ${cpus()[0].model}, ${process.platform}, Node ${process.version}\n`);
  console.log('| what | measured | target | met |\n| --- | --- | --- | --- |');
  for (const name of names) {
    const rows = await ALL[name](source).finally(stopAll);
    for (const { what, measured, target, met } of rows) {
      console.log(`| ${what} | ${measured} | ${target} | ${met === undefined ? '' : met ? 'yes' : 'NO'} |`);
    }
  }
}
