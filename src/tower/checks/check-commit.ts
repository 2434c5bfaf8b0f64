import { join } from 'node:path';
import { exists } from '../../platform/files';
import { firstFew, joinTexts, phrase, type Text } from '../../platform/phrase';
import { sandboxLimits } from '../config/schema';
import { type Refusal, refuse } from '../gates/blockers';
import { changedInContent } from '../git/content';
import type { Git } from '../git/git';
import type { Tip } from '../git/history';
import { pathsOf, readStatus } from '../git/status';
import type { Context } from '../runtime/context';
import { readReceipts, type Receipt, readVerdict, writeReceipt } from '../store/receipts';
import { cannotBeCopied, isEnvironment } from '../worktrees/copies';
import { type CheckWorktree, inCheckWorktree } from './check-worktree';
import { type CommandFailure, deadlineOf, Shell } from './commands';
import { ignoredEntries } from './dependencies';

export interface Subject extends Tip {
  /** The mission whose logs get the output. */
  id: string;
  /** Where the work was done, nearest first. Without a set-up, the installed dependencies come from there. */
  workedIn: readonly Git[];
}

export interface Passed {
  ok: true;
  /** Every command had passed on this tree before, so nothing ran. */
  cached: boolean;
  /** The commands that passed only on a retry. */
  flaky: string[];
}

/** For the mission's history. */
export function describePass({ flaky }: Passed): string {
  return ['checks passed', ...flaky.map((command) => `flaky: ${command}`)].join('; ');
}

export interface Failed {
  ok: false;
  failure: Omit<CommandFailure, 'ended'> & {
    ended: CommandFailure['ended'] | 'wrote-files';
    files?: string[];
  };
}

/** A refusal means that no check could run, as when the set-up fails. */
export type CheckOutcome = Passed | Failed | Refusal;

/** Runs on a commit those of the configured checks that have not passed on its tree. */
export async function checkCommit(context: Context, subject: Subject): Promise<CheckOutcome> {
  const commands = context.config['checks.commands'];
  const hasPassed = (await readVerdict(context, subject.tree))?.passed ?? commands.length === 0;
  const outcome = hasPassed ? undefined : await runWithRetries(context, subject, commands, 'checks');
  if (outcome && !outcome.ok) return outcome;
  const receipts = await readReceipts(context, subject.tree, commands);
  return { ok: true, cached: hasPassed, flaky: commands.filter((_, index) => receipts[index]?.flaky) };
}

/** Whether a command that failed on one tree fails on the base too. */
export async function failsOnBase(
  context: Context,
  base: Subject,
  failedTree: string,
  command: string,
): Promise<boolean> {
  if ((await readVerdict(context, base.tree))?.passed) return false;
  const configured = context.config['checks.commands'];
  const before = configured.slice(0, configured.indexOf(command));
  const earlier = thoseThatLeaveFiles(before, await readReceipts(context, failedTree, before));
  const outcome = await runWithRetries(context, base, [...earlier, command], 'base-checks');
  return 'failure' in outcome && outcome.failure.command === command && outcome.failure.ended !== 'cancelled';
}

async function runWithRetries(
  context: Context,
  subject: Subject,
  commands: readonly string[],
  kind: 'checks' | 'base-checks',
): Promise<{ ok: true } | Failed | Refusal> {
  const { id, commit: head, tree, workedIn: dependenciesFrom } = subject;
  const failedBefore: string[] = [];
  return Shell.use(context, id, kind, async (shell) => {
    for (;;) {
      const due = await commandsDue(context, tree, commands);
      if (due.length === 0) return { ok: true };
      const outcome = await inCheckWorktree(
        context,
        { id, head, tree, dependenciesFrom },
        (locked, worktree) => runInTurn(locked, { shell, worktree, subject, failedBefore }, due),
      );
      if (!('failure' in outcome) || outcome.failure.ended !== 'failed') return outcome;
      const { command } = outcome.failure;
      if (failedBefore.filter((each) => each === command).length >= context.config['checks.retries']) {
        return outcome;
      }
      failedBefore.push(command);
    }
  });
}

