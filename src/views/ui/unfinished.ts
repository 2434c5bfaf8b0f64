import type { Memento } from 'vscode';
import * as z from 'zod';

const STORAGE_KEY = 'unfinished';
const MOST_KEPT = 100;

/** Says which question is meant, from the general to the particular, such as `['note', checkout, 'M1']`. */
export type Topic = readonly string[];

const entrySchema = z.object({
  topic: z.array(z.string()).readonly(),
  value: z.unknown(),
  /** It stays until it is forgotten, however many answers come after it. */
  isPinned: z.boolean().optional(),
});

/** Oldest first. */
let entries: z.output<typeof entrySchema>[] = [];
let storage: Memento | undefined;

const isUnder = (parent: Topic, topic: Topic): boolean => parent.every((part, at) => part === topic[at]);
const isSame = (a: Topic, b: Topic): boolean => a.length === b.length && isUnder(a, b);

function replaceEntries(next: typeof entries): void {
  const pushedOut = next.filter(({ isPinned }) => !isPinned).slice(0, -MOST_KEPT);
  entries = next.filter((entry) => !pushedOut.includes(entry));
  void storage?.update(STORAGE_KEY, entries);
}

/** What a person has typed or ticked and Tower has not used yet. The same question starts from it next time. */
export const unfinished = {
  /** Lets the answers outlast a reload. */
  storeIn(memento: Memento): void {
    storage = memento;
    entries = z.array(entrySchema).safeParse(memento.get(STORAGE_KEY)).data ?? [];
  },

  /** Another release may have stored the answer, so one of another shape counts as none. */
  get<Value>(topic: Topic, schema: z.ZodType<Value>): Value | undefined {
    return schema.safeParse(entries.find((entry) => isSame(entry.topic, topic))?.value).data;
  },

  keep(topic: Topic, value: unknown, { isPinned = false } = {}): void {
    replaceEntries([...entries.filter((entry) => !isSame(entry.topic, topic)), { topic, value, isPinned }]);
  },

  /** Forgets this topic and every one that begins with it. */
  forget(topic: Topic): void {
    replaceEntries(entries.filter((entry) => !isUnder(topic, entry.topic)));
  },
};
