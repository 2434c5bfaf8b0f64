import { operation } from '../calls/operation';
import { filledText } from '../calls/parameters';
import { quoted } from '../crew/briefing';
import { noHost } from '../crew/hosting';
import { PEOPLE } from '../model/callers';
import { missionDrafts } from './plan';

export const propose = operation({
  description:
    'Have a read-only agent study the repository and propose missions for a goal. Stores nothing. Next: tower_plan.',
  roles: PEOPLE,
  writes: false,
  long: 'shared',
  input: { goal: filledText.describe('What you want done') },
  needsHost: () => true,
  async run(context, { goal }) {
    if (!context.crew) throw noHost();
    const { lastWords, plan } = await context.crew.consult(
      context,
      `Plan missions for this goal.\n\n${quoted(goal)}`,
    );
    return {
      ok: true as const,
      missions: plan === undefined ? [] : missionDrafts.parse(plan),
      summary: lastWords,
    };
  },
});
