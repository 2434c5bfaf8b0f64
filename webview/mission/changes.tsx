import type { JSX } from 'preact';
import { Icon } from '../shared/controls';
import { formatNumber, t } from '../shared/l10n';
import { Link, type PartProps, Section } from './parts';

const MOST_FILES = 50;

export function Changes({ page: { files, conflicts }, run }: PartProps): JSX.Element | null {
  if (files.length === 0) return null;
  return (
    <Section title={t('Changes')} note={fileCount(files.length)}>
      <ul>
        {files.slice(0, MOST_FILES).map(({ path, names, note: about, lines, uncommitted }) => {
          const rivals = conflicts.filter((conflict) => conflict.files.includes(path));
          return (
            <li key={path} class="item file">
              <Icon name="file" />
              <span class="explanation">
                <Link onClick={() => run('showChanges', { files: names })}>{path}</Link>
                {about && <span class="muted">{about}</span>}
                {uncommitted && <span class="muted">{t('uncommitted')}</span>}
                {rivals.length > 0 && (
                  <span class="needs-you">
                    <Icon name="git-compare" />
                    {t('Conflicts with {0}', rivals.map((conflict) => conflict.with).join(', '))}
                  </span>
                )}
              </span>
              {lines && <span class="muted figures">{lines}</span>}
            </li>
          );
        })}
      </ul>
      {files.length > MOST_FILES && <Link onClick={() => run('showChanges')}>{t('Show All Changes')}</Link>}
    </Section>
  );
}

export function Incoming({ page: { incoming }, run }: PartProps): JSX.Element | null {
  if (!incoming?.files.length) return null;
  return (
    <Section title={t('Incoming from {0}', incoming.base)} note={fileCount(incoming.files.length)}>
      <ul>
        {incoming.files.slice(0, MOST_FILES).map((path) => (
          <li key={path} class="item file">
            <Icon name="arrow-down" />
            <Link onClick={() => run('openFile', { files: [path] })}>{path}</Link>
          </li>
        ))}
      </ul>
    </Section>
  );
}

function fileCount(count: number): string {
  return count === 1 ? t('1 file') : t('{0} files', formatNumber(count));
}
