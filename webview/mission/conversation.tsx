import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Output, PageAgent } from '../../src/views/pages/wire';
import { Banner, Button, Icon, Select, TextField } from '../shared/controls';
import { formatNumber, t } from '../shared/l10n';
import { host, remember } from './host';
import type { PartProps } from './parts';
import { Transcript } from './transcript';
import { reasonOf } from '../shared/use-live';
import './conversation.css';

export function Conversation(
  props: PartProps & { output?: Output; onEarlier: () => void },
): JSX.Element | null {
  const { page, run, output, onEarlier } = props;
  const agent = page.agents.find(({ name }) => name === page.agent);
  if (!agent) return null;
  const { name, state, description, tokensUsed, attention } = agent;
  const tokens = tokensUsed > 0 ? ` · ${t('{0} tokens', formatNumber(tokensUsed))}` : '';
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
        <span class="muted preview">{description + tokens}</span>
      </div>
      <Transcript key={name} output={output} empty={empty} onEarlier={onEarlier} />
      {attention && <Banner kind="warning">{attention}</Banner>}
      {state !== 'retired' && <Composer key={`to ${name}`} page={page} run={run} agent={agent} />}
    </section>
  );
}

function Composer({ page, run, agent: { name, state } }: PartProps & { agent: PageAgent }): JSX.Element {
  const target = { ...page.target, agent: name };
  const key = JSON.stringify(target);
  const [text, setText] = useState(host.saved?.drafts?.[key] ?? '');
  const [isSending, setSending] = useState(false);
  const [outcome, setOutcome] = useState<{ error?: string }>();
  const isBlank = text.trim() === '';

  const write = (next: string): void => {
    setText(next);
    setOutcome(undefined);
    const { [key]: _, ...others } = host.saved?.drafts ?? {};
    remember({ drafts: next ? { ...others, [key]: next } : others });
  };
  const send = async (interrupt: boolean): Promise<void> => {
    if (isBlank || isSending) return;
    setSending(true);
    try {
      await host.request('send', { target, text, interrupt });
      // Whatever was typed while it went stays in the box.
      const now = host.saved?.drafts?.[key] ?? '';
      write(now.startsWith(text) ? now.slice(text.length) : now);
      setOutcome({});
    } catch (error) {
      setOutcome({ error: reasonOf(error) });
    }
    setSending(false);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    // In an input method, Enter chooses a word.
    if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    void send(false);
  };

  return (
    <div class="composer">
      {outcome?.error && <Banner kind="error">{outcome.error}</Banner>}
      <TextField
        label={t('Message to {0}', name)}
        placeholder={t('Enter sends, Shift+Enter starts a new line')}
        rows={2}
        value={text}
        onChange={write}
        onKeyDown={onKeyDown}
      />
      <div class="actions">
        <Button icon="send" disabled={isBlank || isSending} onClick={() => void send(false)}>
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
        <span class="muted" role="status">
          {outcome && !outcome.error && t('Sent.')}
        </span>
      </div>
    </div>
  );
}
