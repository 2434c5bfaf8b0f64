import { posix } from 'node:path';
import { inCheckWorktree } from '../checks/check-worktree';
import { runSetup } from '../checks/setup';
import { LOCKFILES } from '../config/project-files';
import type { Config } from '../config/schema';
import { type Refusal, refuse } from '../gates/blockers';
import { stagedTree, stageFiles } from '../git/files';
import type { TrialMerge } from '../git/history';
import { withFilesFrom } from '../git/trees';
import { scopeTest } from '../rules/scope';
import type { Context } from '../runtime/context';
import { cancelled } from './failures';

/**
 * Settles a conflict that is only in lockfiles: it takes the base's files, and has their tool add what the merged
 * manifests ask for. Without a tree in the result, the conflict is an ordinary one.
 */
export async function regenerateLockfiles(
  context: Context,
  id: string,
  { onto, tip }: { onto: string; tip: string },
  { tree: conflicted, conflicts }: TrialMerge,
): Promise<{ ok: true; tree?: string } | Refusal> {
  const { git, history } = context;
  const commands = commandsFor(context.config, conflicts);
  const changes = await history.changes(onto, tip);
  const inBoth = new Set(changes.filter(({ status }) => status === 'modified').map(({ path }) => path));
  if (!commands || conflicts.length === 0 || !conflicts.every((file) => inBoth.has(file))) {
    return { ok: true };
  }

  const start = await withFilesFrom(git, conflicted, onto, conflicts);
  const content = { id, head: onto, tree: start, dependenciesFrom: [], withoutSetup: true };
  return inCheckWorktree(context, content, async (locked, worktree) => {
    const failure = await runSetup(locked, id, worktree, commands, { log: 'regenerate' });
    if (failure?.blocker) return refuse(failure.blocker);
    if (failure) return failure.ended === 'cancelled' ? refuse(cancelled(id)) : { ok: true as const };
    await stageFiles(worktree.git, conflicts);
    // Only the lockfiles are taken, whatever else the commands wrote or staged.
    const tree = await withFilesFrom(git, start, (await stagedTree(worktree.git)) ?? start, conflicts);
    const remade = await history.changes(start, tree);
    // A command that leaves the base's file as it is has not carried the mission's change over.
    const isWhole = remade.filter(({ status }) => status === 'modified').length === conflicts.length;
    return { ok: true as const, tree: isWhole ? tree : undefined };
  });
}

/** Undefined where there is a file that no command can make again. */
function commandsFor(config: Config, files: readonly string[]): string[] | undefined {
  const rules = Object.entries(config['merge.regenerate']).map(([glob, command]) => ({
    covers: scopeTest([glob]),
    command,
  }));
  const own = files.map((file) => rules.find(({ covers }) => covers(file))?.command);
  const bySetup = files.filter((_, index) => own[index] === undefined);
  const setup = bySetup.length > 0 ? config['worktrees.setup'] : [];
  const canSetUp = setup.length > 0 && bySetup.every((file) => LOCKFILES.includes(posix.basename(file)));
  if (bySetup.length > 0 && !canSetUp) return undefined;
  return [...new Set([...own.filter((command) => command !== undefined), ...setup])];
}
