import * as z from 'zod';
import { quoted } from '../../platform/text';
import { operation } from '../calls/operation';
import { success } from '../calls/output';
import { filledText, line, oneOf } from '../calls/parameters';
import { AGENT_NAMES, chooseAgent } from '../crew/choice';
import { noHost } from '../crew/hosting';
import { PEOPLE } from '../model/callers';
import { missionResult, stringField, stringsField } from '../queries/results';
import { missionDrafts } from './plan';

export const propose = operation({
  description: 'Have a read-only agent study the repository and propose missions for a goal. Stores nothing.',
  next: ['plan'],
  roles: PEOPLE,
  writes: false,
  openWorld: true,
  long: 'shared',
  input: {
    goal: filledText.describe('What you want done'),
    agent: oneOf(AGENT_NAMES).optional().describe("The planner's agent; default the settings'"),
    model: line.optional().describe("That agent's model"),
  },
  output: success({
    missions: z
      .array(
        missionResult.pick({ title: true, scope: true, kind: true, deps: true, context: true }).extend({
          tasks: stringsField('Checkable steps'),
          base: stringField('The branch to land on').optional(),
          from: stringField('A branch whose work it starts with').optional(),
          key: stringField('Its name in `deps`').optional(),
        }),
      )
      .describe('A plan, or none'),
    summary: stringField("The planner's closing summary"),
    warnings: stringsField('What its caller should know, such as that there was no sandbox').optional(),
  }),
  needsHost: () => true,
  async run(context, { goal, ...asked }) {
    if (!context.crew) throw noHost();
    const { lastWords, plan, warnings } = await context.crew.consult(
      context,
      `Plan missions for this goal.\n\n${quoted(goal)}`,
      chooseAgent(context.config, 'planner', asked),
    );
    return {
      ok: true,
      missions: plan === undefined ? [] : missionDrafts.parse(plan),
      summary: lastWords,
      warnings,
    };
  },
});
