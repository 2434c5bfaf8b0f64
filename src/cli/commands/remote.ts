import type { Command } from 'commander';
import { MISSIONS, operationCommand, type Success } from '../operation-command';
import { mindingApprovals } from '../outdated-approvals';
import { showOutcome, showResponses } from '../terminal/pull-requests';
import type { Screen } from '../terminal/screen';
import { counted, shortCommit } from '../terminal/wording';

export function addRemoteCommands(program: Command): void {
  operationCommand(program, 'sync', {
    summary: 'Fetch the base from its remote, and fast-forward it',
    show: showSynced,
  }).option('--base <branch>', "default: the repository's base");

  operationCommand(program, 'push', {
    summary: "Push a mission's branch, if it passes the gates",
    around: mindingApprovals,
    show(screen, { branch, remote, output }) {
      if (output) screen.indented(output, 'dim');
      screen.done(`Pushed ${branch} to ${remote}.`);
      screen.next(`Once it is merged there, ${screen.command('sync')} closes the mission.`);
    },
  })
    .argument(...MISSIONS)
    .option('--remote <name>', 'default: where it went before, else where git would push it');

  operationCommand(program, 'pr', {
    summary: 'Push a mission and open or update its pull request, if it passes the gates',
    around: (client, given, act) => (given.forget ? act() : mindingApprovals(client, given, act)),
    show(screen, { action, pullRequest, warnings }, { missionId }) {
      showOutcome(screen, { ...pullRequest, action, missionId: String(missionId).toUpperCase() });
      if (action === 'unchanged') showResponses(screen, pullRequest);
      screen.warnAll(warnings);
    },
  })
    .argument(...MISSIONS)
    .option('--merge', 'have the forge merge it, at the head that Tower last saw')
    .option('--again', 'open a new one after the last was closed')
    .option('--forget', 'stop following it; nothing changes on the forge')
    .option('--expected-tip <commit>', 'refuse unless it is at this commit');
}

function showSynced(screen: Screen, synced: Success<'sync'>): void {
  const { base, upstream, after, behind, ahead, closed, warnings } = synced;
  if (behind > 0) {
    screen.done(
      `${base} took ${counted(behind, 'commit')} from ${upstream}, and is at ${shortCommit(after)}.`,
    );
  } else if (ahead > 0) screen.done(`${base} has all of ${upstream}, and is ${ahead} ahead of it.`);
  else screen.done(`${base} is up to date with ${upstream}.`);
  if (closed.length > 0) screen.done(`Now merged: ${closed.join(', ')}.`);
  screen.warnAll(warnings);
}
