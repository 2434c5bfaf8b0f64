import { posix } from 'node:path';
import * as z from 'zod';
import { CodedError } from '../../platform/errors';
import { operation } from '../calls/operation';
import { success } from '../calls/output';
import { missionId, patchBytes, paths } from '../calls/parameters';
import { changedPaths, type Comparison, readPatch } from '../git/diffs';
import type { History } from '../git/history';
import { EVERYONE } from '../model/callers';
import { stringField, stringsField } from '../queries/results';
import { workRange } from '../queries/work-range';
import { nextToStart } from '../rules/lifecycle';
import { ancestry } from '../rules/scope';
import { type Context, update } from '../runtime/context';

/** They go on git's command line, which Windows keeps short. */
const MOST_OTHER_NAMES = 100;

export const diff = operation({
  description: "A mission's committed changes since it left the base: files, commits and patch.",
  roles: EVERYONE,
  writes: false,
  input: {
    missionId,
    paths: paths.optional().describe('Only these files or folders'),
    maxBytes: patchBytes,
  },
  output: success({
    mergeBase: stringField('Where the branch left the base'),
    tip: stringField('Its last commit'),
    files: stringsField('The changed files. A renamed one has both of its paths'),
    commits: z
      .array(z.object({ commit: stringField('Its id'), subject: stringField('Its first line') }))
      .describe('Up to 200, newest first'),
    patch: stringField('The changes'),
    truncated: z.boolean().describe('The patch was cut at `maxBytes`'),
  }),
  async run(context, { missionId: id, paths: only = [], maxBytes }) {
    const { git, history, store } = context;
    const ledger = await store.read();
    const range = await workRange(context, ledger, ledger.mission(id));
    if (!range) {
      throw new CodedError('invalid-transition', `${id} has no branch to compare.`, {
        steps: [nextToStart(ledger.mission(id))],
      });
    }
    const { before, after } = range;
    const comparison = { from: before, to: after, paths: only };
    const [files, commits, patch] = await Promise.all([
      changedPaths(git, comparison),
      history.commits({ tip: after, excluding: before, limit: 200 }),
      withBothNames(history, comparison).then((whole) => readPatch(git, whole, maxBytes)),
    ]);
    await bindReviewer(context, id, after);
    return {
      ok: true,
      mergeBase: before,
      tip: after,
      files,
      commits: commits.map(({ commit, message }) => ({ commit, subject: message.split('\n')[0] ?? '' })),
      patch: patch.text,
      truncated: patch.truncated,
    };
  },
});

/** Asked for one name of a renamed file, git would show the whole file as added or deleted. */
async function withBothNames(history: History, comparison: Comparison): Promise<Comparison> {
  const { from, to, paths: only } = comparison;
  if (only.length === 0) return comparison;
  const asked = new Set(only.map((path) => posix.normalize(path).replace(/\/$/, '')));
  const isAsked = (path: string): boolean => ancestry(path).some((each) => asked.has(each));
  const others = (await history.edits(from, to))
    .flatMap(({ from: old, path }) => (old && isAsked(old) !== isAsked(path) ? [old, path] : []))
    .filter((path) => !isAsked(path));
  return { from, to, paths: [...only, ...others.slice(0, MOST_OTHER_NAMES)] };
}

/** A manual reviewer gets no message when the branch moves, so its verdict is on the commit that it last read. */
async function bindReviewer(context: Context, id: string, commit: string): Promise<void> {
  const { role, name, missionId } = context.caller;
  const reviewer = role === 'reviewer' && missionId === id && (await context.store.read()).findAgent(name);
  if (!reviewer || reviewer.runtime !== 'manual' || reviewer.reviewing === commit) return;
  await update(context, (ledger) => {
    ledger.agent(name).reviewing = commit;
  });
}
