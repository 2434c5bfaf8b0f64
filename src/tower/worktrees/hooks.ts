import { readFile, readlink, rm, symlink } from 'node:fs/promises';
import { dirname, join, resolve, sep } from 'node:path';
import * as z from 'zod';
import { entryAt, isWithin, namesIn, readTextIfPresent, writeAtomic } from '../../platform/files';
import { step } from '../../platform/remedy';
import { hooksFolder, localSettings, replaceLocalSetting } from '../git/settings';
import type { Project } from '../runtime/context';
import { parseIfValid } from '../store/lenient-json';

// Installers such as pre-commit, lefthook and nbstripout write their own path into a hook or a setting. All
// worktrees share those, so the user's commits would run a mission's program, and fail once its worktree is gone.

/** A hook's script, the target of a hook that is a link, or one of git's settings. */
const hookSchema = z.object({
  kind: z.enum(['script', 'link', 'setting']),
  /** The file, or the setting's key. */
  name: z.string(),
  /** A script has one character for each byte, so that any encoding survives. */
  text: z.string(),
  mode: z.number().optional(),
});
export type Hook = z.infer<typeof hookSchema>;

const LARGEST_SCRIPT_BYTES = 1024 * 1024;

export async function readHooks({ git, repository }: Project): Promise<Hook[]> {
  const [configured, settings] = await Promise.all([hooksFolder(git), localSettings(git)]);
  const hooks = [...settings].map(([name, text]): Hook => ({ kind: 'setting', name, text }));
  for (const folder of new Set([join(repository.commonDir, 'hooks'), resolve(configured)])) {
    for (const name of (await namesIn(folder)).map((each) => join(folder, each))) {
      const entry = await entryAt(name);
      if (entry?.isSymbolicLink()) hooks.push({ kind: 'link', name, text: await readlink(name) });
      else if (entry?.isFile() && entry.size <= LARGEST_SCRIPT_BYTES) {
        // A hook that cannot be read is nothing that a set-up of this user's wrote.
        const text = await readFile(name, 'latin1').catch(() => '');
        hooks.push({ kind: 'script', name, text, mode: entry.mode });
      }
    }
  }
  return hooks;
}

/**
 * The hooks as the user has them, noted before a set-up starts in this worktree. Another set-up may be running, or
 * may have been killed, so a hook that names any worktree is taken from the last note instead.
 */
export async function noteUsersHooks(project: Project, worktree: string): Promise<Hook[]> {
  const file = join(project.repository.stateDir, 'hooks-before-set-up.json');
  const current = await readHooks(project);
  const text = await readTextIfPresent(file);
  const noted = parseIfValid(text, z.array(hookSchema));
  const hooks = current.flatMap((hook) =>
    noted && worktreesNamedBy(hook, dirname(worktree)).length > 0
      ? noted.filter(({ name }) => name === hook.name)
      : hook,
  );
  // Git's settings can hold credentials.
  if (JSON.stringify(hooks) !== text) await writeAtomic(file, JSON.stringify(hooks), { mode: 0o600 });
  return hooks;
}

/** Undoes each change since `before` that names this worktree, and returns the hooks and settings concerned. */
export async function restoreHooks(
  project: Project,
  before: readonly Hook[],
  worktree: string,
): Promise<string[]> {
  const restored: string[] = [];
  for (const hook of await hooksNaming(project, worktree)) {
    const old = before.find(({ name }) => name === hook.name);
    if (old?.text === hook.text) continue;
    // The user's own hook may name another worktree, which will go too.
    await replaceHook(project, hook, old && pointedAtCheckout(project, old, dirname(worktree)));
    restored.push(hook.name);
  }
  return restored;
}

/** The shared hooks and settings that have this worktree's path in them. */
export async function hooksNaming(project: Project, worktree: string): Promise<Hook[]> {
  return (await readHooks(project)).filter(
    (hook) =>
      (hook.kind === 'setting' || !isWithin(worktree, hook.name)) &&
      worktreesNamedBy(hook, dirname(worktree)).includes(worktree),
  );
}

/** The folders directly under `parent` whose paths are in a hook. */
export function worktreesNamedBy(hook: Hook, parent: string): string[] {
  return [
    ...new Set(
      [...hook.text.matchAll(worktreePattern(hook, parent))].map(([, name = '']) => join(parent, name)),
    ),
  ];
}

export const INSTALL_HOOK_AGAIN = step(
  'In your checkout, run the installer that wrote it, such as `pre-commit install`.',
);

export function describeRepointed({ kind, name }: Hook, worktree: string): string {
  const what = kind === 'setting' ? `Git's setting ${name}` : `The hook ${name}`;
  return `${what} names ${worktree}, which is gone, so your own git commands may fail.`;
}

function pointedAtCheckout({ repository }: Project, hook: Hook, parent: string): Hook {
  const checkout = spelledFor(hook, repository.checkout.replaceAll(sep, '/'));
  return { ...hook, text: hook.text.replace(worktreePattern(hook, parent), () => checkout) };
}

/** Without a replacement, the hook is removed. */
async function replaceHook({ git }: Project, hook: Hook, replacement?: Hook): Promise<void> {
  const { kind, name, text } = hook;
  if (kind === 'setting') return replaceLocalSetting(git, name, text, replacement?.text);
  if (replacement?.kind === 'script') {
    return writeAtomic(name, Buffer.from(replacement.text, 'latin1'), { mode: replacement.mode });
  }
  await rm(name);
  if (replacement) await symlink(replacement.text, name);
}

function worktreePattern(hook: Hook, parent: string): RegExp {
  const parts = spelledFor(hook, parent)
    .split(sep)
    .map((part) => part.replace(/[^\w]/g, '\\$&'));
  return new RegExp([...parts, '([\\w-]+)'].join('[\\\\/]+'), 'g');
}

function spelledFor({ kind }: Hook, path: string): string {
  return kind === 'script' ? Buffer.from(path).toString('latin1') : path;
}
