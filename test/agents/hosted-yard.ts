import { seekHosting } from '../../src/bridge/hosting';
import type { Yard } from '../support/tower';

/** Makes this process the yard's host, with a real bridge. */
export async function hostYard({ tower }: Yard, runtimes) {
  const hosting = seekHosting({ tower, runtimes, log: () => undefined });
  await hosting.elected;
  return hosting;
}
