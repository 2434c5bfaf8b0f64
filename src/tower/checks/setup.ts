import { firstFew, phrase, type Phrase, render } from '../../platform/phrase';
import { step } from '../../platform/remedy';
import { type Refusal, refuse } from '../gates/blockers';
import { commandNotFound } from '../gates/objections';
import { branchRef } from '../git/refs';
import { rescueRef } from '../git/snapshot';
import { pathsOf, readStatus, type StatusEntry } from '../git/status';
import type { Worktree } from '../model/records';
import { patternTest } from '../rules/patterns';
import { scopeTest } from '../rules/scope';
import { type CommandKind, type Context, logFile, update } from '../runtime/context';
import { cannotBeCopied, copyIgnoredFiles, editedCopies, recordAsUnedited } from '../worktrees/copies';
import { hooksNaming, noteUsersHooks, restoreHooks } from '../worktrees/hooks';
import { gitIn } from '../worktrees/location';
import { copyingVariables } from '../worktrees/package-caches';
import { putBack } from '../worktrees/put-back';
import type { Rescuable } from '../worktrees/rescue';
import { type CommandFailure, runCommands } from './commands';
import { setupKey } from './setup-key';

/** Runs the set-up in a mission's worktree, unless it has passed there with the same key. */
export async function setUp(
  context: Context,
  id: string,
  worktree: Worktree,
): Promise<{ ok: true; warnings: Phrase[] } | Refusal> {
  const commands = context.config['worktrees.setup'];
  const key = await setupKey(context, branchRef(worktree.branch));
  if (worktree.setup === 'done' && worktree.setupKey === key) return { ok: true, warnings: [] };

  // A failed set-up may have wanted a file that the user has listed since.
  const environments = await copyIgnoredFiles(context, worktree, id);
  const warnings = environments.length > 0 ? [cannotBeCopied(environments)] : [];
  if (commands.length === 0 && worktree.setup === 'done') return { ok: true, warnings };

  const { failure, warnings: noticed } = await runOwnSetup(context, id, worktree);
  if (failure?.blocker) return refuse(failure.blocker);
  warnings.push(...noticed);
  await update(context, (ledger) => {
    const mission = ledger.mission(id);
    if (mission.worktree) {
      Object.assign(mission.worktree, { setup: failure ? 'failed' : 'done', setupKey: key });
    }
    ledger.log(mission, `set-up ${failure?.ended ?? 'passed'}`);
    for (const warning of warnings) ledger.log(mission, render(warning));
  });
  return failure ? setupFailed(context, id, failure) : { ok: true, warnings };
}

/** Runs the set-up where a mission works or will work, and keeps what it writes from counting as that work. */
export async function runOwnSetup(
  context: Context,
  id: string,
  worktree: Rescuable & Pick<Worktree, 'port'>,
): Promise<{ failure?: CommandFailure; warnings: Phrase[] }> {
  const { config } = context;
  const warnings: Phrase[] = [];
  const before = await uncommittedIn(context, id, worktree);
  const copying = config['sandbox.agents'] === 'off' ? {} : copyingVariables(worktree.path);
  const environment = { ...copying, ...context.environment };
  const failure = await runSetup({ ...context, environment }, id, worktree, config['worktrees.setup'], {
    warnings,
  });
  if (!failure?.blocker) warnings.push(...(await accountForChanges(context, id, worktree, before)));
  return { failure, warnings };
}

/** Runs set-up commands in any worktree. If they point the user's hooks at it, that is undone with a warning. */
export async function runSetup(
  context: Context,
  id: string,
  place: Pick<Worktree, 'path' | 'port'> & Partial<Pick<Worktree, 'setup'>>,
  commands: readonly string[],
  { log = 'setup', warnings = [] }: { log?: CommandKind; warnings?: Phrase[] } = {},
): Promise<CommandFailure | undefined> {
  if (commands.length === 0) return undefined;
  // Where a set-up has passed before, a hook that names the worktree is the doing of whoever works there.
  const deliberate = place.setup === 'done' ? await hooksNaming(context, place.path) : [];
  const before = [...deliberate, ...(await noteUsersHooks(context, place.path))];
  try {
    return await runCommands(context, id, place, log, commands);
  } finally {
    const restored = await restoreHooks(context, before, place.path);
    if (restored.length > 0) {
      warnings.push(
        phrase(
          'The set-up pointed {0} at this worktree. That was undone, because every worktree shares it.',
          firstFew(restored),
        ),
      );
    }
  }
}

export function setupFailed(
  context: Context,
  id: string,
  { ended, command, summary, blocker }: CommandFailure,
): Refusal {
  if (blocker) return refuse(blocker);
  return refuse(
    {
      code: ended === 'cancelled' ? 'cancelled' : 'setup-failed',
      detail: summary,
      remedy: [step(phrase('Read {0}, fix the cause, and try again.', logFile(context, id, 'setup')))],
    },
    ...(ended === 'not-found' ? [{ code: 'command-not-found' as const, ...commandNotFound(command) }] : []),
  );
}

interface Uncommitted {
  entries: StatusEntry[];
  copies: string[];
}

async function uncommittedIn(context: Context, id: string, worktree: Rescuable): Promise<Uncommitted> {
  const [{ entries }, copies] = await Promise.all([
    readStatus(gitIn(context, worktree)),
    editedCopies(context, worktree, id),
  ]);
  return { entries, copies };
}

/** What the set-up wrote is not the mission's work. Any build may commit a lockfile, so a rewritten one is put back. */
async function accountForChanges(
  context: Context,
  id: string,
  worktree: Rescuable,
  before: Uncommitted,
): Promise<Phrase[]> {
  const after = await uncommittedIn(context, id, worktree);
  const filledIn = after.copies.filter((path) => !before.copies.includes(path));
  await recordAsUnedited(context, worktree, id, filledIn);

  const wasChanged = new Set(pathsOf(before.entries));
  const changed = after.entries.filter(({ path }) => !wasChanged.has(path));
  const isInput = patternTest(context.config['worktrees.inputs']);
  const isShared = scopeTest(context.config['scope.shared']);
  const rewritten = changed.filter(
    ({ path, index, file }) => index === '.' && (isShared(path) || (file !== '?' && isInput(path))),
  );
  const others = pathsOf(changed.filter((entry) => !rewritten.includes(entry)));
  const warnings = others.length > 0 ? [leftChanged(others)] : [];
  if (rewritten.length === 0) return warnings;

  const why = 'saved before what the set-up wrote was put back';
  const { discarded, kept } = await putBack(context, id, worktree, rewritten, why);
  const undone = phrase(
    'The set-up wrote {0}. That was undone, so that it does not land as work. Its version is under {1}.',
    firstFew(discarded),
    rescueRef(id),
  );
  return [
    ...(discarded.length > 0 ? [undone] : []),
    ...(kept.length > 0 ? [leftChanged(kept)] : []),
    ...warnings,
  ];
}

function leftChanged(files: readonly string[]): Phrase {
  return phrase(
    'The set-up changed {0}, which git does not ignore. Ignore or discard that, or it counts as work.',
    firstFew(files),
  );
}
