import type { ComponentChildren, JSX } from 'preact';
import type { MissionPage } from '../../src/views/pages/wire';
import type { Run } from './host';

export interface PartProps {
  page: MissionPage;
  run: Run;
}

interface SectionProps {
  title: string;
  note?: string;
  action?: ComponentChildren;
  children: ComponentChildren;
}

export function Section({ title, note, action, children }: SectionProps): JSX.Element {
  return (
    <section aria-label={title}>
      <div class="section-head">
        <h2 class="section-title">{title}</h2>
        <span class="muted">{note}</span>
        {action}
      </div>
      {children}
    </section>
  );
}

export function Link(props: { children: ComponentChildren; onClick: () => void }): JSX.Element {
  return <button type="button" class="link" {...props} />;
}

/** The time of day for today, and the date too for any other. */
export function Time({ at }: { at: string }): JSX.Element {
  const { lang } = document.documentElement;
  const date = new Date(at);
  const day = date.toDateString() === new Date().toDateString() ? undefined : 'medium';
  return (
    <time class="muted" dateTime={at} title={date.toLocaleString(lang)}>
      {date.toLocaleString(lang, { dateStyle: day, timeStyle: 'short' })}
    </time>
  );
}
