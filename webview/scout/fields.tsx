import type { ComponentChildren, JSX } from 'preact';
import type { ModelCatalog } from '../../src/scout/wire';
import { Checkbox, Select, TextField } from '../shared/controls';
import { t, translateMessage } from '../shared/l10n';
import type { Field, Form } from './use-form';

interface FieldProps {
  form: Form;
  field: Field;
  label: string;
}

function WithProblem(props: { form: Form; fields: Field[]; children: ComponentChildren }): JSX.Element {
  const problem = props.form.problems.find(({ field }) => props.fields.some((mine) => mine === field));
  return (
    <div class="field">
      {props.children}
      {problem && (
        <p class="problem" role="alert">
          {translateMessage(problem.message)}
        </p>
      )}
    </div>
  );
}

export function Text({
  form,
  field,
  ...rest
}: FieldProps & { rows?: number; placeholder?: string }): JSX.Element {
  return (
    <WithProblem form={form} fields={[field]}>
      <TextField
        {...rest}
        value={form.text(field)}
        invalid={form.problems.some((problem) => problem.field === field)}
        onChange={(value) => form.change({ [field]: value })}
      />
    </WithProblem>
  );
}

export function Flag({ form, field, label }: FieldProps): JSX.Element {
  return (
    <WithProblem form={form} fields={[field]}>
      <Checkbox
        label={label}
        value={form.flag(field)}
        onChange={(value) => form.change({ [field]: value })}
      />
    </WithProblem>
  );
}

export function Choice(props: FieldProps & { options: { value: string; label: string }[] }): JSX.Element {
  const { form, field, ...rest } = props;
  return (
    <WithProblem form={form} fields={[field]}>
      <Select {...rest} value={form.text(field)} onChange={(value) => form.change({ [field]: value })} />
    </WithProblem>
  );
}

/** A rule that can be turned off. Its limit shows while it is on, or wrong. */
export function Rule(props: FieldProps & { limit: Field; limitLabel: string }): JSX.Element {
  const { form, field, label, limit, limitLabel } = props;
  const showsLimit =
    form.flag(field) || limit in form.changes || form.problems.some((it) => it.field === limit);
  return (
    <>
      <Flag form={form} field={field} label={label} />
      {showsLimit && (
        <div class="indented">
          <Text form={form} field={limit} label={limitLabel} />
        </div>
      )}
    </>
  );
}

export function ModelFields({ form, catalog }: { form: Form; catalog: ModelCatalog | null }): JSX.Element {
  const listed = catalog?.models ?? [];
  const chosen = { provider: form.text('provider'), model: form.text('model') };
  const entryOf = (wanted?: typeof chosen): (typeof listed)[number] | undefined =>
    listed.find(({ provider, model }) => provider === wanted?.provider && model === wanted.model);
  const usual = entryOf(catalog?.defaultModel);
  const severalProviders = new Set(listed.map(({ provider }) => provider)).size > 1;

  const models = [
    { provider: '', model: '', label: usual ? t('Default ({0})', usual.name) : t('Default') },
    ...listed.map((entry) => ({
      ...entry,
      label: severalProviders ? `${entry.name} (${entry.provider})` : entry.name,
    })),
  ];
  const isChosen = ({ provider, model }: typeof chosen): boolean =>
    provider === chosen.provider && model === chosen.model;
  if (!models.some(isChosen)) models.push({ ...chosen, label: chosen.model || chosen.provider });
  const chooseModel = (index: string): void => {
    const { provider, model } = models[Number(index)] ?? chosen;
    form.change({ provider, model });
  };

  const effort = form.text('reasoningEffort');
  const efforts = new Set(['', ...((entryOf(chosen) ?? usual)?.efforts ?? []), effort]);
  return (
    <>
      <WithProblem form={form} fields={['provider', 'model']}>
        <Select
          label={t('Model')}
          value={String(models.findIndex(isChosen))}
          options={models.map(({ label }, index) => ({ value: String(index), label }))}
          onChange={chooseModel}
        />
      </WithProblem>
      <WithProblem form={form} fields={['reasoningEffort']}>
        <Select
          label={t('Reasoning effort')}
          value={effort}
          options={[...efforts].map((value) => ({ value, label: value || t('Default') }))}
          onChange={(reasoningEffort) => form.change({ reasoningEffort })}
        />
      </WithProblem>
    </>
  );
}