/** A command that has passed runs again only if it leaves files, such as a build, and a later one has to run. */
async function commandsDue(context: Context, tree: string, commands: readonly string[]): Promise<string[]> {
  const receipts = await readReceipts(context, tree, commands);
  const last = receipts.findLastIndex((receipt) => !receipt?.passed);
  return thoseThatLeaveFiles(commands.slice(0, last + 1), receipts);
}

/** Leaves out the commands that are known to pass on a tree and to leave nothing there. */
function thoseThatLeaveFiles(
  commands: readonly string[],
  receipts: readonly (Receipt | undefined)[],
): string[] {
  return commands.filter((_, index) => !receipts[index]?.leftNothing);
}

interface Attempt {
  shell: Shell;
  worktree: CheckWorktree;
  subject: Subject;
  failedBefore: readonly string[];
}

async function runInTurn(
  context: Context,
  { shell, worktree, subject, failedBefore }: Attempt,
  commands: readonly string[],
): Promise<{ ok: true } | Failed | Refusal> {
  const deadline = deadlineOf(context);
  for (const command of commands) {
    const failure = await shell.run(context, worktree, command, deadline);
    if (failure?.blocker) return refuse(failure.blocker);
    if (failure?.ended === 'cancelled') return { ok: false, failure };
    const [tampering, hasLeftFiles] = await Promise.all([
      tamperingWith(worktree, subject),
      failure !== undefined || worktree.mayHaveLeftFiles(),
    ]);
    if (tampering) {
      const summary = joinTexts([tampering.summary, ...(failure ? [failure.summary] : [])], '\n');
      return { ok: false, failure: { ...tampering, ended: 'wrote-files', command, summary } };
    }
    if (failure) {
      const { files, notes } = await missingFrom(worktree, subject);
      const summary = joinTexts([failure.summary, ...notes], '\n');
      await writeReceipt(context, subject.tree, command, {
        passed: false,
        summary,
        notFound: failure.ended === 'not-found',
        ...(shell.wasSandboxed && { sandboxLimits: sandboxLimits(context.config) }),
      });
      return { ok: false, failure: { ...failure, summary, files } };
    }
    await writeReceipt(context, subject.tree, command, {
      passed: true,
      summary: 'All checks passed.',
      leftNothing: !hasLeftFiles,
      flaky: failedBefore.includes(command),
      ...(shell.wasSandboxed && { sandboxed: true }),
    });
  }
  return { ok: true };
}

/** A command that changes the commit's files has not checked the commit, so it gets no receipt. */
async function tamperingWith(
  { git }: CheckWorktree,
  { commit }: Tip,
): Promise<{ summary: Text; files: string[] } | undefined> {
  const { head, entries } = await readStatus(git, 'tracked');
  const files = pathsOf(await changedInContent(git, entries));
  if (files.length > 0) {
    const summary = phrase(
      'Tracked files changed while the checks ran: {0}. The run counts for nothing.',
      firstFew(files),
    );
    return { summary, files };
  }
  return head === commit
    ? undefined
    : { summary: phrase('HEAD moved while the checks ran. The run counts for nothing.'), files };
}

/** The usual reason why a check passes for its worker and fails here. */
async function missingFrom(
  { path }: CheckWorktree,
  { workedIn: [git] }: Subject,
): Promise<{ files: string[]; notes: Text[] }> {
  if (!git) return { files: [], notes: [] };
  const files: string[] = [];
  const environments: string[] = [];
  for (const entry of await ignoredEntries(git)) {
    if (await exists(join(path, entry))) continue;
    if (await isEnvironment(join(git.folder, entry))) environments.push(entry);
    else files.push(entry);
  }
  const notes = [
    files.length > 0 &&
      phrase(
        'The checks see only the commit, which lacks these ignored files of the worktree: {0}.',
        firstFew(files, 10),
      ),
    environments.length > 0 && cannotBeCopied(environments),
  ];
  return { files, notes: notes.filter((note) => note !== false) };
}
