// People name files from the current folder, as with git. Operations name them from the top of the working tree.
import { existsSync, realpathSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';

export function pathFromRoot(path: string): string {
  const { here, root } = whereWeAre();
  return relative(root, resolve(here, path)) || '.';
}

export function pathFromHere(path: string): string {
  const { here, root } = whereWeAre();
  return relative(here, resolve(root, path)) || '.';
}

function whereWeAre(): { here: string; root: string } {
  const here = realpathSync.native('.');
  let root = here;
  while (dirname(root) !== root && !existsSync(join(root, '.git'))) root = dirname(root);
  return { here, root };
}
