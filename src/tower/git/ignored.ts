import { ignoredAmong, MOST_PATHSPECS } from './files';
import { type Git, joinNul } from './git';

/**
 * Like `ignoredAmong`, for any number of files. Git holds each path against its whole index, so it is asked about
 * their folders first, from the top down: all that lies in an ignored folder is ignored.
 */
export async function ignoredFiles(git: Git, files: readonly string[]): Promise<string[]> {
  let open = files;
  for (let depth = 1; open.length > MOST_PATHSPECS; depth++) {
    const folderOf = new RegExp(`^(?:[^/]+/){${depth}}`);
    const folders = open.map((file) => folderOf.exec(file)?.[0] ?? '');
    const distinct = [...new Set(folders)].filter(Boolean);
    if (distinct.length === 0) break;
    const ignored = await ignoredFolders(git, distinct);
    open = open.filter((_, index) => !ignored.has(folders[index] ?? ''));
  }
  const notIgnored = new Set(open);
  if (open.length > 0) for (const file of await ignoredAmong(git, open)) notIgnored.delete(file);
  return files.filter((file) => !notIgnored.has(file));
}

/**
 * A pattern that is not negated, and whose last name has more than stars in it. Git also says that `a/*`, `/` and
 * the blank line of a CRLF file match `a/`, although none of them ignores that folder.
 */
const NAMES_THE_FOLDER = /^(?!!).*[^*/]\**\/?$/s;

/** Those of the folders that are ignored and hold no tracked file. Each ends in a slash, and need not exist. */
async function ignoredFolders(git: Git, folders: readonly string[]): Promise<Set<string>> {
  const input = joinNul(folders.map((folder) => `./${folder}`));
  const answer = await git.run(['check-ignore', '-z', '--verbose', '--stdin'], { input, accept: [0, 1] });
  const ignored = new Set<string>();
  // Each answer has four fields: the pattern's file, its line, the pattern and the path.
  for (const [, pattern = '', path = ''] of answer.matchAll(/[^\0]*\0[^\0]*\0([^\0]*)\0\.\/([^\0]*)\0/g)) {
    if (NAMES_THE_FOLDER.test(pattern)) ignored.add(path);
  }
  return ignored;
}
