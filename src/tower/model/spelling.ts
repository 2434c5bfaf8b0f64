import { closest } from 'fastest-levenshtein';

/** What is left of a name once letter case and word separators are set aside. */
export function fold(name: string): string {
  return name.toLowerCase().replace(/[\s_-]/g, '');
}

export function nearest(name: string, known: readonly string[]): string {
  return known.length > 0 ? closest(name.slice(0, 100), [...known]) : 'none';
}
