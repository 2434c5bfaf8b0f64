import type { JSX } from 'preact';
import type { Gate } from '../../src/views/pages/wire';
import { Banner, Icon } from '../shared/controls';
import { t } from '../shared/l10n';
import type { Run } from './host';
import { Link, type PartProps, Section } from './parts';

const ICONS = { passed: 'check', waiting: 'circle-large-outline', failed: 'error' };

export function Gates({ page: { gates }, run }: PartProps): JSX.Element | null {
  if (gates.length === 0) return null;
  const passed = gates.filter(({ state }) => state === 'passed').length;
  const words = { passed: t('Passed:'), waiting: t('Not yet:'), failed: t('Failed:') };
  return (
    <Section title={t('Gates')} note={passed > 0 ? t('{0} of {1} pass', passed, gates.length) : undefined}>
      <ul class="gates">
        {gates.map((gate) => (
          <li key={gate.title} class={`item gate ${gate.state}`}>
            <Icon name={ICONS[gate.state]} />
            <span class="screen-reader-only">{words[gate.state]}</span>
            <Explanation gate={gate} run={run} />
          </li>
        ))}
      </ul>
    </Section>
  );
}

export function Requests({ page: { requests }, run }: PartProps): JSX.Element {
  return (
    <>
      {requests.map((request) => (
        <Banner key={request.title} kind="warning">
          <Explanation gate={request} run={run} />
        </Banner>
      ))}
    </>
  );
}

function Explanation({ gate: { title, details, actions }, run }: { gate: Gate; run: Run }): JSX.Element {
  return (
    <span class="explanation">
      <span>{title}</span>
      {actions.map(({ name, title: label }) => (
        <Link key={name} onClick={() => run(name)}>
          {label}
        </Link>
      ))}
      {details.map((detail, index) => (
        <span key={index} class="prose muted">
          {detail}
        </span>
      ))}
    </span>
  );
}
