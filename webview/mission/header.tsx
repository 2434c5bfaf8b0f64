import type { JSX } from 'preact';
import { Button, Icon, QuietButton } from '../shared/controls';
import { t } from '../shared/l10n';
import type { PartProps } from './parts';
import { Status } from '../shared/status';

export function Header({ page, run, onMore }: PartProps & { onMore: () => void }): JSX.Element {
  const { id, title, headline, remote, needsYou, branch, base, kind, crew, spent, actions } = page;
  return (
    <header>
      <h1 title={title}>
        <span class="muted">{id}</span> {title}
      </h1>
      <div class="facts">
        <Status {...page} />
        {headline && (
          <span class={needsYou ? 'needs-you' : 'muted'}>
            {needsYou && <Icon name="warning" />}
            {headline}
          </span>
        )}
        {remote && <Fact icon={page.pullRequest ? 'git-pull-request' : 'cloud'}>{remote}</Fact>}
        {kind === 'survey' && <Fact icon="search">{t('Survey')}</Fact>}
        {branch && <Fact icon="git-branch">{branch}</Fact>}
        {base && <Fact icon="git-merge">{base}</Fact>}
        {crew && <Fact icon="hubot">{crew}</Fact>}
        {spent && <Fact icon="dashboard">{spent}</Fact>}
      </div>
      <div class="actions">
        {actions.map(({ name, title: label, icon }, index) => (
          <Button
            key={name}
            icon={icon}
            secondary={index > 0 || name === 'undo' || name === 'pause'}
            onClick={() => run(name)}
          >
            {label}
          </Button>
        ))}
        <QuietButton icon="ellipsis" iconOnly={actions.length > 0} onClick={onMore}>
          {t('More Actions…')}
        </QuietButton>
      </div>
    </header>
  );
}

function Fact({ icon, children }: { icon: string; children: string }): JSX.Element {
  return (
    <span class="muted">
      <Icon name={icon} />
      {children}
    </span>
  );
}
