import type { Git } from './git';

/** Those of the objects that the repository no longer has, as after `git gc` has pruned them. */
export async function missingObjects(git: Git, objects: readonly string[]): Promise<string[]> {
  if (objects.length === 0) return [];
  const answers = await git.run(['cat-file', '--batch-check'], { input: `${objects.join('\n')}\n` });
  return [...answers.matchAll(/^(\S+) missing$/gm)].map(([, object = '']) => object);
}

/** What git says if a commit, tree or file that `tip` adds to `base` is missing. Undefined if all are there. */
export async function firstLostObject(git: Git, tip: string, base: string): Promise<string | undefined> {
  const outcome = await git.answer(['rev-list', '--quiet', '--objects', tip, `^${base}`, '--'], {
    accept: [0, 128],
  });
  return outcome.exitCode === 0 ? undefined : outcome.output;
}
