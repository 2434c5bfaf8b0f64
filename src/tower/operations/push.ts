import { CodedError } from '../../platform/errors';
import { step } from '../../platform/remedy';
import { operation } from '../calls/operation';
import { successOrRefusal } from '../calls/output';
import { line, missionId } from '../calls/parameters';
import { refuse } from '../gates/blockers';
import { gatherFacts } from '../gates/facts';
import { judge } from '../gates/judge';
import { listRemotes, pushBranch, upstreamRemote } from '../git/remotes';
import { PEOPLE } from '../model/callers';
import { stringField } from '../queries/results';
import { type Context, update } from '../runtime/context';
import { underLock } from '../runtime/locks';

export const push = operation({
  description:
    "Push a mission's branch for a pull request, if it passes the gates. It is recorded as merged once the base holds its work.",
  roles: PEOPLE,
  writes: true,
  openWorld: true,
  input: { missionId, remote: line.optional().describe("Default: the base's remote, else origin") },
  output: successOrRefusal({
    remote: stringField('Where it went'),
    branch: stringField('The branch'),
    commit: stringField('The commit pushed'),
    output: stringField('What git printed'),
  }),
  run: (context, { missionId: id, remote: named }) =>
    underLock(context, id, async (locked) => {
      const ledger = await locked.store.read();
      const facts = await gatherFacts(locked, ledger, id);
      const { mission, branch } = facts;
      if (mission.kind === 'survey') {
        throw new CodedError('invalid-transition', `${id} is a survey, with nothing to push.`, {
          steps: [step('Close it.', 'merge', { missionId: id })],
        });
      }
      const blockers = judge(facts, 'push');
      if (blockers.length > 0 || !branch || !mission.worktree) return refuse(...blockers);

      const remote = await chooseRemote(locked, facts.base, named);
      const output = await pushBranch(locked.git, {
        remote,
        branch: mission.worktree.branch,
        commit: branch.tip,
        // After a rebase this replaces our own last push, and never what someone else has added to it.
        replacing: mission.pushed?.remote === remote ? mission.pushed.commit : undefined,
      });
      await update(locked, (current) => {
        const pushed = current.mission(id);
        pushed.pushed = { remote, commit: branch.tip };
        pushed.ownTip = branch.tip;
        current.log(pushed, `pushed to ${remote}`);
      });
      return { ok: true, remote, branch: mission.worktree.branch, commit: branch.tip, output };
    }),
});

async function chooseRemote({ git }: Context, base: string, named?: string): Promise<string> {
  const remotes = await listRemotes(git);
  const upstream = await upstreamRemote(git, base);
  const remote =
    named ??
    remotes.find((name) => name === upstream) ??
    remotes.find((name) => name === 'origin') ??
    remotes[0];
  if (remote !== undefined && remotes.includes(remote)) return remote;
  throw new CodedError(
    'invalid-argument',
    `There is no remote${named ? ` called ${named}` : ''}. Add one with \`git remote add\`.`,
  );
}
