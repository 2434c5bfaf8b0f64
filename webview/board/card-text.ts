import type { MissionCard } from '../../src/views/pages/wire';
import { t } from '../shared/l10n';

export function conflictsInWords({ conflicts }: MissionCard): string {
  return conflicts.length > 0 ? t('Conflicts with {0}', conflicts.map((each) => each.with).join(', ')) : '';
}

export function awaitedInWords({ awaited }: MissionCard): string {
  return awaited.length > 0 ? `${t('Depends on')} ${awaited.join(', ')}` : '';
}

/** Without case, accents and full-width forms, and with the minus sign as a keyboard has it. */
function folded(text: string): string {
  return text
    .normalize('NFKD')
    .replace(/\p{Mn}/gu, '')
    .replaceAll('−', '-')
    .toLowerCase();
}

/** Whether each word of the filter is somewhere on the card or in its tooltip. */
export function matches(card: MissionCard, filter: string): boolean {
  const { id, title, status, statusName, headline, remote, figures, spent, spentInBrief, crew } = card;
  const said = [id, title, status, statusName, headline, remote, figures, spent, spentInBrief, crew];
  const text = folded(
    [...said, conflictsInWords(card), awaitedInWords(card), card.needsYou ? t('Needs You') : ''].join(' '),
  );
  return folded(filter)
    .split(/\s+/)
    .every((word) => text.includes(word));
}
