import * as z from 'zod';
import { operation } from '../calls/operation';
import { successOrRefusal } from '../calls/output';
import { line } from '../calls/parameters';
import { reconcilePushed } from '../landing/reconcile';
import { THE_TOWER } from '../model/callers';
import { lookAtPullRequests } from '../pull-requests/sync';
import { stringField, stringsField } from '../queries/results';
import { syncBase } from '../remote/sync';
import { chooseBase } from '../runtime/base';

export const sync = operation({
  description:
    'Fetch the base from its remote and fast-forward it. Checks pull requests, and closes pushed missions that are now merged.',
  roles: THE_TOWER,
  writes: true,
  idempotent: true,
  openWorld: true,
  // In the host it has the editor's sign-in to the forge.
  long: 'shared',
  // It may bring the correction of a broken .tower/config.json, or the commit whose settings are to be trusted.
  survivesBadConfig: true,
  input: { base: line.optional().describe("Default: the repository's base") },
  output: successOrRefusal({
    base: stringField('The local branch'),
    upstream: stringField('The branch that it follows, such as origin/main'),
    before: stringField('Its commit before'),
    after: stringField('Its commit now'),
    behind: z.int().describe('Commits that it was behind, and now has'),
    ahead: z.int().describe('Commits that the upstream lacks'),
    closed: stringsField('The missions that were recorded as merged'),
    warnings: stringsField('Why a pull request could not be read, or its mission not closed').optional(),
  }),
  async run(context, { base: named }) {
    const before = await context.store.read();
    const base =
      named === undefined && before.state.base ? before.state.base : await chooseBase(context, named);
    const pushed = before.openMissions.filter((mission) => mission.pushed).map(({ id }) => id);
    const synced = await syncBase(context, base);
    const warnings = await lookAtPullRequests(context, base);
    if (!synced.ok) return synced;
    await reconcilePushed(context);
    const after = await context.store.read();
    const closed = pushed.filter((id) => after.findMission(id)?.status === 'merged');
    return { ...synced, closed, ...(warnings.length > 0 && { warnings }) };
  },
});
