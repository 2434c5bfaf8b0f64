import { l10n } from 'vscode';
import { listFirstFew } from '../../platform/phrase';
import type { MissionSummary } from '../../tower/queries/overview';
import type { CommandName } from '../contributions/commands';
import { blockersThatMatter, isByHand, sentBackFor, stoppedWithHost } from './groups';

/** Something that holds a mission up without being a gate. The tree and the page show it alike. */
export interface Setback {
  key: string;
  title: string;
  detail: string;
  commands: CommandName[];
}

export function whyTheHostStopped(): string {
  return l10n.t(
    'The window or server that ran it was reloaded, closed or crashed. Its work and its conversation are kept.',
  );
}

export function setbackOf(summary: MissionSummary): Setback | undefined {
  if (stoppedWithHost(summary).length > 0) {
    const title = l10n.t('Stopped by a reload or exit');
    return { key: 'host', title, detail: whyTheHostStopped(), commands: ['resume'] };
  }
  const cause = isByHand(summary) ? sentBackFor(summary) : undefined;
  if (cause === 'conflicts') {
    const detail = listFirstFew(summary.merge?.conflicts ?? [], 10);
    return {
      key: cause,
      title: l10n.t('Has conflicts to resolve'),
      detail,
      commands: ['resolveConflicts', 'commit'],
    };
  }
  // A gate that fails says it better.
  if (!cause || blockersThatMatter(summary).length > 0) return undefined;
  const findings = summary.reviews.at(-1)?.findings.map(({ text }) => text) ?? [];
  return {
    key: cause,
    title: cause === 'review' ? l10n.t('Changes were requested') : l10n.t('Sent back'),
    detail: cause === 'review' ? findings.join('\n') : (summary.mission.sentBack?.reason ?? ''),
    commands: ['showChanges', 'openWorktree'],
  };
}
