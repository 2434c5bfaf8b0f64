import { join } from 'node:path';
import { type Git, splitNul } from './git';

export async function isSettingOn(git: Git, key: string): Promise<boolean> {
  return (await git.run(['config', '--type=bool', key], { accept: [0, 1] })).trim() === 'true';
}

export function signsCommits(git: Git): Promise<boolean> {
  return isSettingOn(git, 'commit.gpgSign');
}

/** The absolute path of the folder that this working tree takes its hooks from. */
export async function hooksFolder(git: Git): Promise<string> {
  return (await git.run(['rev-parse', '--path-format=absolute', '--git-path', 'hooks'])).replace(/\n$/, '');
}

export function withHooksFrom(git: Git, folder: string): Git {
  return git.withConfig([`core.hooksPath=${folder}`]);
}

/** The working tree that a submodule's git dir names, usually by a relative path. */
export async function workingTreeSetting(git: Git, gitDir: string): Promise<string | undefined> {
  const args = ['config', '--file', join(gitDir, 'config'), 'core.worktree'];
  return (await git.run(args, { accept: [0, 1] })).trim() || undefined;
}

export async function setWorkingTreeSetting(git: Git, gitDir: string, folder: string): Promise<void> {
  await git.run(['config', '--file', join(gitDir, 'config'), 'core.worktree', folder]);
}

export async function unsetWorkingTreeSetting(git: Git, gitDir: string): Promise<void> {
  // Exit 5 means that it was not set.
  await git.run(['config', '--file', join(gitDir, 'config'), '--unset', 'core.worktree'], { accept: [0, 5] });
}

/** The repository's own settings, which all of its worktrees share. Of a key with several values, the last. */
export async function localSettings(git: Git): Promise<Map<string, string>> {
  const records = splitNul(await git.run(['config', '--local', '--list', '-z']));
  return new Map(
    records.map((record) => {
      const [key = '', ...lines] = record.split('\n');
      return [key, lines.join('\n')];
    }),
  );
}

/** Undefined takes the value out. The key's other values stay. */
export async function replaceLocalSetting(git: Git, key: string, old: string, value?: string): Promise<void> {
  const change = value === undefined ? ['--unset-all', key] : ['--replace-all', key, value];
  await git.run(['config', '--local', '--fixed-value', ...change, old]);
}
