import { realpath } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { CodedError } from '../../platform/errors';
import { unlessMissing } from '../../platform/files';
import { folderId } from '../../platform/pinned-folder';
import { Git, GitError } from './git';
import { checkedOutBranch } from './refs';
import { listWorktrees, readGitFile, worktreeOfBranch } from './worktrees';

export interface Repository {
  /** The user's main working tree. A bare repository has none, so there it is the one that has the base. */
  checkout: string;
  commonDir: string;
  stateDir: string;
  /** Whether it was found from a linked worktree, and not from the checkout. */
  foundInWorktree: boolean;
  /** The working tree from which it was found. */
  foundIn: string;
  isBare: boolean;
}

/** Finds the repository from any folder in it, or in one of its worktrees. */
export async function findRepository(folder: string): Promise<Repository> {
  const git = new Git(folder);
  const question = [
    'rev-parse',
    '--path-format=absolute',
    '--git-common-dir',
    '--git-dir',
    '--show-toplevel',
  ];
  const paths = (await git.run(question).catch(notARepository(folder))).replace(/\n$/, '');
  // A git from before 2.31 does not know `--path-format`, and prints it back.
  if (paths.startsWith('--')) await assertGitIsRecent(git);
  const [commonDir = '', gitDir = '', top = ''] = await Promise.all(
    paths.split('\n').map((path) => realpath(path)),
  );
  const isLinked = gitDir !== commonDir;
  if (isLinked) await assertIsNoCopy(top, gitDir, commonDir);
  const isBare = isLinked && (await listWorktrees(git))[0]?.isBare === true;
  const checkout = isLinked && !isBare ? await mainCheckout(git, commonDir) : top;
  const stateDir = join(commonDir, 'dsh-tower');
  return { checkout, commonDir, stateDir, foundInWorktree: checkout !== top, foundIn: top, isBare };
}

/** A copy of a worktree still names the original's git dir, so whatever ran there would act on the original. */
async function assertIsNoCopy(top: string, gitDir: string, commonDir: string): Promise<void> {
  const registered = await readGitFile(join(gitDir, 'gitdir'));
  if (registered === undefined || registered === join(top, '.git')) return;
  const named = await readGitFile(registered);
  if (named === undefined || (await unlessMissing(realpath(named))) !== gitDir) return;
  // One folder can be mounted at two paths.
  if (folderId(top) === folderId(dirname(registered))) return;
  throw new CodedError(
    'repo-invalid',
    `${top} is a copy of the worktree ${dirname(registered)}, and git here acts on ${commonDir}. ` +
      'Work in that worktree. If you copied the repository too, run `tower doctor --fix` in its copy.',
  );
}

/** Settles which worktree of a bare repository is its checkout. Without a base yet, its HEAD names the branch. */
export async function withCheckoutOf(bare: Repository, base: string | null): Promise<Repository> {
  const git = new Git(bare.foundIn);
  const branch = base ?? (await checkedOutBranch(new Git(bare.commonDir)));
  const found = branch && (await worktreeOfBranch(git, branch));
  const checkout = found ? await realpath(found) : bare.foundIn;
  return { ...bare, checkout, foundInWorktree: checkout !== bare.foundIn };
}

function notARepository(folder: string): (error: unknown) => never {
  return (error) => {
    if (!(error instanceof GitError) || error.code !== 'git-failed') throw error;
    const reason = error.cause.output;
    // There is a repository, and git's own words say what to do, as they do for `safe.directory`.
    if (!/not a git repository|must be run in a work tree/i.test(reason)) {
      throw new CodedError('repo-invalid', `Git cannot use the repository at ${folder}. ${error.message}`);
    }
    throw new CodedError(
      'repo-invalid',
      `${folder} is not in a git working tree (${reason}). Open a repository, or run \`git init\` and make a first commit.`,
    );
  };
}

export async function assertGitIsRecent(git: Git): Promise<void> {
  const version = await git.ask(['version']);
  const [major = 0, minor = 0] = version.match(/\d+/g)?.map(Number) ?? [];
  if (major * 1000 + minor >= 2038) return;
  throw new CodedError('repo-invalid', `Tower needs git 2.38 or newer, and found ${version}. Update git.`);
}

async function mainCheckout(git: Git, commonDir: string): Promise<string> {
  if (basename(commonDir) === '.git') return dirname(commonDir);
  // A submodule keeps its git dir elsewhere, and names its working tree there.
  const named = await git.ask(['config', '--file', join(commonDir, 'config'), 'core.worktree'], [0, 1]);
  if (named) return realpath(resolve(commonDir, named));
  throw new CodedError(
    'repo-invalid',
    `${commonDir} has no main checkout to merge into. Use Tower from an ordinary clone, or from its main folder.`,
  );
}
