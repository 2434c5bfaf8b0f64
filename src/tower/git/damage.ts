import { rebuildIndex } from './files';
import { type Git, GitError } from './git';
import { indexEntries } from './index-entries';
import { withScratchIndex } from './snapshot';
import { readStatus } from './status';

/** Why git cannot read a working tree, if it cannot. The index is at fault where a fresh one does better. */
export async function whyUnreadable(
  git: Git,
): Promise<{ said: string; isIndexAtFault: boolean } | undefined> {
  const said = (await complaintOf(readStatus(git))) ?? (await flawOfIndex(git));
  if (said === undefined) return undefined;
  const withFreshIndex = withScratchIndex(git, undefined, async (scratch) => {
    await rebuildIndex(scratch);
    await readStatus(scratch);
  });
  return { said, isIndexAtFault: (await complaintOf(withFreshIndex)) === undefined };
}

/** Git does not verify an index as it reads it. Past a cut it finds entries without a name, and lists them as `./`. */
async function flawOfIndex(git: Git): Promise<string | undefined> {
  const isCut = (await indexEntries(git)).some(({ path }) => path === './');
  return isCut ? 'Its index is cut short.' : undefined;
}

async function complaintOf(work: Promise<unknown>): Promise<string | undefined> {
  try {
    await work;
    return undefined;
  } catch (error) {
    if (error instanceof GitError) return error.cause.output || error.detail;
    throw error;
  }
}

/** The refs whose file a power cut has left empty or garbled. Git can neither read nor overwrite them. */
export async function brokenRefs(git: Git, patterns: readonly string[]): Promise<string[]> {
  const { output } = await git.answer(['for-each-ref', '--count=1', '--format=', ...patterns]);
  return [...output.matchAll(/ignoring broken ref (\S+)/g)].map(([, ref = '']) => ref);
}
