import type { JSX } from 'preact';
import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Output, PageItem, Target } from '../../src/views/pages/wire';
import { Icon, QuietButton } from '../shared/controls';
import { t } from '../shared/l10n';
import { Markdown } from '../shared/markdown';
import { CallEntry } from './call';
import { keep, readingOf } from './host';
import { Link, Time } from './parts';
import { type Folding, Toggle } from './toggle';
import { useFollowing } from './use-following';
import './transcript.css';

/** A longer prompt or message, as every briefing is, starts folded. */
const LONG_CHARS = 600;
const LONG_LINES = 12;
const PREVIEW_CHARS = 200;

const NOTICE_ICONS = { info: 'info', retry: 'refresh', error: 'error' };

interface TranscriptProps {
  target: Target;
  agent: string;
  output: Output;
  /** What to say in place of an empty transcript. */
  empty: string;
  /** It grows with each message that the person sends, and the transcript then turns to its end. */
  sent: number;
  onEarlier: () => void;
}

export function Transcript({ target, agent, output, empty, sent, onEarlier }: TranscriptProps): JSX.Element {
  const kept = readingOf(target, agent);
  const [open, setOpen] = useState(kept?.open ?? []);
  const { scroller, isFollowing, setFollowing } = useFollowing<HTMLDivElement>({
    start: kept?.place,
    onMove: (place) => keep(target, { reading: { agent, open, place } }),
  });
  const seen = useRef(sent);
  useEffect(() => {
    if (sent !== seen.current) setFollowing(true);
  }, [sent]);
  const toggle = (id: string): void => {
    setFollowing(false);
    setOpen((ids) => (ids.includes(id) ? ids.filter((each) => each !== id) : [...ids, id]));
  };
  // These two buttons go once they are used, and the keyboard must not lose its place with them.
  const withFocus = (act: () => void) => (): void => {
    scroller.current?.focus();
    act();
  };
  return (
    <div class="transcript">
      <div ref={scroller} class="entries" role="group" aria-label={t('Transcript')} tabIndex={0}>
        {output.hasEarlier && <Link onClick={withFocus(onEarlier)}>{t('Show Earlier')}</Link>}
        {output.items.length === 0 && <p class="muted">{empty}</p>}
        {output.items.map((item) => (
          <Entry key={item.id} item={item} isOpen={open.includes(item.id)} onToggle={() => toggle(item.id)} />
        ))}
      </div>
      {!isFollowing && (
        <QuietButton icon="arrow-down" iconOnly onClick={withFocus(() => setFollowing(true))}>
          {t('Scroll to the End')}
        </QuietButton>
      )}
    </div>
  );
}

function Entry({ item, ...folding }: Folding & { item: PageItem }): JSX.Element {
  return useMemo(
    () => (
      <div class={`entry ${item.kind}`} data-id={item.id}>
        <Content item={item} {...folding} />
      </div>
    ),
    [item, folding.isOpen],
  );
}

function Content({ item, ...folding }: Folding & { item: PageItem }): JSX.Element {
  switch (item.kind) {
    case 'call':
      return <CallEntry call={item} {...folding} />;
    case 'notice':
      return (
        <p class="item">
          <Icon name={NOTICE_ICONS[item.tone]} />
          <span class="prose">{item.text}</span>
        </p>
      );
    case 'message':
      return (
        <div class={`bubble${item.isFromPerson ? ' own' : ''}${item.waiting ? ' waiting' : ''}`}>
          <p class="byline">
            <strong>{item.from}</strong> <Time at={item.at} />
          </p>
          {isLong(item.text) ? (
            <Folded icon="mail" name={t('Message')} text={item.text} {...folding} />
          ) : (
            <Markdown text={item.text} />
          )}
          <p class="byline" role="status">
            <Icon name={item.waiting ? 'clock' : 'check'} /> {item.waiting ?? t('It has been read.')}
          </p>
        </div>
      );
    case 'prompt':
      return <Folded icon="mail" name={t('Prompt')} text={item.text} {...folding} />;
    default: {
      const isAnswer = item.kind === 'answer';
      if (item.isDropped) {
        const name = isAnswer ? t('Dropped answer') : t('Dropped thinking');
        return <Folded icon="circle-slash" name={name} text={item.text} {...folding} />;
      }
      if (isAnswer) return <Markdown text={item.text} />;
      return <Folded icon="lightbulb" name={t('Thinking')} text={item.text} {...folding} />;
    }
  }
}

function isLong(text: string): boolean {
  return text.length > LONG_CHARS || text.split('\n').length > LONG_LINES;
}

function Folded(props: Folding & Record<'icon' | 'name' | 'text', string>): JSX.Element {
  const { icon, name, text, isOpen, onToggle } = props;
  const preview = text
    .slice(0, PREVIEW_CHARS)
    .replace(/^#+ |\*\*|`/gm, '')
    .replace(/\n+/g, ' · ');
  return (
    <>
      <div class="entry-head">
        <Toggle isOpen={isOpen} onToggle={onToggle}>
          <Icon name={icon} />
          <span class="verb">{name}</span>
          {!isOpen && <span class="muted preview">{preview}</span>}
        </Toggle>
      </div>
      {isOpen && (
        <div class="entry-body quoted">
          <Markdown text={text} />
        </div>
      )}
    </>
  );
}
