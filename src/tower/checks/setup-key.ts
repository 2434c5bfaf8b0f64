import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import type { Config } from '../config/schema';
import { listTree } from '../git/trees';
import { patternTest } from '../rules/patterns';
import type { PathTest } from '../rules/scope';
import type { Context } from '../runtime/context';

/** Differs whenever the set-up could give another result on this tree: by its commands, or by its inputs. */
export async function setupKey({ git, config }: Context, tree: string): Promise<string> {
  const commands = config['worktrees.setup'];
  const isInput = inputTest(config);
  const inputs = commands.length > 0 ? (await listTree(git, tree)).filter(({ path }) => isInput(path)) : [];
  return digest([commands, inputs]);
}

/** The files of `worktrees.inputs`, and any that a command names, as `sh setup.sh` does. */
export function inputTest(config: Config): PathTest {
  const isListed = patternTest(config['worktrees.inputs']);
  const words = config['worktrees.setup'].flatMap((command) => command.split(/[\s"'=;&|()<>]+/));
  const named = new Set(words.map((word) => posix.normalize(word.replaceAll('\\', '/'))));
  return (path) => named.has(path) || isListed(path);
}

export function digest(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 32);
}
