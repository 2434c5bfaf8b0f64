import { ROOT } from './toolchain/cache';
import { packForDsh } from './toolchain/dsh-package';
import { packCommand } from './toolchain/tarball';
import { vsix } from './toolchain/vsix';

/** Writes the extension for an editor, the `tower` command for npm, and the plugin for `dsh plugin add`. */
export function main() {
  console.log(vsix());
  console.log(packCommand(ROOT));
  console.log(packForDsh(ROOT));
}
