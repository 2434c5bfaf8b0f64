import { join } from 'node:path';
import { copyListed } from '../../platform/copy';
import { hasErrno } from '../../platform/errors';
import { exists } from '../../platform/files';
import { phrase } from '../../platform/phrase';
import { type Refusal, refuse } from '../gates/blockers';
import { forceTree } from '../git/files';
import { type Git, GitError } from '../git/git';
import { detachHead } from '../git/refs';
import { unhide } from '../git/snapshot';
import { resetSubmodules } from '../git/submodules';
import { TRY_AGAIN } from '../model/steps';
import { patternTest } from '../rules/patterns';
import type { Context } from '../runtime/context';
import { type CheckRecord, readMade, type Stamps, writeCheckRecord, writeMade } from '../store/check-records';
import { filesToCopy } from '../worktrees/copies';
import { gitIn } from '../worktrees/location';
import { initSubmodules } from '../worktrees/submodules';
import { copyDependencies, type Dependencies, findDependencies } from './dependencies';
import { openCheckWorktree, removeCheckWorktree, tearDown, withFreeName } from './pool';
import { runSetup, setupFailed } from './setup';
import { digest, setupKey } from './setup-key';
import { isIntact, removeAllBut, stampFiles, stampUntracked, type Untracked } from './stamps';

/** What a check worktree is to hold. */
export interface Content {
  /** The mission whose logs get the output. */
  id: string;
  head: string;
  /** Checked out and staged. It differs from the tree of `head` while a commit is being made. */
  tree: string;
  /** Where no set-up is configured, installed dependencies are copied from the first of these that has any. */
  dependenciesFrom: readonly Git[];
  /** For a tree on which the set-up cannot pass yet. */
  withoutSetup?: boolean;
}

export interface CheckWorktree extends CheckRecord {
  git: Git;
  /**
   * Whether anything untracked has come, gone or changed since the last time that this was asked. It is always so
   * where there is a cache: a build that found its output there will not find it after another tree's.
   */
  mayHaveLeftFiles(): Promise<boolean>;
}

/** Does the work in a worktree that holds the tree, the copied files, what set-up made, and nothing else. */
export async function inCheckWorktree<T extends object>(
  context: Context,
  content: Content,
  work: (locked: Context, worktree: CheckWorktree) => Promise<T>,
): Promise<T | Refusal> {
  const key = content.withoutSetup ? '' : await setupKey(context, content.tree);
  const result = await withFreeName(context, key, async (locked, name) => {
    const prepared = await makeReady(locked, name, content, key);
    if (!prepared.ok) return prepared;
    const { record } = prepared;
    let seen = prepared.made;
    return work(locked, {
      ...record,
      git: gitIn(locked, record),
      async mayHaveLeftFiles() {
        const before = seen;
        const { stamps, hasCaches } = await untrackedIn(locked, record);
        seen = stamps;
        return hasCaches || seen.size !== before.size || !isIntact(before, seen);
      },
    });
  });
  const detail = phrase('Cancelled while waiting for a check worktree.');
  return result ?? refuse({ code: 'cancelled', detail, remedy: [TRY_AGAIN] });
}

async function makeReady(
  context: Context,
  name: string,
  content: Content,
  key: string,
): Promise<{ ok: true; record: CheckRecord; made: Stamps } | Refusal> {
  const record = await openCheckWorktree(context, name, content.head);
  // It reads other worktrees, so it need not wait for this one. `prepare` sees its failure.
  const search = firstDependencies(
    context.config['worktrees.setup'].length > 0 ? [] : content.dependenciesFrom,
  );
  search.catch(() => undefined);
  try {
    await resetTracked(context, record, content);
    const prepared = await prepare(context, record, content, key, search);
    return prepared.ok ? { ...prepared, record } : prepared;
  } catch (error) {
    // An earlier command has damaged it, has left another user's files, or was killed while git held its index.
    const isDamaged = error instanceof GitError || hasErrno(error, 'EACCES', 'EPERM');
    if (!isDamaged || record.usedAt === 0) throw error;
    await removeCheckWorktree(context, record, { force: true });
    return makeReady(context, name, content, key);
  }
}

/** Each check of a batch would search every mission's worktree again. A `Git` lasts only as long as its candidate. */
const withoutDependencies = new WeakSet<Git>();

async function firstDependencies(sources: readonly Git[]): Promise<Dependencies | undefined> {
  for (const git of sources.filter((each) => !withoutDependencies.has(each))) {
    const found = await findDependencies(git);
    if (found) return found;
    withoutDependencies.add(git);
  }
  return undefined;
}

async function resetTracked(context: Context, record: CheckRecord, { head, tree }: Content): Promise<void> {
  const git = gitIn(context, record);
  if (await exists(join(record.path, '.gitmodules'))) await resetSubmodules(context.git.at(record.path));
  await unhide(git);
  await forceTree(git, tree);
  await detachHead(git, head);
  await initSubmodules(context, record.path);
}

function untrackedIn(context: Context, record: CheckRecord): Promise<Untracked> {
  return stampUntracked(gitIn(context, record), patternTest(context.config['worktrees.keep']));
}

/** Keeps the last set-up's files if they are intact and its key still holds. Otherwise it starts from nothing. */
async function prepare(
  context: Context,
  record: CheckRecord,
  content: Content,
  key: string,
  search: Promise<Dependencies | undefined>,
): Promise<{ ok: true; made: Stamps } | Refusal> {
  const { repository, config, clock } = context;
  const save = (state: Pick<CheckRecord, 'key' | 'copies' | 'needsTeardown'>): Promise<void> =>
    writeCheckRecord(repository, { ...record, ...state, usedAt: clock.now() });
  const configured = config['worktrees.setup'];
  const [{ files }, dependencies, earlier, { stamps: present }] = await Promise.all([
    filesToCopy(context, record),
    search,
    readMade(repository, record.name),
    untrackedIn(context, record),
  ]);
  const copies = digest([
    [...(await stampFiles(repository.checkout, files))],
    [...(dependencies?.files ?? [])],
  ]);
  if (record.key === key && record.copies === copies && earlier && isIntact(earlier, present)) {
    await removeAllBut(record.path, present, earlier);
    await save({});
    return { ok: true, made: new Map([...present].filter(([path]) => earlier.has(path))) };
  }

  if (record.needsTeardown) await tearDown(context, record);
  await save({ key: undefined, needsTeardown: configured.length > 0 });
  await removeAllBut(record.path, (await untrackedIn(context, record)).stamps, new Map());
  await copyListed(repository.checkout, record.path, files);
  if (dependencies) await copyDependencies(dependencies, record.path);
  const commands = content.withoutSetup ? [] : configured;
  const failure = await runSetup(context, content.id, record, commands);
  if (failure) return setupFailed(context, content.id, failure);
  // What the set-up did to tracked files is not in the commit, so the checks must not see it.
  if (commands.length > 0) await resetTracked(context, record, content);

  const made = (await untrackedIn(context, record)).stamps;
  await writeMade(repository, record.name, made);
  await save({ key: content.withoutSetup ? undefined : key, copies, needsTeardown: configured.length > 0 });
  return { ok: true, made };
}
