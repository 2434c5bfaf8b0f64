import { execute } from './toolchain/cache';
import { keepGlobalGitInstall } from './toolchain/git-install';

/** npm runs this before it packs the project, and when it installs the project from a folder or from git. */
export function main() {
  execute(process.execPath, ['scripts/build.mjs']);
  keepGlobalGitInstall();
}
