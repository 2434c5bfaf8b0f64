import type { Command } from 'commander';
import { textOrInput } from '../input';
import {
  type Given,
  MISSIONS,
  operationCommand,
  OWN_MISSIONS,
  type Success,
  wholeNumber,
} from '../operation-command';
import { mindingApprovals } from '../outdated-approvals';
import { showBlockers, showFlaky } from '../terminal/blockers';
import { showOutcome } from '../terminal/pull-requests';
import type { Screen } from '../terminal/screen';
import { counted, shortCommit } from '../terminal/wording';

const MESSAGE = ['-m, --message <text>', 'the commit message; - reads the standard input'] as const;

async function withMessage(given: Given): Promise<Given> {
  return { ...given, message: await textOrInput(given.message) };
}

export function addLandingCommands(program: Command): void {
  operationCommand(program, 'preflight', {
    summary: 'List every gate that stops a mission from merging',
    needsHeading: true,
    show: (screen, { fileCount = 0 }) =>
      screen.done(`Every gate passes. ${counted(fileCount, 'file')} changed.`),
  }).argument(...OWN_MISSIONS);

  operationCommand(program, 'rebase', {
    summary: "Bring a mission's branch up to date with the base",
    needsHeading: true,
    show: showRebased,
  })
    .argument(...MISSIONS)
    .option('--resolve', 'hand a conflict to the worker to resolve');

  operationCommand(program, 'merge', {
    summary: 'Merge a completed mission, if every gate passes',
    around: mindingApprovals,
    prepare: withMessage,
    show: (screen, merged, { missionId }) => showMerged(screen, merged, String(missionId).toUpperCase()),
  })
    .argument(...MISSIONS)
    .option(...MESSAGE)
    .option('--expected-tip <commit>', 'refuse unless its branch is at this commit')
    .option('--timeout-ms <ms>', 'the deadline for git and its hooks', wholeNumber);

  operationCommand(program, 'land', {
    summary: 'Check missions on top of their base and merge them, in dependency order',
    around: (client, given, act) =>
      mindingApprovals(client, given, act, ({ status, pushed }) => status === 'completed' && !pushed),
    prepare: withMessage,
    show: showLanding,
    showsRefusals: true,
  })
    .argument('[missions...]', 'mission ids (default: all completed and not pushed)')
    .option(...MESSAGE)
    .option('--expected-tip <commit>', 'with one mission: refuse unless its branch is at this commit');

  operationCommand(program, 'run', {
    summary: 'Run the plan: spawn, review and land, until only a person can help',
    around: mindingApprovals,
    call: async (client, args) => (await import('../hosted-run')).runPlan(client, args),
    show: showLanding,
    showsRefusals: true,
  })
    .argument('[missions...]', 'mission ids (default: all open)')
    .option('--wait-for-scope', 'when a worker asks for a wider scope, wait for the answer and go on')
    .addHelpText(
      'after',
      '\nWhere nobody hosts the agents, this command does until it ends, and resumes the interrupted ones.',
    );

  operationCommand(program, 'undo', {
    summary: 'Bring a merged or abandoned mission back as a new one',
    needsHeading: true,
    prepare: withMessage,
    show(screen, { mission: { id, base, worktree }, revertCommit, warnings }) {
      if (revertCommit) screen.done(`Reverted on ${base} as ${shortCommit(revertCommit)}.`);
      screen.done(`The work is back as ${id}${worktree ? `, in ${worktree.path}` : '.'}`);
      screen.warnAll(warnings);
    },
  })
    .argument(...MISSIONS)
    .option(...MESSAGE);
}

function showRebased(
  screen: Screen,
  { oldTip, newTip, reviewWaived, reconciled, resolving }: Success<'rebase'>,
): void {
  if (reconciled) screen.done('The base holds this work already, so the mission is now merged.');
  else if (resolving) screen.warn(`The worker has conflicts to resolve in ${resolving.join(', ')}.`);
  else if (oldTip === newTip) screen.done('The branch is up to date.');
  else {
    screen.done(
      `Rebased ${shortCommit(oldTip)} to ${shortCommit(newTip)}.${reviewWaived ? ' Its review still holds.' : ''}`,
    );
  }
}

function showMerged(screen: Screen, merged: Success<'merge'>, id: string): void {
  const commit = merged.mergedCommit ? ` as ${shortCommit(merged.mergedCommit)}` : '';
  if (merged.alreadyMerged) screen.done(`${id} was merged before${commit}.`);
  else if (merged.reconciled) screen.done(`The base holds the work of ${id} already, so it is now merged.`);
  else {
    screen.done(
      commit
        ? `Merged ${id}${commit}. ${screen.command('undo', id)} takes it back.`
        : `Closed the survey ${id}.`,
    );
  }
  if (merged.recoveredFromFailure) {
    screen.warn('Git reported a failure, but it made the commit that passed the gates.');
  }
  for (const conflict of merged.conflicts) {
    screen.warn(`${conflict.with} now conflicts with the base in ${conflict.files.join(', ')}.`);
  }
}

function showLanding(screen: Screen, landing: Success<'land'>): void {
  const { landed, failed, flaky, regenerated = [], pullRequests = [] } = landing;
  if (landed.length + failed.length + pullRequests.length === 0) screen.line('No mission is ready to land.');
  if (landed.length > 0) screen.done(`Landed ${landed.join(', ')}.`);
  for (const pullRequest of pullRequests) showOutcome(screen, pullRequest);
  if (regenerated.length > 0) screen.line(`Made ${regenerated.join(', ')} again, after a conflict.`);
  showFlaky(screen, flaky);
  for (const { missionId, blockers } of failed) showBlockers(screen, blockers, missionId);
}
