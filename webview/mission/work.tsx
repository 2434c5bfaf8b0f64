import type { JSX } from 'preact';
import { Icon, QuietButton } from '../shared/controls';
import { formatNumber, t } from '../shared/l10n';
import { Link, type PartProps, Section } from './parts';

const MOST_FILES = 50;
const TASK_ICONS = { open: 'circle-large-outline', done: 'pass', dropped: 'circle-slash' };

interface OfferProps extends PartProps {
  name: string;
  icon: string;
  children: string;
  task?: number;
}

/** A button that is there only while its command applies. */
function Offer({ page, run, name, icon, children, task }: OfferProps): JSX.Element | null {
  return page.allowed.includes(name) ? (
    <QuietButton icon={icon} iconOnly onClick={() => run(name, { task })}>
      {children}
    </QuietButton>
  ) : null;
}

export function Report({ page: { report } }: PartProps): JSX.Element | null {
  return report ? (
    <Section title={t('Report')}>
      <p class="prose">{report}</p>
    </Section>
  ) : null;
}

export function Tasks(props: PartProps): JSX.Element | null {
  const { tasks, allowed } = props.page;
  if (tasks.length === 0 && !allowed.includes('addTask')) return null;
  const words = { open: t('To do:'), done: t('Done:'), dropped: t('Dropped:') };
  const add = (
    <Offer {...props} name="addTask" icon="add">
      {t('Add Task…')}
    </Offer>
  );
  return (
    <Section title={t('Tasks')} note={tasks.length === 0 ? t('none') : undefined} action={add}>
      <ul>
        {tasks.map(({ text, status }, index) => (
          <li key={index} class={`item task ${status}`}>
            <Icon name={TASK_ICONS[status]} />
            <span class="screen-reader-only">{words[status]}</span>
            <span class="prose">{text}</span>
            {status === 'open' && (
              <span class="item-actions">
                <Offer {...props} name="finishTask" icon="check" task={index + 1}>
                  {t('Mark Task Done')}
                </Offer>
                <Offer {...props} name="dropTask" icon="close" task={index + 1}>
                  {t('Drop Task')}
                </Offer>
              </span>
            )}
          </li>
        ))}
      </ul>
    </Section>
  );
}

export function Changes({ page: { files, conflicts }, run }: PartProps): JSX.Element | null {
  if (files.length === 0) return null;
  const note = files.length === 1 ? t('1 file') : t('{0} files', formatNumber(files.length));
  return (
    <Section title={t('Changes')} note={note}>
      <ul>
        {files.slice(0, MOST_FILES).map(({ path, added, removed = 0, uncommitted }) => {
          const rivals = conflicts.filter((conflict) => conflict.files.includes(path));
          return (
            <li key={path} class="item file">
              <Icon name="file" />
              <span class="explanation">
                <Link onClick={() => run('showChanges', { files: [path] })}>{path}</Link>
                {uncommitted && <span class="muted">{t('uncommitted')}</span>}
                {rivals.length > 0 && (
                  <span class="needs-you">
                    <Icon name="git-compare" />
                    {t('Conflicts with {0}', rivals.map((conflict) => conflict.with).join(', '))}
                  </span>
                )}
              </span>
              {added !== undefined && <span class="muted figures">{`+${added} −${removed}`}</span>}
            </li>
          );
        })}
      </ul>
      {files.length > MOST_FILES && <Link onClick={() => run('showChanges')}>{t('Show All Changes')}</Link>}
    </Section>
  );
}

export function Brief(props: PartProps): JSX.Element | null {
  const { page, run } = props;
  const { context, scope, deps, notes } = page;
  if (!context && scope.length + deps.length + notes.length === 0) return null;
  const edit = (
    <Offer {...props} name="editScope" icon="edit">
      {t('Edit Scope…')}
    </Offer>
  );
  return (
    <Section title={t('Brief')} action={edit}>
      {context && <p class="prose">{context}</p>}
      <dl>
        <Term
          name={t('Scope')}
          values={scope.map((glob) => (
            <code key={glob}>{glob}</code>
          ))}
        />
        <Term
          name={t('Depends on')}
          values={deps.map((missionId) => (
            <Link key={missionId} onClick={() => run('openMission', { missionId })}>
              {missionId}
            </Link>
          ))}
        />
        <Term
          name={t('Notes')}
          values={notes.map((note, index) => (
            <p key={index} class="prose">
              {note}
            </p>
          ))}
        />
      </dl>
    </Section>
  );
}

function Term({ name, values }: { name: string; values: JSX.Element[] }): JSX.Element | null {
  return values.length > 0 ? (
    <>
      <dt class="muted">{name}</dt>
      <dd class="explanation">{values}</dd>
    </>
  ) : null;
}
