import { type Git, GitError } from './git';
import { withScratchIndex } from './snapshot';
import { readStatus } from './status';

/** Why git cannot read a working tree, if it cannot. */
export async function whyUnreadable(
  git: Git,
): Promise<{ said: string; isIndexAtFault: boolean } | undefined> {
  const flaw = await flawOfIndex(git);
  const said = flaw ?? (await complaintOf(readStatus(git)));
  return said === undefined ? undefined : { said, isIndexAtFault: flaw !== undefined };
}

async function flawOfIndex(git: Git): Promise<string | undefined> {
  const entries = listIndex(git);
  const said = await complaintOf(entries);
  if (said !== undefined) {
    const failsWithoutIt = await complaintOf(withScratchIndex(git, undefined, listIndex));
    return failsWithoutIt ? undefined : said;
  }
  // Git does not verify an index as it reads it. Past a cut it finds entries without a name, and lists them as `./`.
  return `\0${await entries}`.includes('\0./\0') ? 'Its index is cut short.' : undefined;
}

function listIndex(git: Git): Promise<string> {
  return git.run(['ls-files', '-z']);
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
  const { output } = await git.answer(['for-each-ref', '--format=', ...patterns]);
  return [...output.matchAll(/ignoring broken ref (\S+)/g)].map(([, ref = '']) => ref);
}
