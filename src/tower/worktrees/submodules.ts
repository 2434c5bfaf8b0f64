import { cp, readdir } from 'node:fs/promises';
import { join, relative, resolve } from 'node:path';
import { exists, unlessMissing } from '../../platform/files';
import { type Git, literal, splitNul } from '../git/git';
import { privateCommit, rescueRef, takeSnapshot } from '../git/snapshot';
import { readStatus } from '../git/status';
import type { Project } from '../runtime/context';
import { gitDirOf, type WorktreeLocation } from './location';

/** Checks out a worktree's submodules, from the checkout's copies where it has them: those may hold unpushed commits. */
export async function initSubmodules(project: Project, path: string): Promise<void> {
  if (!(await exists(join(path, '.gitmodules')))) return;
  const git = project.git.at(path);
  const listing = await git.run(['config', '-z', '--file', '.gitmodules', '--get-regexp', '\\.path$'], {
    accept: [0, 1],
  });
  for (const record of splitNul(listing)) {
    const [key = '', folder = ''] = record.split('\n');
    const local = join(project.repository.checkout, folder);
    if (!(await exists(join(local, '.git'))) || !(await exists(join(path, folder)))) continue;
    if (await exists(join(path, folder, '.git'))) {
      await git
        .at(join(path, folder))
        .run([
          'fetch',
          '--quiet',
          '--no-tags',
          '--no-recurse-submodules',
          local,
          'HEAD',
          '+refs/tower/*:refs/tower/*',
        ]);
    }
    const config = [`${key.replace(/path$/, 'url')}=${local}`, 'protocol.file.allow=always'];
    await git.with({ config }).run(['submodule', 'update', '--init', '--', literal(folder)]);
    const origin = (await git.at(local).run(['config', 'remote.origin.url'], { accept: [0, 1] })).trim();
    if (origin) await git.at(join(path, folder)).run(['config', 'remote.origin.url', origin]);
  }
  await git.run(['submodule', 'update', '--init', '--recursive']);
}

/** A worktree's submodules have object stores of their own. This copies their work to the checkout's. */
export async function keepSubmoduleWork(
  project: Project,
  location: WorktreeLocation,
  id: string,
): Promise<void> {
  const { checkout, commonDir } = project.repository;
  const root = gitDirOf(project, location);
  for (const gitDir of await gitDirsUnder(join(root, 'modules'))) {
    const settingsOf = (dir: string): string[] => ['config', '--file', join(dir, 'config')];
    const folder = resolve(
      gitDir,
      (await project.git.run([...settingsOf(gitDir), 'core.worktree'], { accept: [0, 1] })).trim(),
    );
    const hasFiles = folder !== gitDir && (await exists(join(folder, '.git')));
    const git = project.git.at(hasFiles ? folder : gitDir, gitDir);

    const inCheckout = join(checkout, relative(location.path, folder));
    const isCheckedOut = hasFiles && (await exists(join(inCheckout, '.git')));
    const destination = isCheckedOut ? inCheckout : join(commonDir, relative(root, gitDir));
    if (!(await exists(destination))) {
      await cp(gitDir, destination, {
        recursive: true,
        filter: (source) => source !== join(gitDir, 'modules'),
      });
      await project.git.run([...settingsOf(destination), '--unset', 'core.worktree'], { accept: [0, 5] });
    }
    const commits = [...(await tipsOf(git)), ...(hasFiles ? await uncommittedWork(git, gitDir) : [])];
    const refspecs = [...new Set(commits)].map((commit) => `${commit}:${rescueRef(id)}/${commit}`);
    await git.run([
      'push',
      '--quiet',
      '--no-verify',
      '--no-signed',
      '--no-follow-tags',
      '--recurse-submodules=no',
      destination,
      ...refspecs,
    ]);
  }
}

async function tipsOf(git: Git): Promise<string[]> {
  return (await git.run(['rev-parse', 'HEAD', '--branches', '--glob=refs/stas[h]'])).trim().split('\n');
}

async function uncommittedWork(git: Git, gitDir: string): Promise<string[]> {
  const { head, entries } = await readStatus(git);
  if (head === undefined || entries.length === 0) return [];
  return [await privateCommit(git, (await takeSnapshot(git, gitDir)).files, [head], 'Uncommitted work')];
}

async function gitDirsUnder(folder: string): Promise<string[]> {
  const found: string[] = [];
  for (const entry of (await unlessMissing(readdir(folder, { withFileTypes: true }))) ?? []) {
    if (!entry.isDirectory()) continue;
    const path = join(folder, entry.name);
    const isGitDir = await exists(join(path, 'HEAD'));
    found.push(...(isGitDir ? [path] : []), ...(await gitDirsUnder(isGitDir ? join(path, 'modules') : path)));
  }
  return found;
}
