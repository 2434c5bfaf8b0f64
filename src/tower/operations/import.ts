import * as z from 'zod';
import { operation } from '../calls/operation';
import type { Config } from '../config/schema';
import { applyImport } from '../import/apply';
import { originalsFolder } from '../import/originals';
import { planImport } from '../import/plan';
import type { Refusal } from '../model/blockers';
import { PEOPLE } from '../model/callers';
import type { Mission } from '../model/records';

interface ImportReport {
  ok: true;
  outcome: 'nothing-to-import' | 'preview' | 'imported';
  /** Null where no missions are taken over. */
  base: string | null;
  missions: Pick<Mission, 'id' | 'title' | 'status'>[];
  counts: Record<'missions' | 'reviews' | 'findings' | 'messages', number>;
  settings: Partial<Config>;
  /** What cannot be carried over. */
  leftBehind: string[];
  /** The folder for the copies of dsh-tower's files. */
  originals: string;
}

export const importDshTower = operation({
  description:
    "Take over the dsh-tower plugin's missions, reviews, findings, archive and settings, and keep the originals.",
  roles: PEOPLE,
  writes: true,
  survivesBadConfig: true,
  input: { yes: z.boolean().optional().describe('Import. Without it, only say what would happen') },
  async run(context, { yes }): Promise<ImportReport | Refusal> {
    const plan = await planImport(context);
    if (!plan.ok) return plan;
    const { records, config } = plan;
    const hasWork = records !== undefined || config !== undefined;
    // An import that was killed has left its lock, even if it had written everything.
    if (yes) await context.store.lock.removeIfDead();
    const refusal = yes && hasWork ? await applyImport(context, plan) : undefined;
    if (refusal) return refusal;

    const { base = null, missions = [], reviews = [], findings = [], messages = [] } = records?.state ?? {};
    return {
      ok: true,
      outcome: hasWork ? (yes ? 'imported' : 'preview') : 'nothing-to-import',
      base,
      missions: missions.map(({ id, title, status }) => ({ id, title, status })),
      counts: {
        missions: missions.length,
        reviews: reviews.length,
        findings: findings.length,
        messages: messages.length,
      },
      settings: config?.settings ?? {},
      leftBehind: [...(config?.leftBehind ?? []), ...(records?.leftBehind ?? [])],
      originals: originalsFolder(context.repository.stateDir),
    };
  },
});
