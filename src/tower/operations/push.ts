import { CodedError } from '../../platform/errors';
import { render } from '../../platform/phrase';
import { step } from '../../platform/remedy';
import { operation } from '../calls/operation';
import { successOrRefusal } from '../calls/output';
import { line, missionId } from '../calls/parameters';
import { refuse } from '../gates/blockers';
import { gatherFacts } from '../gates/facts';
import { judge } from '../gates/judge';
import { isBuildable } from '../landing/candidate';
import { PEOPLE } from '../model/callers';
import { stringField } from '../queries/results';
import { pushCommit, pushTargetOf } from '../remote/push';
import { underLock } from '../runtime/locks';

export const push = operation({
  description:
    "Push a mission's branch for a pull request, if it passes the gates. It is recorded as merged once the base holds its work.",
  roles: PEOPLE,
  writes: true,
  openWorld: true,
  input: {
    missionId,
    remote: line.optional().describe('Default: where it went before, else where git would push it'),
  },
  output: successOrRefusal({
    remote: stringField('Where it went'),
    branch: stringField("The branch's name there"),
    commit: stringField('The commit pushed'),
    output: stringField('What git printed'),
  }),
  run: (context, { missionId: id, remote: named }) =>
    underLock(context, id, async (locked) => {
      const ledger = await locked.store.read();
      const facts = await gatherFacts(locked, ledger, id);
      if (facts.mission.kind === 'survey') {
        throw new CodedError('invalid-transition', `${id} is a survey, with nothing to push.`, {
          steps: [step('Close it.', 'merge', { missionId: id })],
        });
      }
      const blockers = judge(facts, 'push');
      if (blockers.length > 0 || !isBuildable(facts)) return refuse(...blockers);

      const target = await pushTargetOf(locked, facts.mission, facts.base, named);
      const pushed = await pushCommit(locked, facts, target);
      if (pushed.ok) return { ...pushed, ...target, commit: facts.branch.tip };
      // Programs know a push that git or the remote turns down as this error, so it stays one.
      const failure = pushed.blockers.find(({ code }) => code !== 'unpushed-work');
      if (failure) throw new CodedError('git-failed', render(failure.detail), { steps: failure.remedy });
      return pushed;
    }),
});
