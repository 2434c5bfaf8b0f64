import type { Command } from 'commander';
import { LIMITS } from '../../platform/limits';
import { listFirstFew } from '../../platform/phrase';
import { textOrInput } from '../input';
import {
  type Given,
  operationCommand,
  OWN_MISSION,
  OWN_MISSIONS,
  type Success,
  wholeNumber,
} from '../operation-command';
import { pathFromRoot } from '../paths';
import { log } from '../session';
import { showFlaky } from '../terminal/blockers';
import { showCommits, showPatch } from '../terminal/patch';
import type { Screen } from '../terminal/screen';
import { counted, shortCommit } from '../terminal/wording';
import { addReviewCommands } from './review';

export function addWorkCommands(program: Command): void {
  operationCommand(program, 'diff', {
    summary: "Show a mission's commits and changes",
    prepare: ({ nameOnly, ...given }) => ({
      maxBytes: nameOnly ? 0 : LIMITS.requestBytes,
      ...withPathsFromRoot(given),
    }),
    show: (screen, diff, { maxBytes }) =>
      maxBytes === 0 ? screen.lines(diff.files.map((file) => [file])) : showDiff(screen, diff),
  })
    .argument(...OWN_MISSION)
    .argument('[paths...]', 'only these files or folders')
    .option('--name-only', 'only list the changed files')
    .option('--max-bytes <count>', 'the longest patch (default and limit: 4 MiB)', wholeNumber);

  operationCommand(program, 'commit', {
    summary: 'In a worktree: commit the changes, unless they leave the scope',
    prepare: async (given) => ({
      ...withPathsFromRoot(given),
      message: await textOrInput(given.message),
    }),
    show: (screen, { commit, files }) =>
      screen.done(`Committed ${counted(files.length, 'file')} as ${shortCommit(commit)}.`),
  })
    .argument('[paths...]', 'only these files or folders')
    .requiredOption('-m, --message <text>', 'the commit message; - reads the standard input');

  operationCommand(program, 'discard', {
    summary: 'Drop uncommitted changes in a worktree, after saving them under a rescue ref',
    prepare: withPathsFromRoot,
    show(screen, { discarded, rescueRef, kept = [] }) {
      screen.done(
        `Discarded the changes to ${counted(discarded.length, 'file')}. They are saved under ${rescueRef}.`,
      );
      if (kept.length > 0) screen.warn(`Kept ${listFirstFew(kept)}, which could not be saved or deleted.`);
    },
  })
    .argument('<paths...>', 'files or folders')
    .option('--outside-scope', "only those of their changes that lie outside the mission's scope")
    .option('--mission <id>', "the mission; in a worktree, by default that worktree's");

  operationCommand(program, 'check', {
    summary: "Run the configured checks on a mission's last commit",
    needsHeading: true,
    show(screen, { commands, cached, flaky }) {
      if (commands.length === 0) screen.warn('No checks are configured. List them in checks.commands.');
      for (const command of commands) {
        screen.done(cached ? `${command} (passed on this tree before)` : command);
      }
      showFlaky(screen, flaky);
    },
  }).argument(...OWN_MISSIONS);

  operationCommand(program, 'complete', {
    summary: 'Finish a mission, with a report',
    prepare: async (given) => ({ ...given, report: await textOrInput(given.report) }),
    show(screen, { mission: { id } }) {
      screen.done(`${id} is completed.`);
      screen.next(`Next, in the main checkout: \`tower land ${id}\`.`);
    },
  })
    .argument(...OWN_MISSION)
    .requiredOption(
      '-m, --report <text>',
      'what changed and how it was verified; - reads the standard input',
    );

  addReviewCommands(program);
}

function withPathsFromRoot(given: Given): Given {
  if (!Array.isArray(given.paths)) return given;
  return {
    ...given,
    paths: given.paths.map((path) => (path === '' ? '' : pathFromRoot(String(path)))),
  };
}

function showDiff(screen: Screen, { commits, patch, truncated }: Success<'diff'>): void {
  showCommits(screen, commits);
  showPatch(screen, patch);
  if (truncated) log('The patch is cut short. Name some paths to see the rest.');
}
