import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { buildSync } from 'esbuild';
import { FileLock } from '../../src/platform/lock';
import { eventually, scratchFolder } from './scratch';
import type { TowerFixture } from './tower';

let program: string | undefined;

/** One minified file, because the program is started more than a hundred times. */
function buildProgram() {
  const outfile = join(scratchFolder(), 'crashing-tower.js');
  buildSync({
    entryPoints: [join(__dirname, 'crashing-tower.ts')],
    outfile,
    bundle: true,
    minify: true,
    platform: 'node',
    mainFields: ['module', 'main'],
    loader: { '.md': 'text' },
  });
  return outfile;
}

/** Runs an operation in a process that kills itself at `fatalStep`. With 0, it only counts its steps. */
export async function runCrashing({ repo }: TowerFixture, fatalStep: number, name: string, args: object) {
  program ??= buildProgram();
  const child = spawn(process.execPath, [program, String(fatalStep), name, JSON.stringify(args)], {
    cwd: repo.path,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const [output, [, signal]] = await Promise.all([text(child.stdout), once(child, 'close')]);
  return signal === 'SIGKILL' ? 'killed' : JSON.parse(output);
}

/** Waits for the git that a killed Tower left running, as doctor tells a user to. */
export function gitHasEnded({ stateDir }: TowerFixture) {
  const locks = readdirSync(stateDir.path, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.lock'))
    .map((name) => new FileLock(join(stateDir.path, name)));
  return eventually('the git of the killed process to end', async () => {
    const statuses = await Promise.all(locks.map((lock) => lock.status()));
    return !statuses.some((status) => status?.alive);
  });
}
