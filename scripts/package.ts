import { ROOT } from './toolchain/cache';
import { packForDsh } from './toolchain/dsh-package';
import { vsix } from './toolchain/vsix';

/** Writes the extension for an editor, and the plugin for `dsh plugin add`. */
export function main() {
  console.log(vsix());
  console.log(packForDsh(ROOT));
}
