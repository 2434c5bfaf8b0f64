import * as z from 'zod';
import { CodedError } from '../../platform/errors';
import { step } from '../../platform/remedy';
import { operation } from '../calls/operation';
import { success } from '../calls/output';
import { anyMissionId, filledText, line, oneOf } from '../calls/parameters';
import { EVERYONE, THE_TOWER } from '../model/callers';
import { invalidArguments } from '../model/errors';
import { type Finding, FINDING_STATUSES, FINDING_TYPES, SEVERITIES } from '../model/records';
import { askTheTower } from '../model/steps';
import { findingResult } from '../queries/results';
import { type Context, update } from '../runtime/context';
import { updateWithinLimit } from '../runtime/state-size';
import type { Ledger } from '../store/ledger';
import { planFinding, setFindingStatus } from '../store/planned-findings';

export const findings = operation({
  description: 'List findings. With id, read one. Anyone but a reviewer may change it with status or note.',
  roles: EVERYONE,
  writes: true,
  needsNoTrust: true,
  restricted: { remove: THE_TOWER },
  input: {
    id: line.optional().describe('Finding id, such as F1'),
    status: oneOf(FINDING_STATUSES).optional().describe('With id: the new status. Without: a filter'),
    note: filledText.optional().describe('With id: add a note'),
    plannedAs: anyMissionId.optional().describe('With id: the mission whose merge fixes it'),
    remove: z.boolean().optional().describe('Tower only. With id: delete it for good'),
    type: oneOf(FINDING_TYPES).optional().describe('Filter'),
    severity: oneOf(SEVERITIES).optional().describe('Filter'),
    missionId: anyMissionId.optional().describe('Filter'),
    offset: z.int().min(0).default(0).describe('Findings to skip'),
    limit: z.int().min(1).max(1000, 'over the limit of 1000').default(100).describe('Findings to list'),
  },
  output: success({
    findings: z.array(findingResult).describe('Those listed'),
    total: z.int().describe('All that match'),
    finding: findingResult.optional().describe('The one that `id` named'),
  }),
  async run(context, { id, note, plannedAs, remove, offset, limit, ...filters }) {
    const { status } = filters;
    if (id === undefined) {
      if (note !== undefined) throw invalidArguments(['note: needs the id of a finding']);
      if (plannedAs !== undefined) throw invalidArguments(['plannedAs: needs the id of a finding']);
      if (remove) throw invalidArguments(['remove: needs the id of a finding']);
      const matches = (await context.store.read()).state.findings.filter((each) =>
        (['status', 'type', 'severity', 'missionId'] as const).every(
          (key) => (filters[key] ?? each[key]) === each[key],
        ),
      );
      return {
        ok: true,
        findings: matches.slice(offset, offset + limit).map((each) => findingResult.parse(each)),
        total: matches.length,
      };
    }
    if (remove) return removeFinding(context, id);
    if ((status ?? note ?? plannedAs) === undefined) return only(lookUp(await context.store.read(), id));
    if (context.caller.role === 'reviewer') {
      throw new CodedError(
        'not-authorized',
        'A reviewer may read and record findings, but not change them.',
        { steps: askTheTower(context.caller) },
      );
    }
    const save = note === undefined ? update : updateWithinLimit;
    return save(context, (ledger) => {
      const found = lookUp(ledger, id);
      if (status !== undefined) setFindingStatus(ledger, found, status);
      if (plannedAs !== undefined) planFinding(found, ledger.mission(plannedAs));
      if (note !== undefined) found.notes.push(note);
      ledger.log(undefined, `finding ${found.id} is ${found.status}`);
      return only(found);
    });
  },
});

/** Findings are never archived, so this is how they give their room in the state back. */
function removeFinding(context: Context, id: string): Promise<ReturnType<typeof only>> {
  if (!THE_TOWER.includes(context.caller.role)) {
    throw new CodedError('not-authorized', 'Only the tower may remove a finding.', {
      steps: askTheTower(context.caller),
    });
  }
  return update(context, (ledger) => {
    const found = lookUp(ledger, id);
    ledger.state.findings = ledger.state.findings.filter((each) => each !== found);
    ledger.log(undefined, `finding ${found.id} removed: ${found.title}`);
    return only(found);
  });
}

function only(stored: Finding): { ok: true; finding: Finding; findings: Finding[]; total: number } {
  const finding = findingResult.parse(stored);
  return { ok: true, finding, findings: [finding], total: 1 };
}

function lookUp({ state }: Ledger, id: string): Finding {
  const found = state.findings.find((each) => each.id === id.toUpperCase());
  if (found) return found;
  throw new CodedError('finding-not-found', `There is no finding ${id}.`, {
    steps: [step('List the findings.', 'findings')],
  });
}
