import type { JSX } from 'preact';
import type { Output, PageReview } from '../../src/views/pages/wire';
import { Fold, Icon } from '../shared/controls';
import { FileLink, placeIn } from '../shared/file-links';
import { t } from '../shared/l10n';
import { Markdown } from '../shared/markdown';
import type { Run } from './host';
import { Link, type PartProps, Section, Time } from './parts';
import { useFollowing } from './use-following';

function verdictOf({ status, merge, isOutdated }: PageReview): [icon: string, words: string] {
  if (status === 'p1') return ['error', t('Found harmful faults')];
  if (merge === 'hold') return ['debug-pause', t('Said to hold')];
  if (status !== 'clean' || merge !== 'merge') return ['request-changes', t('Requested changes')];
  return isOutdated ? ['history', t('Changed since it was approved')] : ['pass', t('Approved')];
}

export function Reviews({ page: { reviews, allowed }, run }: PartProps): JSX.Element | null {
  if (reviews.length === 0) return null;
  const since = allowed.includes('showChangesSinceReview') && (
    <Link onClick={() => run('showChangesSinceReview')}>{t('Show Changes Since Review')}</Link>
  );
  return (
    <Section title={t('Reviews')} action={since}>
      <ul>
        {reviews.toReversed().map((review) => {
          const [icon, words] = verdictOf(review);
          return (
            <li key={review.id} class="item review">
              <Icon name={icon} />
              <div class="explanation">
                <span>{words}</span>
                <span class="muted">{review.byPerson ? t('You') : review.reviewer}</span>
                <code>{review.commit.slice(0, 8)}</code>
                <Time at={review.at} />
                {review.findings.map(({ file, line, text }, index) => (
                  <div key={index} class="quoted">
                    {file && (
                      <code>
                        <FileLink place={placeIn(file) && { path: file, line }}>
                          {line ? `${file}:${line}` : file}
                        </FileLink>
                      </code>
                    )}
                    <Markdown text={text} />
                  </div>
                ))}
              </div>
            </li>
          );
        })}
      </ul>
    </Section>
  );
}

export function Logs({ logs: { checks, setup }, run }: { logs: Output['logs']; run: Run }): JSX.Element {
  return (
    <>
      {checks && <Log title={t('Check log')} text={checks} onOpen={() => run('showCheckLog')} />}
      {setup && <Log title={t('Set-up log')} text={setup} onOpen={() => run('showSetupLog')} />}
    </>
  );
}

function Log({ title, text, onOpen }: { title: string; text: string; onOpen: () => void }): JSX.Element {
  const { scroller } = useFollowing<HTMLPreElement>();
  return (
    <Fold title={title}>
      <pre ref={scroller} class="log" role="group" aria-label={title} tabIndex={0}>
        {text}
      </pre>
      <Link onClick={onOpen}>{t('Show in Output')}</Link>
    </Fold>
  );
}

export function History({ page: { history } }: PartProps): JSX.Element {
  return (
    <Fold title={t('History')}>
      <ol class="history">
        {history
          .map(({ at, actor, text }, index) => (
            <li key={index}>
              <Time at={at} />
              <span class="muted">{actor}</span>
              <span class="prose">{text}</span>
            </li>
          ))
          .reverse()}
      </ol>
    </Fold>
  );
}
