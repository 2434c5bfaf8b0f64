import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { AttemptView } from '../../src/scout/wire';
import { Icon, isComposing, QuietButton } from '../shared/controls';
import { formatNumber, t } from '../shared/l10n';
import type { Holds } from './holds';
import { useMistakenClick } from './use-mistaken-click';
import type { Act, ScoutLink } from './use-scout';
import { delayOf, formatScore, formatZ, looksOf, meaningOf, nameOf, reasonOf } from './wording';

const MOST_TITLE_CHARS = 300;

interface HeadProps {
  card: AttemptView;
  link: ScoutLink;
  /** The probe's name, which the box for renaming replaces. */
  children: ComponentChildren;
}

export function ProbeHead({ card, link: { act, holds }, children }: HeadProps): JSX.Element {
  const { id } = card;
  const { icon, label } = looksOf(card);
  const [renaming, setRenaming] = useState(false);
  const actions = useRef<HTMLDivElement>(null);
  const endRenaming = (title: string | undefined, byKey: boolean): void => {
    setRenaming(false);
    if (byKey) actions.current?.querySelector<HTMLElement>('button:last-child')?.focus();
    if (title?.trim() && (byKey || title !== nameOf(card))) void act({ action: 'rename', id, title });
  };
  return (
    <div class="probe-head">
      <Icon name={icon} spin={icon === 'loading'} />
      {renaming ? <TitleBox title={nameOf(card)} onEnd={endRenaming} /> : children}
      <span class="status muted">{delayOf(card, holds.hostTime) ?? label}</span>
      <div class="probe-actions" ref={actions}>
        <KeepButton card={card} act={act} />
        <QuietButton icon="edit" iconOnly onClick={() => setRenaming(true)}>
          {t('Rename')}
        </QuietButton>
      </div>
    </div>
  );
}

function KeepButton({ card, act }: { card: AttemptView; act: Act }): JSX.Element {
  // Until the turn ends, the detector may take its Keep back, so the button still offers the person's own.
  const isKept = card.protected && !card.provisional;
  const isMistaken = useMistakenClick(!isKept);
  const toggle = ({ detail: clicks }: MouseEvent): void => {
    if (clicks < 2 && !isMistaken()) void act({ action: isKept ? 'unprotect' : 'protect', id: card.id });
  };
  return (
    <QuietButton icon={isKept ? 'pinned' : 'pin'} onClick={toggle}>
      {isKept ? t('Stop Keeping') : t('Keep')}
    </QuietButton>
  );
}

export function Retrying({ card: { retrying } }: { card: AttemptView }): JSX.Element | null {
  return retrying === null ? null : <p class="failure">{t('DSH is asking again: {0}', retrying)}</p>;
}

/** As in the Explorer: Enter or leaving the box renames, and Escape does not. */
function TitleBox(props: {
  title: string;
  onEnd: (title: string | undefined, byKey: boolean) => void;
}): JSX.Element {
  const input = useRef<HTMLInputElement>(null);
  const ended = useRef(false);
  useLayoutEffect(() => {
    if (!input.current) return;
    input.current.value = props.title;
    input.current.focus();
    input.current.select();
  }, []);
  const end = (title: string | undefined, byKey: boolean): void => {
    if (ended.current) return;
    ended.current = true;
    props.onEnd(title, byKey);
  };
  return (
    <input
      ref={input}
      class="title-box"
      maxLength={MOST_TITLE_CHARS}
      aria-label={t('Title')}
      onBlur={({ currentTarget }) => end(currentTarget.value, false)}
      onKeyDown={(event) => {
        if (isComposing(event) || (event.key !== 'Enter' && event.key !== 'Escape')) return;
        event.preventDefault();
        event.stopPropagation();
        end(event.key === 'Enter' ? event.currentTarget.value : undefined, true);
      }}
    />
  );
}

export function Evidence({ card }: { card: AttemptView }): JSX.Element {
  const { score, z, hits, retries, tokens } = card;
  return (
    <div class="evidence">
      {score !== null && (
        <span class="score">
          <span
            class="meter"
            role="meter"
            aria-label={t('Score')}
            aria-valuemin={0}
            aria-valuemax={1}
            aria-valuenow={score}
          >
            <span style={{ width: `${100 * score}%` }} />
          </span>
          {z === null ? (
            formatScore(score)
          ) : (
            <span title={t('Deviations from the baseline')}>{formatZ(z)}</span>
          )}
        </span>
      )}
      {card.reason && <span class="muted">{reasonOf(card)}</span>}
      {hits.map(({ phrase, side, count }) => (
        <span key={side + phrase} class={`phrase ${side}`} title={meaningOf(side, card)}>
          {z === null && (side === 'old' ? '− ' : '+ ')}
          {phrase}
          {count > 1 && ` ×${count}`}
        </span>
      ))}
      {retries > 0 && <span class="muted">{t('Try {0}', retries + 1)}</span>}
      {tokens > 0 && <span class="tokens muted">{t('{0} tokens', formatNumber(tokens))}</span>}
    </div>
  );
}

/** Runs to the deadline by itself. Only a new deadline starts it again, never a poll. */
export function FadeLine({ card, holds }: { card: AttemptView; holds: Holds }): JSX.Element | null {
  const { discardAt, graceLeft } = card;
  const line = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (discardAt === null) return undefined;
    const keyframes = [{ scale: `${graceLeft ?? 0} 1` }, { scale: '0 1' }];
    const duration = Math.max(0, discardAt - holds.hostTime);
    const animation = line.current?.animate(keyframes, { duration, fill: 'forwards' });
    return () => animation?.cancel();
  }, [discardAt]);
  return graceLeft === null ? null : <div class="fade-line" ref={line} style={{ scale: `${graceLeft} 1` }} />;
}
