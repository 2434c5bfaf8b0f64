import { l10n } from 'vscode';
import { tail } from '../../platform/text';
import type { Config } from '../../tower/config/schema';
import { type Blocker, type BlockerCode, some } from '../../tower/model/blockers';
import type { MissionSummary } from '../../tower/queries/overview';
import { isOpen } from '../../tower/rules/lifecycle';
import type { CommandName } from '../contributions/commands';
import { APPLIES } from '../missions/actions';
import { blockersThatMatter, isMissionId } from '../missions/groups';
import { remedyFor } from '../missions/remedies';
import { commandFor } from '../ui/commands';
import type { Gate, PageAction } from './wire';

/** What a gate asks, whether it is judged for this mission, and the blockers that fail it. */
type Condition = [title: string, isJudged: boolean, ...codes: BlockerCode[]];

function conditions({ mission, range }: MissionSummary, config: Config): Condition[] {
  const isBuild = mission.kind === 'build';
  const hasBranch = range !== undefined;
  const hasChecks = config['checks.commands'].length > 0;
  const reviewCodes = ['no-review', 'not-clean', 'review-not-approved', 'tip-moved'] as const;
  return [
    [l10n.t('Completed'), true, 'mission-not-completed'],
    [l10n.t('No open tasks'), true, 'tasks-open'],
    [l10n.t('No blockers'), true, 'blockers-present'],
    [l10n.t('Everything is committed'), hasBranch, 'worktree-missing', 'worktree-dirty', 'nothing-to-merge'],
    [l10n.t('Up to date with the base'), isBuild && hasBranch, 'stale-base'],
    [l10n.t('Within its scope'), isBuild && hasBranch, 'out-of-scope'],
    [l10n.t('Changed no files'), !isBuild && hasBranch, 'read-only-survey'],
    [l10n.t('Your checkout is ready'), isBuild, 'base-wrong-branch', 'base-dirty'],
    [l10n.t('Dependencies are closed'), mission.deps.length > 0, 'deps-unmerged'],
    [l10n.t('Reviewed and clean'), config['review.requireReview'] && hasBranch, ...reviewCodes],
    [l10n.t('Checks pass'), isBuild && hasChecks, 'checks-missing', 'checks-failed'],
    [l10n.t('Approved'), config['merge.requireApproval'], 'approval-required'],
    [l10n.t('No agent is at work'), true, 'worker-busy'],
  ];
}

const MOST_DETAIL_CHARS = 400;

/** Their titles leave out what a person needs to know. */
const NEEDS_DETAIL: readonly BlockerCode[] = [
  'worktree-missing',
  'branch-missing',
  'worktree-dirty',
  'base-wrong-branch',
  'base-dirty',
  'checks-failed',
  'operation-failed',
];

/** Every gate of a started mission: first those that fail, then those that wait, then the rest. */
export function checklist(summary: MissionSummary, config: Config): Gate[] {
  const { mission, blockers } = summary;
  if (!isOpen(mission)) return [];
  const pressing = blockersThatMatter(summary);
  const failed = pressing.map((blocker) => unmet(blocker, summary, 'failed'));
  // After an error no gate was judged, and none may look as if it had passed.
  if (!mission.worktree || blockers.some(({ code }) => code === 'operation-failed')) return failed;
  const waiting = blockers.filter((blocker) => !pressing.includes(blocker));
  const passed = conditions(summary, config).filter(
    ([, isJudged, ...codes]) => isJudged && !blockers.some(({ code }) => codes.includes(code)),
  );
  return [
    ...failed,
    ...waiting.map((blocker) => unmet(blocker, summary, 'waiting')),
    ...passed.map(([title]): Gate => ({ state: 'passed', title, details: [], actions: [] })),
  ];
}

function unmet({ code, detail, files }: Blocker, summary: MissionSummary, state: Gate['state']): Gate {
  const { title, commands } = remedyFor(code, summary);
  const { blockers, deps } = summary.mission;
  const own: Partial<Record<BlockerCode, string[]>> = {
    'blockers-present': blockers,
    'deps-unmerged': [some(deps, 10)],
  };
  const general = files
    ? [some(files, 10)]
    : NEEDS_DETAIL.includes(code)
      ? [tail(detail, MOST_DETAIL_CHARS)]
      : [];
  return { state, title, details: own[code] ?? general, actions: commands.map(asAction) };
}

/** What wants an answer without being a gate. */
export function requestsOf(summary: MissionSummary): Gate[] {
  const { mission, conflicts } = summary;
  if (!isOpen(mission)) return [];
  const requests: Gate[] = [];
  const ask = (title: string, details: string[], commands: CommandName[]): void =>
    void requests.push({ state: 'failed', title, details, actions: commands.map(asAction) });
  if (mission.scopeRequest) {
    ask(l10n.t('Asks for a wider scope'), [some(mission.scopeRequest, 200)], ['grantScope', 'declineScope']);
  }
  if (mission.worktree?.setup === 'failed') {
    const { title, commands } = remedyFor('setup-failed', summary);
    ask(title, [], commands);
  }
  for (const { with: other, files } of conflicts.filter((conflict) => !isMissionId(conflict.with))) {
    const commands: CommandName[] = APPLIES.resolveConflicts(summary) ? ['resolveConflicts'] : [];
    ask(l10n.t('Conflicts with {0}', other), [some(files, 10)], commands);
  }
  return requests;
}

function asAction(name: CommandName): PageAction {
  return { name, title: commandFor(name, {}).title };
}
