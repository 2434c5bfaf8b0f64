import { writeFile } from 'node:fs/promises';
import { fromStdin, type Git } from './git';
import { signsCommits } from './settings';

// Saving work must not fail because the user has set no name or signing key.
const TOWER_IDENTITY = {
  GIT_AUTHOR_NAME: 'Tower',
  GIT_AUTHOR_EMAIL: 'tower@localhost',
  GIT_COMMITTER_NAME: 'Tower',
  GIT_COMMITTER_EMAIL: 'tower@localhost',
};

export interface NewCommit {
  message: string;
  /** Where to write the message for git: Windows limits a command line, and standard input carries the paths. */
  messageFile: string;
  /** Commits just these paths, and leaves the rest staged. */
  only?: readonly string[];
}

/** Commits what is staged, as the user and with their hooks. */
export async function commitStaged(git: Git, { message, messageFile, only }: NewCommit): Promise<void> {
  await writeFile(messageFile, message);
  const args = ['commit', '--quiet', '--cleanup=whitespace', '--file', messageFile];
  await (only ? git.run(...fromStdin([...args, '--only'], only)) : git.run(args));
}

/** Makes a commit of a tree as the user, signed if they sign their commits. No ref moves and no hook runs. */
export async function commitTreeAsUser(
  git: Git,
  tree: string,
  parent: string,
  message: string,
): Promise<string> {
  const args = ['commit-tree', ...((await signsCommits(git)) ? ['--gpg-sign'] : []), tree, '-p', parent];
  return (await git.run(args, { input: message })).trim();
}

/** Makes an unsigned commit of a tree for Tower's own bookkeeping. It is meant for no branch. */
export async function commitTreeAsTower(
  git: Git,
  tree: string,
  parents: readonly string[],
  message: string,
): Promise<string> {
  const parentOptions = [...new Set(parents)].flatMap((parent) => ['-p', parent]);
  const args = ['commit-tree', '--no-gpg-sign', tree, ...parentOptions];
  return (await git.withEnvironment(TOWER_IDENTITY).run(args, { input: message })).trim();
}

export async function treeOf(git: Git, commit: string): Promise<string> {
  return (await git.run(['rev-parse', `${commit}^{tree}`])).trim();
}
