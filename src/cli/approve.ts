import { CodedError } from '../platform/errors';
import { LIMITS } from '../platform/limits';
import { step } from '../platform/remedy';
import { spelledOut } from '../platform/text';
import { assertNoAgentsShell } from '../tower/calls/identity';
import type { Result } from '../tower/calls/operation';
import type { RefusalView } from '../tower/calls/output';
import type { BlockerView } from '../tower/queries/results';
import { isOpen } from '../tower/rules/lifecycle';
import type { Given, Success } from './operation-command';
import type { Client } from './perform';
import { clearanceFacts, showFacts } from './terminal/mission-details';
import type { Listed } from './terminal/missions';
import { showCommits, showPatch } from './terminal/patch';
import { askInEarnest, isAttended } from './terminal/question';
import { oneLine, Screen } from './terminal/screen';
import { counted, shortCommit } from './terminal/wording';

/** Shows a person all of a mission's committed work, and if they say yes, records their approval of that commit. */
export async function approve(client: Client, args: Given, startedIn?: string): Promise<Result> {
  await assertPersonAtTerminal(client, startedIn);
  const [mission] = (await client.run('status', { missionId: args.missionId, brief: true })).missions;
  if (!mission || !isOpen(mission)) {
    const detail = `${mission?.id ?? 'It'} is ${mission?.status ?? 'closed'}, so there is nothing to approve.`;
    throw new CodedError('invalid-transition', detail);
  }
  const { id } = mission;
  const diff = await client.run('diff', { missionId: id, maxBytes: LIMITS.requestBytes });
  if (diff.truncated) {
    const detail = `The changes of ${id} are over 4 MiB, which is more than can be shown here. Approve them in the editor.`;
    throw new CodedError('invalid-argument', detail);
  }
  showWork(new Screen(process.stdout, client.options), mission, diff);

  const approval = { missionId: id, status: 'clean', merge: 'merge' };
  const refuse = async (code: BlockerView['code'], detail: string): Promise<RefusalView> => ({
    ok: false,
    blockers: [
      await client.blocker(code, detail, step('Read the changes, and approve them.', 'review', approval)),
    ],
  });
  const commit = diff.tip;
  if (!(await askInEarnest(`Approve ${id} at ${shortCommit(commit)}?`, client.stopped))) {
    return refuse('cancelled', 'Nothing was approved.');
  }
  const person = { ...client.caller, confirmedCommit: commit };
  const result = await client.run('review', { ...args, ...approval, commit }, person);
  if (result.warnings.length === 0) return result;
  // A refusal, so that `tower approve M1 && tower land M1` does not land what nobody has read.
  return refuse(
    'tip-moved',
    `You approved ${shortCommit(commit)}, but ${id} has changed since that was shown.`,
  );
}

async function assertPersonAtTerminal(
  { caller, options, session }: Client,
  startedIn?: string,
): Promise<void> {
  const refusal = (why: string): CodedError =>
    new CodedError('not-authorized', `Only a person may approve. ${why}`);
  if (options.as !== undefined) throw refusal(`With --as you are the agent ${options.as}.`);
  // -C does not turn a worker into a person.
  const here = startedIn === undefined ? caller : await session.tower.callerAt(startedIn);
  const worker = [caller, here].find(({ missionId }) => missionId !== undefined);
  if (worker) {
    throw refusal(
      `In the worktree of ${worker.missionId ?? ''} you are ${worker.name}. Run it from the main checkout.`,
    );
  }
  assertNoAgentsShell({ caller, environment: process.env });
  if (!(await isAttended())) {
    throw refusal(
      'Run it in the foreground of a terminal, with no pipe or redirection, or approve in the editor.',
    );
  }
}

/** What matters most comes last, where a long patch cannot push it off the screen. */
function showWork(screen: Screen, mission: Listed, { tip, commits, files, patch }: Success<'diff'>): void {
  showCommits(screen, commits);
  // Removing a control character could hide the code that follows it.
  showPatch(screen, spelledOut(patch.replaceAll('\r\n', '\n')));
  if (mission.report) {
    screen.line(['bold', '\nReport']);
    screen.indented(mission.report);
  }
  screen.line(['bold', `\n${mission.id} ${oneLine(mission.title)}`], `  ${mission.status}`);
  showFacts(screen, {
    commit: tip,
    changes: `${counted(files.length, 'file')}, for ${mission.base}`,
    ...clearanceFacts(mission),
  });
  const binary = patch.split('\n').filter((line) => line.startsWith('Binary files ')).length;
  if (binary > 0) screen.warn(`The content of ${counted(binary, 'binary file')} is not shown.`);
}
