import { type CommandId, COMMANDS } from '../contributions/commands';
import { targetOf } from '../ui/target';
import type { Trees } from './row-tree';

/**
 * A command's arguments, with its row put back where the editor lost that in a redraw.
 * Where the command may have come from rows with different targets, it stays without one, and asks.
 */
export function withLostRow(trees: Trees, command: CommandId, args: unknown[]): unknown[] {
  const [row] = args;
  // The palette and keys pass no argument at all. A lost row arrives as an argument without a value.
  if (args.length === 0) return args;
  if (row) {
    const isFromRow = typeof row === 'object' && 'row' in row;
    if (isFromRow) for (const tree of Object.values(trees)) tree.dropGoneRows();
    return args;
  }
  // A button in a view's title also comes without a row, and must not act on one that has long gone.
  const mayBeFromTitle = COMMANDS[command].menus?.some(({ menu }) => menu === 'view/title');
  const targets = Object.values(trees)
    .map((tree) => tree.forgottenPlacesOffering(command))
    .flatMap(({ redrawn, gone }) => (mayBeFromTitle ? redrawn : [...gone, ...redrawn]))
    .map(targetOf);
  // Rows that differ only in their tips or scope requests are the same mission's. The older one was surely seen.
  const isCertain =
    new Set(targets.map(({ tips, scopeRequest, ...target }) => JSON.stringify(target))).size === 1;
  return isCertain ? targets.slice(0, 1) : args;
}
