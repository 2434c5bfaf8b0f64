import type { ClientContext, NewSessionResponse, SessionConfigOption } from '@agentclientprotocol/sdk';
import * as z from 'zod';
import { listFirstFew } from '../../platform/phrase';

export type Session = Pick<NewSessionResponse, 'sessionId' | 'configOptions' | 'modes'>;
type Select = Extract<SessionConfigOption, { type: 'select' }>;

export class UnknownModel extends Error {}

const MODELS_NAMED = 20;

/** The older way to offer models, which is no longer in the protocol. */
const modelList = z.object({
  models: z.object({
    currentModelId: z.string(),
    availableModels: z.array(z.object({ modelId: z.string(), name: z.string() })),
  }),
});

/** An option's category is only a hint, which an agent may leave out. */
export function optionIn(options: Session['configOptions'], kind: 'model' | 'mode'): Select | undefined {
  const selects = options?.filter((option) => option.type === 'select');
  return selects?.find(({ id }) => id === kind) ?? selects?.find(({ category }) => category === kind);
}

export function choicesOf({ options }: Select): { value: string; name: string }[] {
  return options.flatMap((entry) => ('options' in entry ? entry.options : [entry]));
}

export function modelOf(session: Session): string | undefined {
  return (
    optionIn(session.configOptions, 'model')?.currentValue ??
    modelList.safeParse(session).data?.models.currentModelId
  );
}

/** Returns the model's id. One that the agent does not list is tried all the same, since most list only a few. */
export async function chooseModel(agent: ClientContext, session: Session, model: string): Promise<string> {
  const { sessionId } = session;
  const option = optionIn(session.configOptions, 'model');
  const choices = option
    ? choicesOf(option)
    : modelList
        .safeParse(session)
        .data?.models.availableModels.map(({ modelId: value, name }) => ({ value, name }));
  if (!choices) throw new Error(`it offers no choice of model, so "${model}" cannot be set`);
  const { value = model } =
    choices.find((choice) => choice.value === model) ?? choices.find(({ name }) => name === model) ?? {};
  try {
    if (option) await agent.request('session/set_config_option', { sessionId, configId: option.id, value });
    else await agent.request('session/set_model', { sessionId, modelId: value });
    return value;
  } catch (error) {
    const known = choices.map((choice) => choice.value);
    if (known.includes(value)) throw error;
    throw new UnknownModel(`has no model "${model}", only ${listFirstFew(known, MODELS_NAMED)}`, {
      cause: error,
    });
  }
}
