import { firstFew, phrase, type Text } from '../../../platform/phrase';
import { step, type Step } from '../../../platform/remedy';
import { clip } from '../../../platform/text';
import type { Mission } from '../../model/records';
import { commitStep, landStep, liftLimitStep, REPAIR, resolveStep, spawnStep } from '../../model/steps';
import { BEFORE_LEAVING, type Gate, isBuild, isMergedHere, type Stage } from '../gate';
import {
  leftItsScope,
  offItsBranch,
  sendBack,
  surveyChanged,
  undoesTheBase,
  withSendBack,
} from '../objections';
import { whyUnfinished } from '../unfinished';

const MOST_QUOTED = 1000;
const COMMITTED = phrase('Everything is committed');
const EVERY_STAGE: readonly Stage[] = ['completion', 'checks', 'rebase', ...BEFORE_LEAVING];

/** The gates on a mission's own work. */
export const WORK_GATES = {
  'mission-not-completed': {
    meaning: 'The mission is not completed.',
    title: phrase('Not completed yet'),
    passed: phrase('Completed'),
    guards: BEFORE_LEAVING,
    judge: (facts) => facts.mission.status !== 'completed' && whyUnfinished(facts),
  },
  'tasks-open': {
    meaning: 'A task is neither done nor dropped.',
    title: phrase('Tasks are open'),
    passed: phrase('No open tasks'),
    guards: ['completion', ...BEFORE_LEAVING],
    showsDetail: true,
    workerIs: 'sent-back',
    judge({ mission }) {
      const open = mission.tasks.flatMap(({ text, status }, index) =>
        status === 'open' ? { text, number: index + 1 } : [],
      );
      // A task is looked up by its text first, so a number could name another.
      const areNumbersSafe = !mission.tasks.some(({ text }) => /^\d+$/.test(text));
      const [missionId, names] = [
        mission.id,
        open.map(({ text, number }) => (areNumbersSafe ? number : text)),
      ];
      return (
        open.length > 0 && {
          detail: phrase('Open tasks: {0}.', firstFew(open.map(({ text }) => clipped(text)))),
          remedy: [
            step('Finish them, and mark them as done.', 'mission', { missionId, taskDone: names }),
            step('If they are not needed, drop them.', 'mission', { missionId, taskDrop: names }),
            ...sendBack(mission),
          ],
        }
      );
    },
  },
  'blockers-present': {
    meaning: 'The mission has a blocker.',
    title: phrase('Blocked'),
    passed: phrase('No blockers'),
    guards: ['completion', ...BEFORE_LEAVING],
    matters: 'always',
    judge: ({ mission }) =>
      mission.blockers.length > 0 && {
        detail: phrase('Blocked by: {0}', firstFew(mission.blockers.map(({ text }) => clipped(text)))),
        remedy: waysToUnblock(mission),
      },
  },
  'worktree-missing': {
    meaning: 'The mission has no worktree, or its folder is gone.',
    title: phrase('The worktree is missing'),
    passed: COMMITTED,
    guards: EVERY_STAGE,
    needsBranch: true,
    showsDetail: true,
    matters: 'once-started',
    severity: 'broken',
    judge: ({ mission, worktree }) =>
      !worktree &&
      (mission.worktree
        ? { detail: phrase('The worktree at {0} is gone.', mission.worktree.path), remedy: [REPAIR] }
        : { detail: phrase('{0} has no worktree.', mission.id), remedy: [spawnStep(mission.id)] }),
  },
  'branch-missing': {
    meaning: 'The mission has no branch, or it was deleted.',
    title: phrase('The branch is missing'),
    passed: COMMITTED,
    guards: EVERY_STAGE,
    needsBranch: true,
    showsDetail: true,
    matters: 'once-started',
    severity: 'broken',
    judge: ({ mission, branch }) =>
      !branch &&
      (mission.worktree
        ? { detail: phrase('The branch {0} is gone.', mission.worktree.branch), remedy: [REPAIR] }
        : { detail: phrase('{0} has no branch.', mission.id), remedy: [spawnStep(mission.id)] }),
  },
  'worktree-dirty': {
    meaning: 'The worktree has uncommitted files, or is not on its branch.',
    title: phrase('Uncommitted changes'),
    passed: COMMITTED,
    guards: EVERY_STAGE,
    needsBranch: true,
    showsDetail: true,
    evidence: 'worktree',
    judge({ mission, worktree, branch, manualWorker }) {
      // Without its branch, git lists every file of a worktree as new.
      if (!worktree || !mission.worktree || !branch) return false;
      const files = [...worktree.uncommitted];
      const commitOrDiscard = [
        commitStep(mission, manualWorker),
        ...sendBack(mission),
        step('If the changes are not wanted, discard them.', 'discard', {
          missionId: mission.id,
          paths: ['.'],
        }),
      ];
      const astray = offItsBranch(worktree, mission.worktree.branch);
      // A merge is how a conflict is handed to the worker, and a commit concludes it.
      if (astray) {
        return { ...astray, ...(worktree.underWay === 'merge' && { remedy: commitOrDiscard }), files };
      }
      return (
        files.length > 0 && {
          detail: phrase('Uncommitted: {0}.', firstFew(files)),
          remedy: [...commitOrDiscard, step('What a check writes belongs in .gitignore.')],
          files,
        }
      );
    },
  },
  'stale-base': {
    meaning: 'The base has commits that the branch lacks, or was rewritten.',
    title: phrase('Behind the base'),
    passed: phrase('Up to date with the base'),
    guards: BEFORE_LEAVING,
    applies: isMergedHere,
    needsBranch: true,
    landing: 'fixes',
    judge: ({ mission, base, baseTip, branch }) =>
      branch &&
      branch.fork.commit !== baseTip && {
        detail: branch.fork.isInBase
          ? phrase('{0} has commits that the branch lacks.', base)
          : phrase('The branch starts from commits that {0} does not hold.', base),
        remedy: [
          step('Rebase it.', 'rebase', { missionId: mission.id }),
          ...(mission.status === 'completed' ? [landStep(mission.id)] : []),
        ],
      },
  },
  'nothing-to-merge': {
    meaning: 'A build has no commit of its own.',
    title: phrase('Nothing is committed'),
    passed: COMMITTED,
    guards: ['completion', ...BEFORE_LEAVING],
    applies: isBuild,
    needsBranch: true,
    judge: ({ mission, branch, manualWorker }, stage) =>
      // Work that was merged by hand can still be completed, which lets Tower record the merge.
      (stage === 'completion' ? !isOwnWork(mission, branch?.tip) : mission.status === 'completed') &&
      branch &&
      branch.tip === branch.fork.commit && {
        detail: phrase('The branch has no commit that the base lacks.'),
        remedy: [
          commitStep(mission, manualWorker),
          ...sendBack(mission),
          step('If it was merged by hand, record that.', 'merge', { missionId: mission.id }),
          step('If there is nothing to do, the mission can be abandoned.'),
        ],
      },
  },
  'out-of-scope': {
    meaning: 'A build changed files outside its scope.',
    title: phrase('Outside the scope'),
    passed: phrase('Within its scope'),
    guards: BEFORE_LEAVING,
    applies: isBuild,
    needsBranch: true,
    matters: 'always',
    workerIs: 'sent-back',
    judge: ({ mission, branch, config }) => branch && leftItsScope(mission, branch.changedFiles, config),
  },
  'undoes-base': {
    meaning: 'While resolving conflicts, the mission dropped changes of the base that were not in conflict.',
    title: phrase('The resolution undoes work of the base'),
    passed: phrase('Within its scope'),
    guards: ['completion', 'rebase', ...BEFORE_LEAVING],
    applies: isBuild,
    needsBranch: true,
    evidence: 'changes',
    matters: 'always',
    workerIs: 'sent-back',
    judge({ mission, base, branch }) {
      const objection = branch && undoesTheBase(base, branch.undone);
      return objection && withSendBack(mission, objection);
    },
  },
  'read-only-survey': {
    meaning: 'A survey changed files.',
    title: phrase('A survey changed files'),
    passed: phrase('Changed no files'),
    guards: BEFORE_LEAVING,
    applies: (mission) => !isBuild(mission),
    needsBranch: true,
    evidence: 'changes',
    matters: 'always',
    workerIs: 'sent-back',
    judge: ({ mission, branch }) => branch && surveyChanged(mission, branch.changedFiles),
  },
} satisfies Record<string, Gate>;

/** The mission has the whole text, which may be 256 KiB. */
function clipped(text: Text): Text {
  return typeof text === 'string' ? clip(text, MOST_QUOTED) : text;
}

function isOwnWork({ ownTip, worktree }: Mission, tip?: string): boolean {
  return tip === ownTip && tip !== worktree?.baseCommit;
}

function waysToUnblock({ id, blockers }: Mission): Step[] {
  const clear = step('Once it is resolved, clear the blockers.', 'mission', {
    missionId: id,
    clearBlockers: true,
  });
  return [
    ...(blockers.some(({ endsWithRebase }) => endsWithRebase) ? [resolveStep(id)] : []),
    ...(blockers.some(({ setBy }) => setBy === 'limit') ? [liftLimitStep(id)] : []),
    ...(blockers.some(({ setBy, endsWithRebase }) => setBy !== 'limit' && !endsWithRebase) ? [clear] : []),
  ];
}
