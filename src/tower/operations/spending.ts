import * as z from 'zod';
import { operation } from '../calls/operation';
import { success } from '../calls/output';
import { anyMissionId, missionIds } from '../calls/parameters';
import { forecast, forecastResult } from '../crew/forecast';
import { PEOPLE } from '../model/callers';
import { spendingResult, stringField, stringsField } from '../queries/results';
import { hasSpent, spendingOf, totalOf } from '../queries/spending';
import { DAYS_KEPT } from '../store/daily-spending';

export const spending = operation({
  description: 'Show tokens, cost and models for each day, mission and agent.',
  // Agents find the same figures in status and roster, and every tool that they are shown costs tokens.
  roles: PEOPLE,
  writes: false,
  survivesBadConfig: true,
  input: {
    missionId: anyMissionId.optional().describe('Only this mission, and no days'),
    days: z.int().min(1).max(DAYS_KEPT, `over the limit of ${DAYS_KEPT}`).default(7).describe('Days to list'),
    limit: z.int().min(1).max(1000, 'over the limit of 1000').default(20).describe('Missions to look at'),
    forecastFor: missionIds
      .optional()
      .describe('Also estimate the cost of the unstarted attempts among these missions'),
  },
  output: success({
    days: z
      .array(
        z.object({
          day: stringField('The local day, such as 2026-03-31'),
          spending: spendingResult,
          parts: z.array(spendingResult).describe('The same, for each preset and model'),
        }),
      )
      .describe('The latest days on which anything was spent, newest first. They include planners'),
    missions: z
      .array(
        z.object({
          id: stringField('Such as M1'),
          title: stringField('Its title'),
          spending: spendingResult,
          agents: z
            .array(z.object({ name: stringField('Its roster name'), spending: spendingResult }))
            .describe('Those of its agents that have spent anything'),
        }),
      )
      .describe('Those that have spent anything: open ones, then closed ones from the newest'),
    more: z.int().describe('How many missions `limit` left out'),
    forecast: forecastResult.optional(),
    warnings: stringsField('Archived missions whose files cannot be read').optional(),
  }),
  async run({ store, config }, { missionId, days, limit, forecastFor = [] }) {
    const ledger = await store.read();
    const { missions, archived } = ledger.state;
    const isAll = missionId === undefined;
    const rows = isAll ? (ledger.state.spending ?? []) : [];
    const latest = [...new Set(rows.map(({ day }) => day))].sort().reverse().slice(0, days);
    const page = isAll ? ledger.page(0, limit) : [ledger.mission(missionId)];
    const cost = forecast(
      ledger,
      config,
      forecastFor.map((id) => ledger.mission(id)),
    );
    return {
      ok: true,
      days: latest.map((day) => {
        const ofDay = rows.filter((row) => row.day === day);
        return { day, spending: totalOf(ofDay), parts: ofDay.map((row) => totalOf([row])) };
      }),
      missions: page.flatMap(({ id, title }) => {
        const { roster } = ledger.record(id);
        const agents = roster
          .map((agent) => ({ name: agent.name, spending: spendingOf([agent]) }))
          .filter((agent) => hasSpent(agent.spending));
        return agents.length > 0 ? { id, title, spending: spendingOf(roster), agents } : [];
      }),
      more: isAll ? Math.max(missions.length + archived.merged + archived.abandoned - limit, 0) : 0,
      ...(cost && { forecast: cost }),
      ...(ledger.unreadable.size > 0 && {
        warnings: [...ledger.unreadable.values()].map(({ detail }) => detail),
      }),
    };
  },
});
