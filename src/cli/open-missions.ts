import { isOpen } from '../tower/rules/lifecycle';
import type { Client } from './perform';
import type { Listed } from './terminal/missions';

const PAGE = 100;

/** All the open missions, without the cost of predicting their conflicts. */
export async function openMissions(client: Client): Promise<Listed[]> {
  const open: Listed[] = [];
  for (let offset = 0; open.length === offset; offset += PAGE) {
    const { missions } = await client.run('status', { brief: true, offset, limit: PAGE });
    open.push(...missions.filter(isOpen));
  }
  return open;
}
