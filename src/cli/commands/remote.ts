import type { Command } from 'commander';
import { MISSION, operationCommand, type Success } from '../operation-command';
import type { Screen } from '../terminal/screen';
import { counted, shortCommit } from '../terminal/wording';

export function addRemoteCommands(program: Command): void {
  operationCommand(program, 'sync', {
    summary: 'Fetch the base from its remote, and fast-forward it',
    show: showSynced,
  }).option('--base <branch>', "default: the repository's base");

  operationCommand(program, 'push', {
    summary: "Push a mission's branch, if it passes the gates",
    show(screen, { branch, remote, output }) {
      if (output) screen.indented(output, 'dim');
      screen.done(`Pushed ${branch} to ${remote}.`);
      screen.next(`Once it is merged there, ${screen.command('sync')} closes the mission.`);
    },
  })
    .argument(...MISSION)
    .option('--remote <name>', 'default: where it went before, else where git would push it');
}

function showSynced(screen: Screen, synced: Success<'sync'>): void {
  const { base, upstream, after, behind, ahead, closed } = synced;
  if (behind > 0) {
    screen.done(
      `${base} took ${counted(behind, 'commit')} from ${upstream}, and is at ${shortCommit(after)}.`,
    );
  } else if (ahead > 0) screen.done(`${base} has all of ${upstream}, and is ${ahead} ahead of it.`);
  else screen.done(`${base} is up to date with ${upstream}.`);
  if (closed.length > 0) screen.done(`Now merged: ${closed.join(', ')}.`);
}
