import { l10n } from 'vscode';
import { firstFew, listFirstFew } from '../../platform/phrase';
import { headAndTail, printable } from '../../platform/text';
import type { Config } from '../../tower/config/schema';
import { BLOCKERS, GATES } from '../../tower/gates/table/index';
import type { MissionSummary } from '../../tower/queries/overview';
import type { BlockerView } from '../../tower/queries/results';
import { isOpen } from '../../tower/rules/lifecycle';
import type { CommandName } from '../contributions/commands';
import { APPLIES } from '../missions/actions';
import { blockersThatMatter, isMissionId, isOnItsWay } from '../missions/groups';
import { blockerTitle, commandsForBlocker, remedyInWords } from '../missions/remedies';
import { setbackOf } from '../missions/setbacks';
import { commandFor } from '../ui/commands';
import { translated } from '../ui/remedies';
import type { Gate, PageAction } from './wire';

/** The lines of the gates that apply to this mission and do not fail. */
function passedLines({ mission, range, blockers }: MissionSummary, config: Config): string[] {
  const judged = GATES.filter(
    ([, gate]) => (gate.applies?.(mission, config) ?? true) && !(gate.needsBranch && !range),
  );
  const failing = judged.filter(([code]) => blockers.some((blocker) => blocker.code === code));
  const linesOf = (gates: typeof GATES): string[] => gates.map(([, { passed }]) => translated(passed));
  return [...new Set(linesOf(judged))].filter((line) => !linesOf(failing).includes(line));
}

const MOST_DETAIL_CHARS = 400;

/** Every gate of a started mission: first those that fail, then those that wait, then the rest. */
export function checklist(summary: MissionSummary, config: Config): Gate[] {
  const { mission, blockers } = summary;
  if (!isOpen(mission)) return [];
  const pressing = blockersThatMatter(summary).filter((blocker) => !isOnItsWay(blocker));
  const failed = pressing.map((blocker) => unmet(blocker, summary, 'failed'));
  // After an error no gate was judged, and none may look as if it had passed.
  if (!mission.worktree || blockers.some(({ code }) => code === 'operation-failed')) return failed;
  const waiting = blockers.filter((blocker) => !pressing.includes(blocker));
  return [
    ...failed,
    ...waiting.map((blocker) => unmet(blocker, summary, 'waiting')),
    ...passedLines(summary, config).map((title): Gate => ({
      state: 'passed',
      title,
      details: [],
      actions: [],
    })),
  ];
}

function unmet(blocker: BlockerView, summary: MissionSummary, state: Gate['state']): Gate {
  const actions = commandsForBlocker(blocker, summary).map(asAction);
  const details = [...detailsOf(blocker, summary), remedyInWords(blocker) ?? []].flat();
  return { state, title: blockerTitle(blocker.code), details, actions };
}

function detailsOf({ code, detail, files }: BlockerView, { mission }: MissionSummary): string[] {
  if (code === 'blockers-present') return mission.blockers;
  if (files?.length) return [translated(firstFew(files, 10))];
  return BLOCKERS[code].showsDetail ? [headAndTail(detail, MOST_DETAIL_CHARS)] : [];
}

/** What wants an answer without being a gate. */
export function requestsOf(summary: MissionSummary): Gate[] {
  const { mission, conflicts } = summary;
  if (!isOpen(mission)) return [];
  const requests: Gate[] = [];
  const ask = (title: string, details: string[], commands: CommandName[]): void =>
    void requests.push({ state: 'failed', title, details, actions: commands.map(asAction) });
  for (const { name, requests: asked } of summary.agents) {
    const details = asked?.map((request) => request.summary);
    if (details) ask(l10n.t('{0} waits for permission', name), details, ['answerRequest']);
  }
  if (mission.scopeRequest) {
    ask(
      l10n.t('Asks for a wider scope'),
      [listFirstFew(mission.scopeRequest, 200)],
      ['grantScope', 'declineScope'],
    );
  }
  if (mission.worktree?.setup === 'failed') {
    ask(blockerTitle('setup-failed'), [], commandsForBlocker({ code: 'setup-failed', actions: [] }, summary));
  }
  const setback = setbackOf(summary);
  if (setback) ask(setback.title, [printable(setback.detail)].filter(Boolean), setback.commands);
  for (const { with: other, files } of conflicts.filter((conflict) => !isMissionId(conflict.with))) {
    const commands: CommandName[] = APPLIES.resolveConflicts(summary) ? ['resolveConflicts'] : [];
    ask(l10n.t('Conflicts with {0}', other), [listFirstFew(files, 10)], commands);
  }
  return requests;
}

function asAction(name: CommandName): PageAction {
  return { name, title: commandFor(name, {}).title };
}
