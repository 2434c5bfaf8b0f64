import { spawnSync } from 'node:child_process';
import { cliPath } from './cli';
import type { TowerFixture } from './tower';

const WITHOUT_ROOTS_POWER = ['setpriv', '--bounding-set=-dac_override,-dac_read_search', '--inh-caps=-all'];

/** Calls an operation in a process that file permissions bind, even where the tests run as root. */
export function callAsOrdinaryUser({ repo }: TowerFixture, operation: string, args: object = {}) {
  const [program, ...words] = [
    ...(process.getuid?.() === 0 ? WITHOUT_ROOTS_POWER : []),
    ...[process.execPath, cliPath(), 'call', operation, JSON.stringify(args)],
  ];
  return JSON.parse(spawnSync(program, words, { cwd: repo.path, encoding: 'utf8' }).stdout);
}
