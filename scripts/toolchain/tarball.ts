import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { name, version } from '../../package.json';
import { execute, ROOT } from './cache';
import { inCopy } from './vsix';

/** Runs `npm pack` on a copy, because it builds again and edits `package.json`. Returns the tarball's path. */
export function packCommand(destination: string): string {
  inCopy((copy) => {
    symlinkSync(join(ROOT, 'node_modules'), join(copy, 'node_modules'), 'junction');
    execute('npm', ['pack', '--pack-destination', destination], copy);
  });
  return join(destination, `${name}-${version}.tgz`);
}
