import pLimit from 'p-limit';

const GITS_AT_ONCE = 4;

/** Maps items with work that may start git, without starting a process for all of them at once. */
export function fewAtOnce<T, R>(
  items: Iterable<T>,
  work: (item: T, index: number) => Promise<R>,
): Promise<R[]> {
  const limit = pLimit(GITS_AT_ONCE);
  return Promise.all([...items].map((item, index) => limit(work, item, index)));
}
