import { operation } from '../calls/operation';
import { success } from '../calls/output';
import { anyMissionId, filledText, line, oneOf, text } from '../calls/parameters';
import { EVERYONE } from '../model/callers';
import { type Finding, FINDING_TYPES, SEVERITIES } from '../model/records';
import { findingResult } from '../queries/results';
import { updateWithinLimit } from '../runtime/state-size';

export const finding = operation({
  description: 'Record a problem or idea outside the work at hand. It blocks nothing.',
  roles: EVERYONE,
  writes: true,
  needsNoTrust: true,
  additive: true,
  input: {
    type: oneOf(FINDING_TYPES).describe('Its kind'),
    title: line.describe('One line'),
    summary: filledText.describe('What is wrong or could be better'),
    details: text.optional().describe('Evidence'),
    severity: oneOf(SEVERITIES).optional().describe('How much it matters'),
    location: line.optional().describe('path or path:line'),
    suggestedFix: text.optional().describe('What would fix it'),
    missionId: anyMissionId.optional().describe('Related mission; default yours'),
  },
  output: success({ finding: findingResult.describe('As recorded') }),
  run: (context, input) =>
    updateWithinLimit(context, (ledger) => {
      const { caller } = context;
      const missionId = input.missionId ?? caller.missionId;
      const mission = missionId === undefined ? undefined : ledger.mission(missionId);
      const id = ledger.nextId('finding');
      const recorded: Finding = {
        id,
        ...input,
        missionId,
        status: 'open',
        author: caller.name,
        notes: [],
        at: ledger.now,
      };
      ledger.state.findings.push(recorded);
      ledger.log(mission, `finding ${id}: ${input.title}`);
      return { ok: true, finding: findingResult.parse(recorded) };
    }),
});
