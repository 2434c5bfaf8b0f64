import { messageOf } from '../../platform/errors';

/**
 * Tower mode's listeners run in every conversation of the user's DSH, and DSH exits on an unhandled rejection.
 * So each goes through one of these, which print a fault and let DSH go on as if the plugin were not there.
 */
export function harmlessly<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    report(error);
    return undefined;
  }
}

export async function harmlesslyAsync<T>(work: () => Promise<T>): Promise<T | undefined> {
  try {
    return await work();
  } catch (error) {
    report(error);
    return undefined;
  }
}

let lastReport: string | undefined;

/** Prints a fault, unless it is the one that was printed last. */
export function report(error: unknown): void {
  const text = `Tower mode: ${messageOf(error)}`;
  if (text !== lastReport) console.error((lastReport = text));
}
