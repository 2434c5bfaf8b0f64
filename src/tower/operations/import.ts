import * as z from 'zod';
import { operation } from '../calls/operation';
import { successOrRefusal } from '../calls/output';
import { applyImport } from '../import/apply';
import { originalsFolder } from '../import/originals';
import { planImport } from '../import/plan';
import { PEOPLE } from '../model/callers';
import { missionResult, stringField, stringsField } from '../queries/results';

export const importDshTower = operation({
  description:
    "Take over the dsh-tower plugin's missions, reviews, findings, archive and settings, and keep the originals.",
  roles: PEOPLE,
  writes: true,
  survivesBadConfig: true,
  input: { yes: z.boolean().optional().describe('Import. Without it, only say what would happen') },
  output: successOrRefusal({
    outcome: z.enum(['nothing-to-import', 'preview', 'imported']).describe('What happened'),
    base: stringField('Null where no missions are taken over').nullable(),
    missions: z
      .array(missionResult.pick({ id: true, title: true, status: true }))
      .describe('The missions taken over'),
    counts: z
      .record(z.enum(['missions', 'reviews', 'findings', 'messages']), z.int())
      .describe('How many of each'),
    settings: z.record(z.string(), z.unknown()).describe('The settings taken over'),
    leftBehind: stringsField('What cannot be carried over'),
    originals: stringField("The folder for the copies of dsh-tower's files"),
  }),
  async run(context, { yes }) {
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
