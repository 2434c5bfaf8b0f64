import { createHash } from 'node:crypto';
import { listTree } from '../git/trees';
import { patternTest } from '../rules/patterns';
import type { Context } from '../runtime/context';

/** Differs whenever the set-up could give another result on this tree: by its commands, or by its inputs. */
export async function setupKey({ git, config }: Context, tree: string): Promise<string> {
  const commands = config['worktrees.setup'];
  const isInput = patternTest(config['worktrees.inputs']);
  const inputs = commands.length > 0 ? (await listTree(git, tree)).filter(({ path }) => isInput(path)) : [];
  return digest([commands, inputs]);
}

/** Whether two commits have different keys. It reads only what differs, so it is quicker than making both keys. */
export async function changesSetupKey(
  { history, config }: Context,
  from: string,
  to: string,
): Promise<boolean> {
  if (config['worktrees.setup'].length === 0) return false;
  const isInput = patternTest(config['worktrees.inputs']);
  return (await history.changes(from, to)).some(({ path }) => isInput(path));
}

export function digest(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 32);
}
