import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Forecast, ScoutState } from '../../src/scout/wire';
import { Icon, QuietButton } from '../shared/controls';
import { t } from '../shared/l10n';
import { Card } from './card';
import { Conclusions, Spread } from './comparison';
import { Notices } from './notices';
import { Summary } from './summary';
import type { Form } from './use-form';
import type { ScoutLink } from './use-scout';
import { useScrolling } from './use-scrolling';
import { runLabel } from './wording';

interface ResultsProps {
  link: ScoutLink;
  state: ScoutState;
  form: Form;
  forecast?: Forecast;
  /** It stays in the page under an open conversation, and so keeps its place in the list. */
  covered: boolean;
  onOpen: (id: string) => void;
}

export function Results({ link, state, form, forecast, covered, onOpen }: ResultsProps): JSX.Element {
  const [keptOnly, setKeptOnly] = useState(false);
  const [pointing, setPointing] = useState(false);
  const list = useScrolling({ anchor: link.holds.anchor, follow: state.active > 0 && !pointing && !covered });
  const { comparison } = state;
  const cards = state.attempts.filter((card) => !keptOnly || card.protected);
  return (
    <section class={`results${covered ? ' covered' : ''}`} aria-label={t('Probes')}>
      <div class="overview">
        <div class="run-line">
          <h1>Scout</h1>
          <span class="muted" role="status">
            {runLabel(state)}
          </span>
          <QuietButton icon="filter" pressed={keptOnly} onClick={() => setKeptOnly(!keptOnly)}>
            {t('Kept Only')}
          </QuietButton>
        </div>
        {state.launched > 0 && <Summary state={state} />}
        {comparison && <Spread comparison={comparison} state={state} onOpen={onOpen} />}
        {comparison && comparison.judged > 0 && <Conclusions comparison={comparison} />}
        <Notices link={link} state={state} form={form} forecast={forecast} />
      </div>
      <div
        class="scroller"
        ref={list}
        onPointerEnter={() => setPointing(true)}
        onPointerLeave={() => setPointing(false)}
      >
        {cards.length > 0 ? (
          <ol class="cards">
            {cards.map((card) => (
              <Card key={card.id} card={card} link={link} onOpen={onOpen} />
            ))}
          </ol>
        ) : (
          <div class="empty muted">
            <Icon name="telescope" />
            <p>
              {keptOnly ? t('Nothing is kept yet.') : t('Press Start to look for a newly rolled-out model.')}
            </p>
            <p>{t('It judges writing style, so a catch is a guess and never proof.')}</p>
          </div>
        )}
      </div>
    </section>
  );
}
