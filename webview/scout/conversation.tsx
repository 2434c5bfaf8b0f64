import type { JSX } from 'preact';
import { useEffect, useLayoutEffect, useState } from 'preact/hooks';
import type { AttemptView, ConversationView, Label } from '../../src/scout/wire';
import { Button, isComposing, QuietButton, TextField } from '../shared/controls';
import { t } from '../shared/l10n';
import { host, remember } from './host';
import { ErrorBanner } from './notices';
import { Evidence, FadeLine, ProbeHead, Retrying } from './probe-parts';
import type { Act, ScoutLink } from './use-scout';
import { useScrolling } from './use-scrolling';
import { canBeHeld, looksOf, meaningOf, nameOf } from './wording';

const SPEAKERS = { prompt: t('You'), reasoning: t('Reasoning'), text: t('Answer') };

interface ConversationProps {
  card: AttemptView;
  link: ScoutLink;
  onBack: () => void;
}

export function Conversation({ card, link, onBack }: ConversationProps): JSX.Element {
  const { act, conversation, holds, refusal } = link;
  // A probe stays at the top, where its evidence is. A talk that goes on follows its latest message.
  const prompts = conversation?.entries.filter(({ kind }) => kind === 'prompt').length ?? 0;
  const scroller = useScrolling({ follow: prompts > 1 });
  useLayoutEffect(() => scroller.current?.focus(), []);
  // The probe stays while it is open. A lease that was lost is replaced at the next poll.
  useEffect(() => {
    if (canBeHeld(card)) holds.enter('open', card.id, null);
  }, [card]);
  useLayoutEffect(() => () => holds.leave('open', card.id), []);

  return (
    <section
      class={`conversation tone-${looksOf(card).tone}`}
      aria-label={t('Conversation')}
      onKeyDown={(event) => event.key === 'Escape' && !isComposing(event) && onBack()}
    >
      <div class="conversation-head">
        <QuietButton icon="arrow-left" iconOnly onClick={onBack}>
          {t('Back')}
        </QuietButton>
        <ProbeHead card={card} link={link}>
          <h1 class="probe-name">{nameOf(card)}</h1>
        </ProbeHead>
        <Evidence card={card} />
        {card.preview && <Labelling card={card} act={act} />}
        <FadeLine card={card} holds={holds} />
      </div>
      <div class="scroller" ref={scroller} tabIndex={0} role="group" aria-label={t('Messages')}>
        <div class="entries">
          {conversation?.entries.map((entry, index) => (
            <Entry key={index} entry={entry} card={card} />
          ))}
          {conversation?.entries.length === 0 && <p class="muted">{t('The earlier messages are in DSH.')}</p>}
          <Retrying card={card} />
          {card.error && <ErrorBanner error={card.error} needsSetUp={card.needsSetUp} />}
        </div>
      </div>
      <div class="composer">
        {refusal && <ErrorBanner {...refusal} onDismiss={link.dismissRefusal} />}
        {card.failedFollowUp && !refusal && <ErrorBanner {...card.failedFollowUp} />}
        {card.protected ? (
          <Composer card={card} act={act} />
        ) : (
          <p class="muted">{t('Keep the probe before you talk to it.')}</p>
        )}
      </div>
    </section>
  );
}

function Entry({
  entry,
  card,
}: {
  entry: ConversationView['entries'][number];
  card: AttemptView;
}): JSX.Element {
  return (
    <article class={`entry ${entry.kind}${entry.dropped === undefined ? '' : ' dropped'}`}>
      <h2 class="section-title muted">{SPEAKERS[entry.kind]}</h2>
      <p>
        {entry.passages.map(({ text, side }) =>
          side ? (
            <mark class={`phrase ${side}`} title={meaningOf(side, card)}>
              {text}
            </mark>
          ) : (
            text
          ),
        )}
      </p>
      {entry.dropped !== undefined && (
        <p class="note muted">
          {t('DSH dropped this try and asked again, so it is not judged: {0}', entry.dropped)}
        </p>
      )}
      {entry.cutOff && <p class="note muted">{t('Cut off here.')}</p>}
      {entry.shortened && <p class="muted">{t('The rest is in DSH.')}</p>}
    </article>
  );
}

function Labelling({ card, act }: { card: AttemptView; act: Act }): JSX.Element {
  const choice = (label: Label, text: string): JSX.Element => (
    <QuietButton
      icon="tag"
      pressed={card.label === label}
      onClick={() => void act({ action: 'label', id: card.id, label: card.label === label ? null : label })}
    >
      {text}
    </QuietButton>
  );
  return (
    <div class="labelling" role="group" aria-labelledby="labelling">
      <span id="labelling" class="muted">
        {card.baseline ? t('If you are sure, label it to sharpen the next run:') : t('Label for self-check:')}
      </span>
      {choice('old', t('Old style'))}
      {choice('rollout', t('New style'))}
    </div>
  );
}

function Composer({ card, act }: { card: AttemptView; act: Act }): JSX.Element {
  const [text, setText] = useState(host.saved?.unsent?.[card.id] ?? '');
  const write = (next: string): void => {
    const { [card.id]: _, ...others } = host.saved?.unsent ?? {};
    remember({ unsent: next ? { ...others, [card.id]: next } : others });
    setText(next);
  };
  const [sending, setSending] = useState(false);
  const { failedFollowUp } = card;
  useEffect(() => {
    if (failedFollowUp && text === '') write(failedFollowUp.text);
  }, [failedFollowUp?.text, sending]);
  const canSend = text.trim() !== '' && !card.live && !sending;
  const send = async (): Promise<void> => {
    if (!canSend) return;
    setSending(true);
    const { ok } = await act({ action: 'follow-up', id: card.id, text });
    if (ok && host.saved?.unsent?.[card.id] === text) write('');
    setSending(false);
  };
  return (
    <div class="message-box">
      <TextField
        label={t('Go on talking')}
        rows={2}
        value={text}
        onChange={write}
        onSubmit={() => void send()}
      />
      <Button icon="send" disabled={!canSend} onClick={() => void send()}>
        {t('Send')}
      </Button>
    </div>
  );
}
