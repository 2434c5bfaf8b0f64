import { isDeepStrictEqual } from 'node:util';
import { isRecord } from '../../platform/records';

/**
 * Adds to `next` the fields, at any depth, that a newer release stored and this one does not know.
 * `known` is `stored` as our schema parsed it, which leaves those fields out.
 */
export function withUnknownFields(next: unknown, stored: unknown, known: unknown): unknown {
  if (Array.isArray(next) && Array.isArray(stored) && Array.isArray(known)) {
    // Items have no ids, so only one that is unchanged and in the same place counts as the same item.
    return next.map((item: unknown, index): unknown =>
      isDeepStrictEqual(item, known[index]) ? stored[index] : item,
    );
  }
  if (!isRecord(next) || !isRecord(stored) || !isRecord(known)) return next;
  return Object.fromEntries([
    ...Object.entries(next).map(
      ([key, value]) => [key, withUnknownFields(value, stored[key], known[key])] as const,
    ),
    ...Object.entries(stored).filter(([key]) => !Object.hasOwn(known, key) && !Object.hasOwn(next, key)),
  ]);
}
