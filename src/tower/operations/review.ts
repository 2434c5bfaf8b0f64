import * as z from 'zod';
import { CodedError, RUN_DOCTOR } from '../../platform/errors';
import { phrase, type Phrase } from '../../platform/phrase';
import { assertNoAgentsShell } from '../calls/identity';
import { operation } from '../calls/operation';
import { success } from '../calls/output';
import { fields, filePath, filledText, missionId, oneOf, oneOrMany } from '../calls/parameters';
import { describeReviewComment } from '../crew/briefing';
import { branchRef } from '../git/refs';
import { isPerson, PEOPLE } from '../model/callers';
import { invalidArguments } from '../model/errors';
import type { Mission, Review } from '../model/records';
import { spawnStep } from '../model/steps';
import { missionStatus, reviewResult, stringsField } from '../queries/results';
import { isApproving } from '../rules/approval';
import { assertNoIntent, assertOpen, covers } from '../rules/lifecycle';
import { type Context, update } from '../runtime/context';
import { updateWithinLimit } from '../runtime/state-size';
import type { Ledger } from '../store/ledger';
import { notifyAgent, notifyTower, wakeBy } from '../store/mail';
import { setStatus, stopAtLimit } from '../store/transitions';

const located = fields({
  text: filledText.describe('What is wrong, and what would fix it'),
  file: filePath.optional().describe('Path in the repository'),
  line: z.int().min(1).optional().describe('Line number'),
});

const remark = z.preprocess(
  (value: string | z.input<typeof located>) => (typeof value === 'string' ? { text: value } : value),
  located,
);

export const review = operation({
  description:
    'Give your verdict on the commit that you were given. Unless it is clean, the findings go to the worker.',
  roles: [...PEOPLE, 'reviewer'],
  writes: true,
  needsNoTrust: true,
  additive: true,
  restricted: { commit: PEOPLE },
  ownMissionOnly: true,
  input: {
    missionId,
    status: oneOf(['clean', 'p1', 'p2']).describe('p1: harmful faults. p2: smaller ones'),
    merge: oneOf(['merge', 'fix-then-merge', 'hold']).describe('What should happen'),
    findings: oneOrMany(remark).optional().describe('What must change'),
    commit: z
      .string()
      .regex(/^[0-9a-f]{40,64}$/, 'must be a full commit id')
      .optional()
      .describe('People only. The commit that was looked at'),
  },
  output: success({
    review: reviewResult.describe('As recorded'),
    missionStatus: missionStatus.describe("The mission's status now"),
    warnings: stringsField('Says so if the verdict is not on the last commit'),
  }),
  async run(context, { missionId: id, status, merge, findings = [], commit: named }) {
    const { caller } = context;
    const byPerson = isPerson(caller);
    const seen = byPerson ? await commitSeen(context, id, named) : undefined;
    assertNoAgentsShell(context);
    if (isApproving({ status, merge })) assertConfirmed(context, id, named);
    const { worktree } = (await context.store.read()).mission(id);
    const tip = worktree && (await context.history.resolve(branchRef(worktree.branch)));
    // A bare verdict is stored at any size, since a landing may wait for it.
    const save = findings.length > 0 ? updateWithinLimit : update;
    return save(context, (ledger) => {
      const mission = ledger.mission(id);
      assertOpen(mission);
      assertNoIntent(mission);
      const commit = seen ?? ledger.agent(caller.name).reviewing;
      if (commit === undefined) {
        throw new CodedError('invalid-transition', `${id} has no branch to review.`, { steps: [RUN_DOCTOR] });
      }
      if (named !== undefined && named !== commit) {
        throw invalidArguments([`commit: you were given ${commit}`]);
      }

      const verdict: Review = {
        id: ledger.nextId('review'),
        missionId: id,
        reviewer: caller.name,
        byPerson,
        commit,
        status,
        merge,
        findings,
        at: ledger.now,
      };
      ledger.state.reviews.push(verdict);
      ledger.log(mission, `reviewed ${commit.slice(0, 8)}: ${status}, ${merge}`);
      if (!byPerson) {
        notifyTower(
          ledger,
          mission,
          `${id} was reviewed: ${status}, ${merge}`,
          listFindings(verdict),
          'review',
        );
      }
      if (status !== 'clean') sendBack(context, ledger, mission, verdict);
      const warnings = tip && !covers(mission, commit, tip) ? [outdated(commit, tip)] : [];
      if (byPerson && status === 'clean' && merge !== 'merge' && !context.config['review.requireReview']) {
        warnings.push(
          phrase(
            'Reviews are not required here, so this does not stop a merge. A finding would send it back.',
          ),
        );
      }
      return { ok: true, review: reviewResult.parse(verdict), missionStatus: mission.status, warnings };
    });
  },
});

/** Any other verdict can only keep a mission from merging, so it needs no proof that a person gave it. */
function assertConfirmed({ caller }: Context, id: string, commit?: string): void {
  if (caller.role !== 'terminal' || (commit !== undefined && commit === caller.confirmedCommit)) return;
  throw new CodedError(
    'not-authorized',
    `That verdict is an approval. A person gives it with \`tower approve ${id}\` at a terminal, or in the editor.`,
  );
}

function outdated(reviewed: string, tip: string): Phrase {
  return phrase(
    'This verdict is on {0}, but the branch is at {1} now. Read its changes again, then give another.',
    reviewed.slice(0, 8),
    tip.slice(0, 8),
  );
}

async function commitSeen(
  { store, history }: Context,
  id: string,
  named?: string,
): Promise<string | undefined> {
  const { worktree } = (await store.read()).mission(id);
  if (!worktree) {
    throw new CodedError('invalid-transition', `${id} has no branch to review.`, { steps: [spawnStep(id)] });
  }
  const commit = await history.resolve(`${named ?? `refs/heads/${worktree.branch}`}^{commit}`);
  if (commit === undefined) {
    throw invalidArguments([`commit: ${named ?? worktree.branch} does not exist`]);
  }
  return commit;
}

function listFindings({ findings }: Review): string {
  return (
    findings.map((finding) => `- ${describeReviewComment(finding)}`).join('\n') || 'No findings were listed.'
  );
}

function sendBack({ caller, config }: Context, ledger: Ledger, mission: Mission, verdict: Review): void {
  if (mission.status === 'completed') setStatus(ledger, mission, 'active');
  notifyAgent(ledger, mission, 'worker', {
    subject: `The review of ${mission.id} asks for changes (${verdict.status})`,
    body: `${listFindings(verdict)}\n\nFix these, commit, and complete the mission again.`,
    author: verdict.reviewer,
    wake: wakeBy(caller),
  });
  const most = config['review.maxRounds'];
  if (!verdict.byPerson && ++mission.spent.rounds >= most) {
    stopAtLimit(ledger, mission, 'review.maxRounds', most);
  }
}
