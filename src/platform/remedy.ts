import { phrase, type Phrase, render, type Text, type Translate } from './phrase';

/** A call of one of Tower's operations. */
export interface Action {
  operation: string;
  arguments: Record<string, unknown>;
  /** The manual worker in whose name a person makes the call. */
  as?: string;
}

/** One sentence of a remedy, and the call that does what it says. It must make sense without the others. */
export interface Step {
  text: Phrase;
  action?: Action;
  /** Set where the step is the job of the mission's worker. A person may do that job for a manual worker. */
  worker?: { manualName?: string };
  /** An agent would be refused this call, though its role has the operation. */
  needsPerson?: boolean;
}

/** How one front end words a remedy. */
export interface Voice {
  translate?: Translate;
  /** Adds to a sentence how its reader makes the call. */
  instruct(sentence: string, action: Action): string;
  /** What stands between two steps. */
  separator: string;
}

export interface Remedy {
  remedy: string;
  actions: Action[];
}

/** The sentences alone, for a text whose reader is not known. */
export const PLAIN_VOICE: Voice = { instruct: (sentence) => sentence, separator: ' ' };

/** A string for `text` must be a literal, so that the test of the translations finds it. */
export function step(text: string | Phrase, operation?: string, args: Action['arguments'] = {}): Step {
  return {
    text: typeof text === 'string' ? phrase(text) : text,
    ...(operation !== undefined && { action: { operation, arguments: args } }),
  };
}

export function wordRemedy(steps: readonly Step[], voice: Voice): Remedy {
  const sentences = steps.map(({ text, action }) => {
    const sentence = render(text, voice.translate);
    return action ? voice.instruct(sentence, action) : sentence;
  });
  return { remedy: sentences.join(voice.separator), actions: steps.flatMap(({ action }) => action ?? []) };
}

/** A result before it is worded for its reader: any text may be a phrase, and a remedy is a list of steps. */
export type Unworded<T> = T extends string
  ? string extends T
    ? Text
    : T
  : T extends readonly (infer Item)[]
    ? readonly Unworded<Item>[]
    : T extends Remedy
      ? Unworded<Omit<T, keyof Remedy>> & { remedy: readonly Step[] }
      : T extends object
        ? { [Key in keyof T]: Unworded<T[Key]> }
        : T;
