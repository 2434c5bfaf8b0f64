import { ADVICE, keyNotFound } from '../../agents/dsh/advice';
import type { Catalog } from '../../agents/runtime';
import type { Context, ModelChoice } from '../dsh';
import { settingsOf } from '../releases';
import { service } from '../services';

export async function catalogOf(context: Context): Promise<Omit<Catalog, 'canDelete' | 'release'>> {
  const llm = service(context, 'llm');
  const modelsOf = async (provider: string): Promise<Catalog['models']> =>
    Promise.all(
      (await llm.listModels(provider)).map(async ({ id, name }) => {
        const efforts = (await llm.resolveModelInfo?.(provider, id))?.reasoning?.efforts ?? [];
        return { provider, model: id, name, efforts: efforts.map((effort) => effort.id) };
      }),
    );
  // One provider that cannot list its models must not hide the others.
  const lists = await Promise.all(llm.listProviders().map(({ id }) => modelsOf(id).catch(() => [])));
  const { provider, model, reasoningEffort } = service(context, 'agentDefaultModel').currentSelection();
  return { models: lists.flat(), defaultModel: { provider, model, reasoningEffort } };
}

/** Fills in the user's defaults, and refuses a choice that could only fail at the first prompt. */
export async function chooseModel(context: Context, wanted: Partial<ModelChoice>): Promise<ModelChoice> {
  const usual = service(context, 'agentDefaultModel').currentSelection();
  const provider = wanted.provider || usual.provider;
  const providers = service(context, 'llm')
    .listProviders()
    .map(({ id }) => id);
  if (!providers.includes(provider)) throw new Error(ADVICE.noProvider(provider, providers));
  // Where this check itself fails, the first turn says whether a key is missing.
  const missing = await missingKeyOf(context, provider).catch(() => undefined);
  if (missing) throw keyNotFound(missing);
  const model = wanted.model || usual.model;
  // Another model may not know the effort that the user chose for the usual one.
  const usualEffort =
    provider === usual.provider && model === usual.model ? usual.reasoningEffort : undefined;
  const reasoningEffort = wanted.reasoningEffort || usualEffort;
  return { provider, model, ...(reasoningEffort && { reasoningEffort }) };
}

/** The name of the provider's key, if DSH has no value for it. */
async function missingKeyOf(context: Context, provider: string): Promise<string | undefined> {
  const providers = service(context, 'llm').listConfigurableProviders?.();
  const entry = providers?.find((candidate) => candidate.provider === provider);
  if (!entry) return undefined;
  const variable = [...entry.settingsPath, 'apiKeyEnv'].reduce<unknown>(
    (value, key) => (typeof value === 'object' && value !== null ? Reflect.get(value, key) : undefined),
    settingsOf(context, entry.settingsNs),
  );
  if (typeof variable !== 'string') return undefined;
  return (await context.get('credentials')?.describe(variable))?.configured === false ? variable : undefined;
}
