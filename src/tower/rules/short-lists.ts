import { ancestry } from './scope';

/** A list up to this size is given whole. */
const WHOLE = { items: 200, characters: 8000 };
/** Of a longer one, this much is given. */
const SAMPLE = { items: 20, characters: 1500 };

function firstWithin(items: readonly string[], most: typeof WHOLE): string[] {
  let characters = 0;
  return items
    .slice(0, most.items)
    .filter((item, index) => (characters += item.length) <= most.characters || index === 0);
}

export function isShort(items: readonly string[]): boolean {
  return firstWithin(items, WHOLE).length === items.length;
}

/** A list as a refusal or a message gives it, since an agent pays for every word that it reads. */
export function shortened(items: readonly string[]): { shown: string[]; more?: number } {
  if (isShort(items)) return { shown: [...items] };
  const shown = firstWithin(items, SAMPLE);
  return { shown, more: items.length - shown.length };
}

/**
 * A short list of paths that covers these files and none of the `others`: the files themselves, or else the few
 * folders that hold them. Undefined where there is no such list.
 */
export function shortCover(files: readonly string[], others: readonly string[]): string[] | undefined {
  if (isShort(files)) return [...files];
  const taken = new Set(others.flatMap(ancestry));
  const cover = [...new Set(files.map((file) => ancestry(file).find((part) => !taken.has(part)) ?? file))];
  return firstWithin(cover, SAMPLE).length === cover.length ? cover : undefined;
}
