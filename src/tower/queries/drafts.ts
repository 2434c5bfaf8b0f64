import { LIMITS } from '../../platform/limits';
import { pathsOf } from '../git/status';
import { invalidArguments } from '../model/errors';
import type { Origin } from '../model/records';
import type { PlannedDraft } from '../rules/planning';
import { literalGlob } from '../rules/scope';
import { missionBase } from '../runtime/base';
import type { Context } from '../runtime/context';
import type { Ledger } from '../store/ledger';

type GivenDraft = Omit<PlannedDraft, 'tasks' | 'origin'> & { tasks: string[]; from?: string };

/** Looks up the branches that a plan names. `tracked` has every file that its scopes could match. */
export async function resolveDrafts(
  context: Context,
  ledger: Ledger,
  repositoryBase: string,
  given: readonly GivenDraft[],
): Promise<{ drafts: PlannedDraft[]; tracked: string[] }> {
  const { history } = context;
  const bases = new Map<string | undefined, { base?: string; tip: string }>();
  for (const named of new Set(given.map(({ base }) => base))) {
    const base = await missionBase(context, ledger, repositoryBase, named);
    bases.set(named, { base, tip: (await history.baseTip(base ?? repositoryBase)).commit });
  }
  const listings = await Promise.all([...bases.values()].map(({ tip }) => history.files(tip)));

  const drafts: PlannedDraft[] = [];
  for (const [index, { from, ...draft }] of given.entries()) {
    const { base, tip = '' } = bases.get(draft.base) ?? {};
    const tasks = draft.tasks.map((item) => ({ text: item.trim(), status: 'open' as const }));
    const work =
      from === undefined ? undefined : await existingWork(context, `missions[${index}]`, draft, from, tip);
    if (work) listings.push(work.files);
    drafts.push({ ...draft, base, tasks, origin: work?.origin, scope: work?.scope ?? draft.scope });
  }
  return { drafts, tracked: listings.flat() };
}

/** Without a scope of its own, a mission made from a branch may change the files that the branch has. */
async function existingWork(
  { history }: Context,
  place: string,
  { kind, scope }: Pick<GivenDraft, 'kind' | 'scope'>,
  from: string,
  baseTip: string,
): Promise<{ origin: Origin; scope: string[]; files: string[] }> {
  const refusal = (problem: string): Error => invalidArguments([`${place}.from: ${problem}`]);
  if (kind === 'survey') throw refusal('a survey has no work of its own; give the branch as its base');
  const commit =
    (await history.resolve(`refs/heads/${from}^{commit}`)) ?? (await history.resolve(`${from}^{commit}`));
  if (commit === undefined) throw refusal(`there is no branch ${from}`);
  const start = await history.mergeBase(baseTip, commit);
  if (start === undefined) {
    throw refusal(
      `${from} shares no history with the base; in a shallow clone, run \`git fetch --unshallow\``,
    );
  }
  if (start === commit) {
    throw refusal(
      `${from} has no commit that the base lacks; give the branch that it is to land on as the base`,
    );
  }
  const files = pathsOf(await history.changes(start, commit));
  if (scope.length === 0 && files.length > LIMITS.listItems) {
    throw refusal(`${from} changes over ${LIMITS.listItems} files; give a scope`);
  }
  return { origin: { commit, start }, scope: scope.length > 0 ? scope : files.map(literalGlob), files };
}
