import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execute } from './cache';

/**
 * For `npm install --global <git URL>`, npm clones the project and runs a second `npm install` in the clone. That one
 * inherits `--global`, so it replaces the folder that the first has made for the package with a link to the clone.
 * The first then unpacks through the link, deletes the clone, and reports success. This puts the empty folder back.
 */
export function keepGlobalGitInstall() {
  const { _PACOTE_NO_PREPARE_: isSecondInstall, npm_package_name: name = '' } = process.env;
  if (!isSecondInstall) return;
  const folder = join(execute('npm', ['root', '--global']).trim(), name);
  const isLinkToClone =
    existsSync(folder) && lstatSync(folder).isSymbolicLink() && realpathSync(folder) === realpathSync('.');
  if (!isLinkToClone) return;
  unlinkSync(folder);
  mkdirSync(folder);
}
