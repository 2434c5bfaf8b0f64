import type { Command } from 'commander';
import type { Result } from '../../tower/calls/operation';
import { fold } from '../../tower/model/spelling';
import { type Given, MISSIONS, operationCommand, repeated, type Success } from '../operation-command';
import type { Client } from '../perform';
import type { Screen } from '../terminal/screen';
import { shortCommit } from '../terminal/wording';

const REVIEW_HELP = `
Ask for changes:  tower review M1 --finding "Handle an empty list"
Your own verdict of --status clean --merge merge is an approval, and works as \`tower approve\` does.`;

export function addReviewCommands(program: Command): void {
  const startedIn = currentFolder();
  const approve = async (client: Client, args: Given): Promise<Result> =>
    (await import('../approve')).approve(client, args, startedIn);

  operationCommand(program, 'review', {
    summary: 'Give your verdict, or with --as that of a manual reviewer',
    prepare: withDefaults,
    call(client, args) {
      const isApproval = says(args.status, 'clean') && says(args.merge, 'merge');
      const isOwn = client.caller.role === 'terminal' && args.missionId !== undefined;
      return isApproval && isOwn ? approve(client, args) : client.call('review', args);
    },
    show: showVerdict,
  })
    .argument('[mission]', "a mission id; by default the reviewer's")
    .option(
      '--status <status>',
      'clean, p1 (harmful faults) or p2 (smaller ones); with findings, by default p2',
    )
    .option('--merge <advice>', 'merge, fix-then-merge or hold; for p1 and p2, by default fix-then-merge')
    .option('--finding <text>', 'what must change; repeat for more', repeated)
    .addHelpText('after', REVIEW_HELP);

  operationCommand(program, 'review', {
    name: 'approve',
    summary: "Read a mission's changes and approve that commit; only for a person at a terminal",
    call: approve,
    show(screen, { review: { missionId, commit }, missionStatus }) {
      screen.done(`Approved ${missionId} at ${shortCommit(commit)}.`);
      if (missionStatus === 'completed') screen.next(`Next: ${screen.command('land', missionId)}.`);
    },
  }).argument(...MISSIONS);
}

/** Read before -C changes it. Undefined where it has been deleted. */
function currentFolder(): string | undefined {
  try {
    return process.cwd();
  } catch {
    return undefined;
  }
}

function says(value: unknown, word: string): boolean {
  return typeof value === 'string' && fold(value) === word;
}

/** The defaults only ever ask for changes. */
function withDefaults({ finding: findings, status = findings && 'p2', merge, ...given }: Given): Given {
  const findsFault = says(status, 'p1') || says(status, 'p2');
  return { ...given, status, merge: merge ?? (findsFault ? 'fix-then-merge' : undefined), findings };
}

function showVerdict(screen: Screen, { review, warnings }: Success<'review'>): void {
  screen.done(`The review of ${shortCommit(review.commit)} is recorded.`);
  screen.warnAll(warnings);
  if (review.byPerson && review.status !== 'clean') {
    screen.next(
      `${review.missionId} is back with its worker. If that is an agent and nobody hosts it, ${screen.command('run', review.missionId)} wakes it.`,
    );
  }
}
