import type { Command } from 'commander';
import { LIMITS } from '../../platform/limits';
import { listFirstFew } from '../../platform/phrase';
import { textOrInput } from '../input';
import {
  type Given,
  operationCommand,
  OWN_MISSION,
  repeated,
  type Success,
  wholeNumber,
} from '../operation-command';
import { pathFromRoot } from '../paths';
import { log } from '../session';
import { showFlaky } from '../terminal/blockers';
import type { Screen, Style } from '../terminal/screen';
import { counted, shortCommit } from '../terminal/wording';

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
    show(screen, { commands, cached, flaky }) {
      if (commands.length === 0) screen.warn('No checks are configured. List them in checks.commands.');
      for (const command of commands) {
        screen.done(cached ? `${command} (passed on this tree before)` : command);
      }
      showFlaky(screen, flaky);
    },
  }).argument(...OWN_MISSION);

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

  operationCommand(program, 'review', {
    summary: 'Give the verdict of a manual reviewer, named with --as',
    prepare: ({ finding, ...verdict }) => ({ ...verdict, findings: finding }),
    show(screen, { review, warnings }) {
      screen.done(`The review of ${shortCommit(review.commit)} is recorded.`);
      screen.warnAll(warnings);
    },
  })
    .argument('[mission]', "a mission id; by default the reviewer's")
    .requiredOption('--status <status>', 'clean, p1 (harmful faults) or p2 (smaller ones)')
    .requiredOption('--merge <advice>', 'merge, fix-then-merge or hold')
    .option('--finding <text>', 'what must change; repeat for more', repeated);
}

function withPathsFromRoot(given: Given): Given {
  if (!Array.isArray(given.paths)) return given;
  return {
    ...given,
    paths: given.paths.map((path) => (path === '' ? '' : pathFromRoot(String(path)))),
  };
}

function showDiff(screen: Screen, { commits, patch, truncated }: Success<'diff'>): void {
  if (commits.length === 0) screen.line('No commits yet.');
  for (const { commit, subject } of commits) screen.line(['yellow', shortCommit(commit)], ` ${subject}`);
  if (patch) screen.lines(`\n${patch.replace(/\n$/, '')}`.split('\n').map((line) => [[styleOf(line), line]]));
  if (truncated) log('The patch is cut short. Name some paths to see the rest.');
}

function styleOf(line: string): Style {
  if (/^(diff |--- |\+\+\+ )/.test(line)) return 'bold';
  if (line.startsWith('@@')) return 'cyan';
  if (line.startsWith('+')) return 'green';
  return line.startsWith('-') ? 'red' : 'plain';
}
