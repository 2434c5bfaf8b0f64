import { cpus } from 'node:os';
import { resolve } from 'node:path';
import { Command } from 'commander';
import { stopAll } from '../test/support/cli';
import { editor } from './editor';
import { gateSummary, land, merge, preflight, queue, spawn } from './git';
import { scale } from './scale';
import { classifier, holds, probeMemory } from './scout';
import { largeCommit, planning } from './size';
import { generateRepository } from './fixture';
import { bridgeMemory, commandLine, history } from './state';

const USUAL = {
  preflight,
  merge,
  land,
  queue,
  spawn,
  history,
  gateSummary,
  planning,
  largeCommit,
  classifier,
  holds,
  commandLine,
  editor,
  bridgeMemory,
  probeMemory,
};
const ALL = { ...USUAL, scale };

export async function main(args: string[]) {
  const program = new Command('npm run bench --')
    .argument('[names...]', `of ${Object.keys(ALL).join(', ')}; default all but scale`)
    .option('--repo <path>', 'measure on a scratch clone of this repository')
    .parse(args, { from: 'user' });
  const names = program.args.length > 0 ? program.args : Object.keys(USUAL);
  const unknown = names.find((name) => !(name in ALL));
  if (unknown) throw new Error(`There is no benchmark called ${unknown}. See --help.`);
  const { repo } = program.opts();
  const source = repo ? resolve(process.env.INIT_CWD ?? '.', repo) : generateRepository(10_000);

  console.log(`${cpus().length} × ${cpus()[0].model}, ${process.platform}, Node ${process.version}\n`);
  console.log('| what | measured | target | met |\n| --- | --- | --- | --- |');
  for (const name of names) {
    const rows = await ALL[name](source).finally(stopAll);
    for (const { what, measured, target, met } of rows) {
      console.log(`| ${what} | ${measured} | ${target} | ${met === undefined ? '' : met ? 'yes' : 'NO'} |`);
    }
  }
}
