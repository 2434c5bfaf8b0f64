import { createHash } from 'node:crypto';
import type { LRUCache } from 'lru-cache';

// What must outlive one `Forge` object is kept in bounded caches, each beside the code that uses it.

export async function recall<T extends object | boolean>(
  cache: LRUCache<string, T>,
  key: string,
  find: () => Promise<T>,
): Promise<T> {
  const known = cache.get(key);
  if (known !== undefined) return known;
  const found = await find();
  cache.set(key, found);
  return found;
}

export function digest(...values: unknown[]): string {
  return createHash('sha256').update(JSON.stringify(values)).digest('hex').slice(0, 20);
}
