import type { JSX } from 'preact';
import { useEffect } from 'preact/hooks';
import type { AttemptView } from '../../src/scout/wire';
import { translateMessage } from '../shared/l10n';
import { Evidence, FadeLine, ProbeHead, Retrying } from './probe-parts';
import type { ScoutLink } from './use-scout';
import { canBeHeld, looksOf, nameOf } from './wording';

interface CardProps {
  card: AttemptView;
  link: ScoutLink;
  onOpen: (id: string) => void;
}

export function Card({ card, link, onOpen }: CardProps): JSX.Element {
  const { holds } = link;
  const { id, status } = card;
  const hold = (source: 'pointer' | 'focus'): void => {
    if (canBeHeld(card)) holds.enter(source, id, card.discardAt);
  };
  // A card that is taken off the page gets no word that the pointer has left.
  useEffect(() => () => (['pointer', 'focus'] as const).forEach((source) => holds.leave(source, id)), []);
  return (
    <li
      data-id={id}
      data-status={status}
      data-held={card.held}
      class={`card tone-${looksOf(card).tone}`}
      onPointerEnter={() => hold('pointer')}
      // A lease that was lost while the pointer stayed is replaced at its next move.
      onPointerMove={() => hold('pointer')}
      onPointerLeave={() => holds.leave('pointer', id)}
      onFocusIn={({ target }) => {
        // A click leaves the focus behind, and that must not hold the card after the pointer has gone.
        if (target instanceof Element && target.matches(':focus-visible')) hold('focus');
      }}
      onFocusOut={({ currentTarget, relatedTarget }) => {
        if (!(relatedTarget instanceof Node && currentTarget.contains(relatedTarget))) {
          holds.leave('focus', id);
        }
      }}
      onClick={({ target }) => {
        if (target instanceof Element && !target.closest('.probe-actions, input')) onOpen(id);
      }}
    >
      <ProbeHead card={card} link={link}>
        <button type="button" class="probe-name" onKeyDown={stepBetweenCards}>
          {nameOf(card)}
        </button>
      </ProbeHead>
      {card.error && <p class="failure">{translateMessage(card.error)}</p>}
      <Retrying card={card} />
      {(card.preview || card.live) && <p class="preview">{card.preview}</p>}
      <Evidence card={card} />
      <FadeLine card={card} holds={holds} />
    </li>
  );
}

function stepBetweenCards(event: KeyboardEvent): void {
  const card = event.target instanceof Element ? event.target.closest('li') : null;
  const neighbours: Record<string, Element | null | undefined> = {
    ArrowUp: card?.previousElementSibling,
    ArrowDown: card?.nextElementSibling,
    Home: card?.parentElement?.firstElementChild,
    End: card?.parentElement?.lastElementChild,
  };
  const name = neighbours[event.key]?.querySelector<HTMLElement>('.probe-name');
  if (!name) return;
  event.preventDefault();
  name.focus();
}
