import { phrase } from '../../platform/phrase';
import type { BlockerTraits } from '../../tower/gates/gate';
import { type BlockerCode, BLOCKERS } from '../../tower/gates/table/index';
import type { MissionSummary } from '../../tower/queries/overview';
import type { BlockerView } from '../../tower/queries/results';
import type { CommandName } from '../contributions/commands';
import { commandsForActions, translated } from '../ui/remedies';
import { actionsFor, APPLIES } from './actions';

const OPENS_EVIDENCE: Record<NonNullable<BlockerTraits['evidence']>, CommandName> = {
  changes: 'showChanges',
  'check-log': 'showCheckLog',
  'setup-log': 'showSetupLog',
  log: 'showLog',
  checkout: 'showCheckout',
  worktree: 'openTerminal',
  diagnosis: 'doctor',
};

/** The next step for these is taken in git or on the forge, so no button can stand for it. */
const REMEDIED_ELSEWHERE: BlockerCode[] = [
  'remote-branch-moved',
  'unpushed-work',
  'push-rejected',
  'pull-request-stalled',
  'pull-request-not-ready',
];

export function remedyInWords({ code, remedy }: BlockerView): string | undefined {
  return REMEDIED_ELSEWHERE.includes(code) ? remedy : undefined;
}

export function blockerTitle(code: BlockerCode): string {
  return translated(BLOCKERS[code].title);
}

/** `tip-moved` also refuses a click on a tip that is out of date, and then no review is at fault. */
export function refusalTitle({ code, actions }: Pick<BlockerView, 'code' | 'actions'>): string {
  const isUnseen = code === 'tip-moved' && actions.some(({ operation }) => operation === 'diff');
  return isUnseen ? translated(phrase('Changed since it was shown')) : blockerTitle(code);
}

/** The buttons for a blocker. Of those that act on a mission, only the ones that this mission allows just now. */
export function commandsForBlocker(
  { code, actions }: Pick<BlockerView, 'code' | 'actions'>,
  summary?: MissionSummary,
): CommandName[] {
  const { evidence } = BLOCKERS[code];
  const look = evidence ? [OPENS_EVIDENCE[evidence]] : [];
  const act = commandsForActions(actions, summary?.mission.id);
  // A person reads a log or a diff before acting, and turns to a terminal or the checkout only if no button helps.
  const commands = evidence === 'worktree' || evidence === 'checkout' ? [...act, ...look] : [...look, ...act];
  const allowed: string[] = summary ? actionsFor(summary) : [];
  // The set-up runs again whenever a worker is spawned or the checks run, so no single action stands for it.
  if (code === 'setup-failed') commands.push('retrySetup');
  return [...new Set(commands)].filter((name) => !(name in APPLIES) || allowed.includes(name));
}

/** For the log. */
export function describeBlockers(
  blockers: readonly Pick<BlockerView, 'code' | 'detail' | 'remedy'>[],
): string {
  return blockers.map(({ code, detail, remedy }) => `${code}: ${detail}\n${remedy}`).join('\n\n');
}
