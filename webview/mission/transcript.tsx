import type { JSX } from 'preact';
import type { Output, TranscriptEntry } from '../../src/views/pages/wire';
import { Icon, QuietButton } from '../shared/controls';
import { t, translateMessage } from '../shared/l10n';
import { Link } from './parts';
import { useFollowing } from './use-following';

/** A longer prompt, as every briefing is, starts folded. */
const LONG_PROMPT_CHARS = 400;
const LONG_PROMPT_LINES = 6;
const PREVIEW_CHARS = 200;

interface TranscriptProps {
  output?: Output;
  /** What to say in place of an empty transcript. */
  empty: string;
  onEarlier: () => void;
}

export function Transcript({ output, empty, onEarlier }: TranscriptProps): JSX.Element {
  const { scroller, isFollowing, follow } = useFollowing<HTMLDivElement>();
  const { entries = [], skipped = 0 } = output ?? {};
  return (
    <div class="transcript">
      <div ref={scroller} class="entries" role="group" aria-label={t('Transcript')} tabIndex={0}>
        {skipped > 0 && <Link onClick={onEarlier}>{t('Show Earlier')}</Link>}
        {output && entries.length === 0 && <p class="muted">{empty}</p>}
        {entries.map((entry, index) => (
          <Entry key={skipped + index} {...entry} />
        ))}
      </div>
      {!isFollowing && (
        <QuietButton icon="arrow-down" iconOnly onClick={follow}>
          {t('Scroll to the End')}
        </QuietButton>
      )}
    </div>
  );
}

function Entry({ kind, text, tool = '', isError, isDropped, retry }: TranscriptEntry): JSX.Element {
  if (isDropped) {
    const name = kind === 'reasoning' ? t('Dropped thinking') : t('Dropped answer');
    return <Folded kind="dropped" icon="circle-slash" name={name} text={text} />;
  }
  if (retry) {
    return (
      <p class="entry item">
        <Icon name="refresh" />
        <span class="prose">{t('The request failed, and is tried again: {0}', retry.reason)}</span>
      </p>
    );
  }
  switch (kind) {
    case 'text':
      return <p class="entry prose">{text.trim()}</p>;
    case 'notice':
      return (
        <p class="entry item">
          <Icon name={isError ? 'error' : 'info'} />
          <span class="prose">{translateMessage(text)}</span>
        </p>
      );
    case 'prompt':
      if (text.length <= LONG_PROMPT_CHARS && text.split('\n').length <= LONG_PROMPT_LINES) {
        return <p class="entry prompt prose">{text}</p>;
      }
      return <Folded kind={kind} icon="mail" name={t('Prompt')} text={text} />;
    case 'reasoning':
      return <Folded kind={kind} icon="lightbulb" name={t('Thinking')} text={text} />;
    case 'tool-call':
      return <Folded kind={kind} icon="tools" name={tool} text={spelledOut(text)} />;
    case 'tool-result':
      return (
        <Folded
          kind={kind}
          icon={isError ? 'error' : 'indent'}
          name={isError ? t('Error') : ''}
          text={text || t('No output')}
        />
      );
  }
}

function Folded({ kind, icon, name, text }: Record<'kind' | 'icon' | 'name' | 'text', string>): JSX.Element {
  return (
    <details class={`entry ${kind}`}>
      <summary>
        <Icon name={icon} />
        {name && <span>{name}</span>}
        <span class="muted preview">{text.slice(0, PREVIEW_CHARS).trim().replace(/\n+/g, ' · ')}</span>
      </summary>
      <p class="prose quoted">{text}</p>
    </details>
  );
}

/** A tool's arguments, one to a line and without JSON's escapes. Input that was cut short stays as it is. */
function spelledOut(input: string): string {
  try {
    const parsed: unknown = JSON.parse(input);
    if (typeof parsed !== 'object' || parsed === null) return input;
    return Object.entries(parsed)
      .map(([name, value]) => `${name}: ${typeof value === 'string' ? value : JSON.stringify(value)}`)
      .join('\n');
  } catch {
    return input;
  }
}
