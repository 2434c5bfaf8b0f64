import * as z from 'zod';
import { CodedError } from '../../platform/errors';
import { LIMITS } from '../../platform/limits';
import { operation } from '../calls/operation';
import { missionId, paths } from '../calls/parameters';
import { EVERY_CHANGE } from '../git/changes';
import { literal, splitNul } from '../git/git';
import { EVERYONE } from '../model/callers';
import { workRange } from '../queries/work-range';

export const diff = operation({
  description: "A mission's committed changes against the merge base: files, commits and patch.",
  roles: EVERYONE,
  writes: false,
  input: {
    missionId,
    paths: paths.optional().describe('Only these files or folders'),
    maxBytes: z
      .int()
      .min(0)
      .max(LIMITS.requestBytes, 'over the limit of 4 MiB')
      .default(65_536)
      .describe('Longest patch'),
  },
  async run(context, { missionId: id, paths: only = [], maxBytes }) {
    const { git, history, store } = context;
    const ledger = await store.read();
    const range = await workRange(context, ledger, ledger.mission(id));
    if (!range) {
      throw new CodedError(
        'invalid-transition',
        `${id} has no branch to compare. Start it with tower_spawn.`,
      );
    }
    const { before, after } = range;
    const selection = [before, after, '--', ...only.map(literal)];
    const patchFormat = [
      '-r',
      '--patch',
      '--find-renames',
      '--no-ext-diff',
      '--no-textconv',
      '--no-color',
      '--ignore-submodules=none',
    ];
    const [names, commits, patch] = await Promise.all([
      git.run(['diff-tree', ...EVERY_CHANGE, '--name-only', ...selection]),
      history.commits(['--max-count=200', `${before}..${after}`]),
      git.answer(['diff-tree', ...patchFormat, ...selection], { maxBytes: maxBytes + 1 }),
    ]);
    return {
      ok: true as const,
      mergeBase: before,
      tip: after,
      files: splitNul(names),
      commits: commits.map(({ commit, message }) => ({ commit, subject: message.split('\n')[0] ?? '' })),
      // Streaming holds back a character that the cut would split.
      patch: new TextDecoder().decode(patch.stdout.subarray(0, maxBytes), { stream: true }),
      truncated: patch.stdout.length > maxBytes,
    };
  },
});
