import { CodedError } from '../../platform/errors';
import { operation } from '../calls/operation';
import { line, missionId } from '../calls/parameters';
import { gatherFacts } from '../gates/facts';
import { judge } from '../gates/gates';
import { listRemotes, pushBranch, upstreamRemote } from '../git/remotes';
import { type BlockerCode, refuse } from '../model/blockers';
import { PEOPLE } from '../model/callers';
import { type Context, update } from '../runtime/context';
import { underLock } from '../runtime/locks';

/** A push does not touch the checkout. */
const BESIDE_THE_POINT: readonly BlockerCode[] = ['base-dirty', 'base-wrong-branch'];

export const push = operation({
  description:
    "Push a mission's branch for a pull request, if it passes the gates. It is recorded as merged once the base holds its work.",
  roles: PEOPLE,
  writes: true,
  input: { missionId, remote: line.optional().describe("Default: the base's remote, else origin") },
  run: (context, { missionId: id, remote: named }) =>
    underLock(context, id, async (locked) => {
      const ledger = await locked.store.read();
      const facts = await gatherFacts(locked, ledger, id);
      const { mission, branch } = facts;
      if (mission.kind === 'survey') {
        throw new CodedError(
          'invalid-transition',
          `${id} is a survey, with nothing to push. Close it with tower_merge.`,
        );
      }
      const blockers = judge(facts).filter(({ code }) => !BESIDE_THE_POINT.includes(code));
      if (blockers.length > 0 || !branch || !mission.worktree) return refuse(...blockers);

      const remote = await chooseRemote(locked, ledger.base, named);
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
      return { ok: true as const, remote, branch: mission.worktree.branch, commit: branch.tip, output };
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
