import { seekHosting } from '../../src/bridge/hosting';
import type { TowerFixture } from './tower';

/** Makes this process the fixture's host, with a real bridge. */
export async function hostFixture({ tower }: TowerFixture, runtimes) {
  const hosting = seekHosting({ tower, runtimes, log: () => undefined });
  await hosting.elected;
  return hosting;
}
