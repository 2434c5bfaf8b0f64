import { step } from '../../platform/remedy';
import { type Refusal, refuse } from '../gates/blockers';
import { gatherFacts } from '../gates/facts';
import { judge } from '../gates/judge';
import { withSendBack } from '../gates/objections';
import { treeOf } from '../git/commits';
import { assertOpen } from '../rules/lifecycle';
import { type Context, logFile, update } from '../runtime/context';
import { underLock } from '../runtime/locks';
import { gitIn } from '../worktrees/location';
import { keepSubmoduleWork } from '../worktrees/submodules';
import { Blame } from './blame';
import { checkCommit, describePass, type Passed } from './check-commit';

export interface Checked extends Passed {
  passed: true;
  tree: string;
  commands: string[];
  log: string;
}

/** Checks a mission's last commit as it is, whether or not the base has moved on. */
export function checkMission(context: Context, id: string): Promise<Checked | Refusal> {
  return underLock(context, id, (locked) => checkTip(locked, id));
}

async function checkTip(context: Context, id: string): Promise<Checked | Refusal> {
  const ledger = await context.store.read();
  const mission = ledger.mission(id);
  assertOpen(mission);
  const facts = await gatherFacts(context, ledger, id);
  const blockers = judge(facts, 'checks');
  if (blockers.length > 0 || !facts.branch || !mission.worktree) return refuse(...blockers);

  const { tip: commit, tree } = facts.branch;
  const subject = { id, commit, tree, workedIn: [gitIn(context, mission.worktree)] };
  const record = (text: string): Promise<void> =>
    update(context, (current) => current.log(current.mission(id), text));
  await keepSubmoduleWork(context, mission.worktree, id);
  const outcome = await checkCommit(context, subject);
  if (outcome.ok) {
    if (!outcome.cached) await record(describePass(outcome));
    const commands = context.config['checks.commands'];
    return { ...outcome, passed: true, tree, commands, log: logFile(context, id, 'checks') };
  }
  const base = { name: facts.base, commit: facts.baseTip, tree: await treeOf(context.git, facts.baseTip) };
  const found = await new Blame().blockersFor(context, subject, outcome, base);
  await record(found.map(({ code }) => code).join(', '));
  // The fault may be one that the base had when the mission started, and has since repaired.
  const catchUp =
    facts.branch.fork.commit === facts.baseTip
      ? []
      : [step('It is behind the base, so a rebase may help.', 'rebase', { missionId: id })];
  return refuse(
    ...found.map((blocker) =>
      blocker.code === 'checks-failed'
        ? withSendBack(mission, { ...blocker, remedy: [...blocker.remedy, ...catchUp] })
        : blocker,
    ),
  );
}
