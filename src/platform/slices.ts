import { lstatSync, type Stats } from 'node:fs';
import { hasErrno } from './errors';

// An asynchronous call to the disk costs several times the CPU of a synchronous one, which shows on thousands of
// small files. So such work uses synchronous calls, in slices between which the process answers its other callers.

/** Short, because every asynchronous step of another call waits for one slice. */
const SLICE_MS = 1;

let lastInLine = Promise.resolve();

/** Each waiter gets a turn of the event loop to itself, so that many jobs at once block no longer than one. */
function nextTurn(): Promise<void> {
  return (lastInLine = lastInLine.then(() => new Promise((resolve) => setImmediate(resolve))));
}

/** Does the work for each item in order, including items that the work appends. A promise that it returns is awaited. */
export async function inSlices<T>(items: Iterable<T>, work: (item: T) => unknown): Promise<void> {
  let end = performance.now() + SLICE_MS;
  for (const item of items) {
    if (performance.now() > end) {
      await nextTurn();
      end = performance.now() + SLICE_MS;
    }
    const pending = work(item);
    if (pending instanceof Promise) await pending;
  }
}

/** A larger file takes too long for a slice, so it is read or copied asynchronously. */
export const SMALL_FILE_BYTES = 1024 * 1024;

/** Like `entryAt`, for use in a slice. */
export function entryAtSync(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (hasErrno(error, 'ENOTDIR')) return undefined;
    throw error;
  }
}
