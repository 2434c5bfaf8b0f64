import { join } from 'node:path';
import type { Git } from './git';

export async function isSettingOn(git: Git, key: string): Promise<boolean> {
  return (await git.run(['config', '--type=bool', key], { accept: [0, 1] })).trim() === 'true';
}

export function signsCommits(git: Git): Promise<boolean> {
  return isSettingOn(git, 'commit.gpgSign');
}

/** The absolute path of the folder that this working tree takes its hooks from. */
export function hooksFolder(git: Git): Promise<string> {
  return git.ask(['rev-parse', '--path-format=absolute', '--git-path', 'hooks']);
}

export function withHooksFrom(git: Git, folder: string): Git {
  return git.withConfig([`core.hooksPath=${folder}`]);
}

/** The working tree that a submodule's git dir names, usually by a relative path. */
export async function workingTreeSetting(git: Git, gitDir: string): Promise<string | undefined> {
  const args = ['config', '--file', join(gitDir, 'config'), 'core.worktree'];
  return (await git.run(args, { accept: [0, 1] })).trim() || undefined;
}

export async function unsetWorkingTreeSetting(git: Git, gitDir: string): Promise<void> {
  // Exit 5 means that it was not set.
  await git.run(['config', '--file', join(gitDir, 'config'), '--unset', 'core.worktree'], { accept: [0, 5] });
}
