import { EVERY_CHANGE } from './changes';
import { type Git, literal, splitNul } from './git';

export interface Comparison {
  from: string;
  to: string;
  /** Only these files or folders. Empty for all. */
  paths: readonly string[];
}

export interface Patch {
  text: string;
  truncated: boolean;
}

/** A moved file is listed under both of its names. */
export async function changedPaths(git: Git, comparison: Comparison): Promise<string[]> {
  return splitNul(await git.run(['diff-tree', ...EVERY_CHANGE, '--name-only', ...argumentsOf(comparison)]));
}

/** A plain patch of at most `maxBytes`, whatever diff tools the user has set up. */
export async function readPatch(git: Git, comparison: Comparison, maxBytes: number): Promise<Patch> {
  const format = [
    '-r',
    '--patch',
    '--find-renames',
    '--no-ext-diff',
    '--no-textconv',
    '--no-color',
    '--ignore-submodules=none',
  ];
  const args = ['diff-tree', ...format, ...argumentsOf(comparison)];
  const { stdout } = await git.answer(args, { maxBytes: maxBytes + 1 });
  return {
    // With `stream`, the decoder leaves out a character that the cut has split.
    text: new TextDecoder().decode(stdout.subarray(0, maxBytes), { stream: true }),
    truncated: stdout.length > maxBytes,
  };
}

function argumentsOf({ from, to, paths }: Comparison): string[] {
  return [from, to, '--', ...paths.map(literal)];
}
