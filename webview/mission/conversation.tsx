import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import type { Output, PageAgent } from '../../src/views/pages/wire';
import { Banner, Button, Icon, Select, TextField } from '../shared/controls';
import { messageOf } from '../shared/errors';
import { t } from '../shared/l10n';
import { host } from './host';
import type { PartProps } from './parts';
import { Transcript } from './transcript';
import './conversation.css';

export function Conversation(
  props: PartProps & { output?: Output; onEarlier: () => void },
): JSX.Element | null {
  const { page, run, output, onEarlier } = props;
  const [sent, setSent] = useState(0);
  const agent = page.agents.find(({ name }) => name === page.agent);
  if (!agent) return null;
  const { name, state, description, attention } = agent;
  const empty =
    state === 'manual' ? t('Work that is done by hand has no transcript.') : t('Nothing has been said.');
  return (
    <section class="conversation" aria-label={t('Agent')}>
      <div class="speaker">
        <Icon
          name={state === 'at-work' ? 'loading' : state === 'manual' ? 'person' : 'hubot'}
          spin={state === 'at-work'}
        />
        {page.agents.length > 1 ? (
          <Select
            label={t('Agent')}
            value={name}
            options={page.agents.map((each) => ({ value: each.name, label: each.name }))}
            onChange={(chosen) => run('openMission', { agent: chosen })}
          />
        ) : (
          <h2>{name}</h2>
        )}
        <span class="muted preview" title={description}>
          {description}
        </span>
      </div>
      {output && (
        <Transcript key={name} target={page.target} agent={name} {...{ output, empty, sent, onEarlier }} />
      )}
      {attention && <Banner kind="warning">{attention}</Banner>}
      <Composer
        key={`to ${name}`}
        page={page}
        run={run}
        agent={agent}
        onSent={() => setSent((count) => count + 1)}
      />
    </section>
  );
}

function Composer({
  page,
  run,
  agent: { name, state },
  onSent,
}: PartProps & { agent: PageAgent; onSent: () => void }): JSX.Element | null {
  const target = { ...page.target, agent: name };
  const [text, setText] = useState(page.unsent);
  const latest = useRef(text);
  const [isSending, setSending] = useState(false);
  const [outcome, setOutcome] = useState<{ error?: string }>();
  const isBlank = text.trim() === '';
  const canSend = !isBlank && !isSending && state !== 'retired';

  const write = (next: string): void => {
    setText(next);
    setOutcome(undefined);
    latest.current = next;
    void host.request('keepUnsent', { target, text: next });
  };
  const send = async (interrupt: boolean): Promise<void> => {
    if (!canSend) return;
    setSending(true);
    try {
      await host.request('send', { target, text, interrupt });
      // Whatever was typed while it went stays in the box.
      const now = latest.current;
      write(now.startsWith(text) ? now.slice(text.length) : now);
      setOutcome({});
      onSent();
    } catch (error) {
      setOutcome({ error: messageOf(error) });
    }
    setSending(false);
  };

  // What was typed to an agent that has retired since stays, to be copied.
  if (state === 'retired' && text === '') return null;
  return (
    <div class="composer">
      {outcome?.error && <Banner kind="error">{outcome.error}</Banner>}
      <TextField
        label={t('Message to {0}', name)}
        placeholder={t('Enter sends, Shift+Enter starts a new line')}
        rows={2}
        value={text}
        onChange={write}
        onSubmit={() => void send(false)}
      />
      <div class="actions">
        <Button icon="send" disabled={!canSend} onClick={() => void send(false)}>
          {t('Send')}
        </Button>
        {state === 'at-work' && (
          <Button
            icon="debug-stop"
            secondary
            onClick={() => (isBlank ? run('interrupt', { agent: name }) : void send(true))}
          >
            {isBlank ? t('Interrupt') : t('Interrupt and Send')}
          </Button>
        )}
        <span class="screen-reader-only" role="status">
          {outcome && !outcome.error && t('Sent.')}
        </span>
      </div>
    </div>
  );
}
