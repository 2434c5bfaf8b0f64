import type { JSX } from 'preact';
import type { MissionPage } from '../../src/views/pages/wire';
import { QuietButton } from '../shared/controls';
import { t } from '../shared/l10n';
import type { Pane } from './host';

export function likeliestPane({ agents, agent, needsYou }: MissionPage): Pane {
  const isAtWork = agents.some(({ name, state }) => name === agent && state === 'at-work');
  return isAtWork && !needsYou ? 'conversation' : 'details';
}

interface SwitchProps {
  pane: Pane;
  needsYou: boolean;
  onChoose: (pane: Pane) => void;
}

/** Shown only where the page is too narrow for both panes. */
export function PaneSwitch({ pane, needsYou, onChoose }: SwitchProps): JSX.Element {
  const choice = (name: Pane, icon: string, label: string): JSX.Element => (
    <QuietButton icon={icon} pressed={pane === name} onClick={() => onChoose(name)}>
      {label}
    </QuietButton>
  );
  return (
    <div class="pane-switch" role="group" aria-label={t('What the page shows')}>
      {choice('details', needsYou ? 'warning' : 'checklist', t('Details'))}
      {choice('conversation', 'comment-discussion', t('Conversation'))}
    </div>
  );
}
