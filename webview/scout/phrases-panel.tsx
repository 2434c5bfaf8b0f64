import type { JSX } from 'preact';
import { Fold, QuietButton } from '../shared/controls';
import { t } from '../shared/l10n';
import { Rule, Text } from './fields';
import { host } from './host';
import { SelfCheckPanel, type SelfCheckProps } from './self-check';
import type { Field } from './use-form';

export const PHRASE_FIELDS: string[] = [
  'discardBelow',
  'keepAbove',
  'minOpenings',
  'paragraphWindow',
  'discardChinese',
  'chineseShare',
  'discardAboveTps',
  'maxTps',
  'discardBelowTtft',
  'minTtft',
] satisfies Field[];

/** The settings that only the phrases use. */
export function PhrasesPanel(props: SelfCheckProps): JSX.Element {
  const { form } = props;
  return (
    <>
      <Fold title={t('Thresholds')} open>
        <div class="pair">
          <Text form={form} field="discardBelow" label={t('Discard below')} />
          <Text form={form} field="keepAbove" label={t('Keep above')} />
        </div>
        <SelfCheckPanel {...props} />
      </Fold>
      <Fold title={t('More Rules')}>
        <Text form={form} field="minOpenings" label={t('Votes before the score decides')} />
        <Text form={form} field="paragraphWindow" label={t('Paragraphs without a new-style phrase')} />
        <Rule
          form={form}
          field="discardChinese"
          label={t('Discard Chinese reasoning')}
          limit="chineseShare"
          limitLabel={t('Share of Chinese')}
        />
        <Rule
          form={form}
          field="discardAboveTps"
          label={t('Discard fast streams')}
          limit="maxTps"
          limitLabel={t('Chunks per second')}
        />
        <Rule
          form={form}
          field="discardBelowTtft"
          label={t('Discard quick starts')}
          limit="minTtft"
          limitLabel={t('Seconds to first reasoning')}
        />
        <div>
          <QuietButton icon="edit" onClick={() => void host.request('editProfile', form.text('folder'))}>
            {t('Edit Phrases')}
          </QuietButton>
        </div>
      </Fold>
    </>
  );
}
