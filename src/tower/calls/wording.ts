import { CodedError, toCodedError } from '../../platform/errors';
import { phrase, type Phrase, render } from '../../platform/phrase';
import { isRecord } from '../../platform/records';
import { type Step, type Unworded, type Voice, wordRemedy } from '../../platform/remedy';
import { type Caller, isPerson, TERMINAL, TOWER } from '../model/callers';
import { shortened } from '../rules/short-lists';
import { mayCall, type Operation } from './operation';

/** Who reads a result, and in which words. */
export interface Reader {
  caller: Caller;
  voice: Voice;
  /** Undefined for a name that this release does not know. */
  findOperation: (name: string) => Promise<Operation | undefined>;
}

/** Turns every phrase in a result into a string, and every remedy into its text and its actions. */
export async function wordResult<T>(result: Unworded<T>, reader: Reader): Promise<T> {
  const remedies: Promise<unknown>[] = [];
  const word = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(word);
    if (!isRecord(value)) return value;
    if (isPhrase(value)) return render(value, reader.voice.translate);
    // The editor lays out long lists itself, and acts on them.
    const { remedy, ...others } = reader.caller.role === 'editor' ? value : withFewFiles(value);
    const worded = Object.fromEntries(Object.entries(others).map(([key, field]) => [key, word(field)]));
    // A host of an older release has worded its remedies itself.
    if (typeof remedy === 'string') return { ...worded, remedy, actions: [] };
    if (Array.isArray(remedy)) {
      remedies.push(
        fitToReader(remedy as Step[], reader).then((steps) =>
          Object.assign(worded, wordRemedy(steps, reader.voice)),
        ),
      );
    }
    return worded;
  };
  const worded = word(result);
  await Promise.all(remedies);
  return worded as T;
}

export async function wordError(error: unknown, reader: Reader): Promise<CodedError> {
  const coded = toCodedError(error);
  return coded.reworded(reader.voice, await fitToReader(coded.steps, reader));
}

/** Cuts the `files` of a blocker. This is the last step, so that Tower itself works with them all. */
function withFewFiles(value: Record<string, unknown>): Record<string, unknown> {
  if (!('remedy' in value) || !Array.isArray(value.files)) return value;
  const { shown, more } = shortened(value.files as string[]);
  return more ? { ...value, files: shown, moreFiles: more } : value;
}

function isPhrase(value: object): value is Phrase {
  return 'template' in value && 'values' in value;
}

/** A step that the reader may not take loses its action, and says who can take it. */
function fitToReader(steps: readonly Step[], { caller, findOperation }: Reader): Promise<Step[]> {
  return Promise.all(
    steps.map(async (given): Promise<Step> => {
      const { text, action, worker, needsPerson } = given;
      const operation = action && (await findOperation(action.operation));
      if (!action || !operation) return { text };
      const isAllowed = (who: Caller): boolean =>
        mayCall(who, operation, action.arguments) && (!needsPerson || isPerson(who));

      if (worker) {
        if (caller.role === 'worker' && isAllowed(caller)) return given;
        if (isPerson(caller) && worker.manualName) {
          return { text, action: { ...action, as: worker.manualName } };
        }
        return { text: phrase('{0} Its worker has to do that.', text) };
      }
      if (isAllowed(caller)) return given;
      if (isAllowed(TOWER)) return { text: phrase('{0} The tower has to do that.', text) };
      if (isAllowed(TERMINAL)) return { text: phrase('{0} A person has to do that.', text) };
      return { text: phrase('{0} A person has to do that, in the editor.', text) };
    }),
  );
}
