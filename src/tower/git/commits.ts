import { writeFile } from 'node:fs/promises';
import type { Git } from './git';

// Saving work must not fail because the user has set no name or signing key.
const TOWER_IDENTITY = {
  GIT_AUTHOR_NAME: 'Tower',
  GIT_AUTHOR_EMAIL: 'tower@localhost',
  GIT_COMMITTER_NAME: 'Tower',
  GIT_COMMITTER_EMAIL: 'tower@localhost',
};

export interface NewCommit {
  message: string;
  /** Where to write the message for git, since Windows limits a command line. */
  messageFile: string;
}

/** Commits what is staged, as the user and with their hooks. */
export async function commitStaged(git: Git, { message, messageFile }: NewCommit): Promise<void> {
  await writeFile(messageFile, message);
  await git.run(['commit', '--quiet', '--cleanup=whitespace', '--file', messageFile]);
}

export interface TreeCommit {
  tree: string;
  parents: readonly string[];
  message: string;
  sign: boolean;
  /** Default: the user, now. */
  author?: Author;
}

export interface Author {
  name: string;
  email: string;
  date: string;
}

/** Makes a commit of a tree as the user. No ref moves and no hook runs. */
export async function commitTreeAsUser(
  git: Git,
  { tree, parents, message, sign, author }: TreeCommit,
): Promise<string> {
  const args = ['commit-tree', ...(sign ? ['--gpg-sign'] : []), tree, ...parentOptions(parents)];
  const env = author && {
    GIT_AUTHOR_NAME: author.name,
    GIT_AUTHOR_EMAIL: author.email,
    GIT_AUTHOR_DATE: author.date,
  };
  return (await git.withEnvironment(env ?? {}).run(args, { input: `${message.trim()}\n` })).trim();
}

export async function authorOf(git: Git, commit: string): Promise<Author> {
  const format = ['--no-commit-header', '--encoding=UTF-8', '--date=raw', '--format=%an%n%ae%n@%ad'];
  const [name = '', email = '', date = ''] = (
    await git.run(['rev-list', '-1', ...format, commit, '--'])
  ).split('\n');
  return { name, email, date };
}

/** A commit that exists only to tell git what to merge. The same arguments always give the same commit. */
export async function scaffoldCommit(git: Git, tree: string, parents: readonly string[]): Promise<string> {
  // Git visits the newest commits first, so with an old date it would read the whole history before this one.
  const date = '@4000000000 +0000';
  const env = { ...TOWER_IDENTITY, GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date };
  const args = ['commit-tree', '--no-gpg-sign', `${tree}^{tree}`, ...parentOptions(parents)];
  return (await (await git.forTrial(env)).run(args, { input: 'Scaffold' })).trim();
}

function parentOptions(parents: readonly string[]): string[] {
  return [...new Set(parents)].flatMap((parent) => ['-p', parent]);
}

/** Makes an unsigned commit of a tree for Tower's own bookkeeping. It is meant for no branch. */
export async function commitTreeAsTower(
  git: Git,
  tree: string,
  parents: readonly string[],
  message: string,
): Promise<string> {
  const args = ['commit-tree', '--no-gpg-sign', tree, ...parentOptions(parents)];
  return (await git.withEnvironment(TOWER_IDENTITY).run(args, { input: message })).trim();
}

export async function treeOf(git: Git, commit: string): Promise<string> {
  return (await git.run(['rev-parse', `${commit}^{tree}`])).trim();
}
