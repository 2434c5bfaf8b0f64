import type { JSX } from 'preact';
import { Icon, QuietButton } from '../shared/controls';
import { t } from '../shared/l10n';
import { Markdown } from '../shared/markdown';
import { Link, type PartProps, Section } from './parts';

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
      <Markdown text={report} />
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

export function Brief(props: PartProps): JSX.Element | null {
  const { page, run } = props;
  const { context, scope, deps, awaited, notes } = page;
  if (!context && scope.length + deps.length + notes.length === 0) return null;
  const links = (ids: string[]): JSX.Element[] =>
    ids.map((missionId) => (
      <Link key={missionId} onClick={() => run('openMission', { missionId })}>
        {missionId}
      </Link>
    ));
  const edit = (
    <Offer {...props} name="editScope" icon="edit">
      {t('Edit Scope…')}
    </Offer>
  );
  return (
    <Section title={t('Brief')} action={edit}>
      {context && <Markdown text={context} />}
      <dl>
        <Term
          name={t('Scope')}
          values={scope.map((glob) => (
            <code key={glob}>{glob}</code>
          ))}
        />
        <Term name={t('Depends on')} values={links(awaited)} />
        <Term name={t('No longer waits for')} values={links(deps.filter((id) => !awaited.includes(id)))} />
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
