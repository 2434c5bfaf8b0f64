import type { JSX } from 'preact';
import { Icon } from '../shared/controls';
import { t } from '../shared/l10n';
import { Link, type PartProps, Section } from './parts';

/** The page holds no address. A click names the check, and the editor opens what the state has for it. */
export function PullRequest({ page: { pullRequest }, run }: PartProps): JSX.Element | null {
  if (!pullRequest) return null;
  const { title, note, responses } = pullRequest;
  const open = <Link onClick={() => run('openPullRequest')}>{t('Open Pull Request')}</Link>;
  return (
    <Section title={title} note={note} action={open}>
      {responses.length === 0 && <p class="muted">{t('It has no checks or reviews on the forge.')}</p>}
      <ul>
        {responses.map(({ icon, name, verdict, commit, check }, index) => (
          <li key={index} class="item">
            <Icon name={icon} />
            <span class="explanation">
              {check === undefined ? (
                <span>{name}</span>
              ) : (
                <Link onClick={() => run('openPullRequest', { check })}>{name}</Link>
              )}
              <span class="muted">{verdict}</span>
              <code>{commit}</code>
            </span>
          </li>
        ))}
      </ul>
    </Section>
  );
}
