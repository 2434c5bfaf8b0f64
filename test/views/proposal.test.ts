import assert from 'node:assert/strict';
import fc from 'fast-check';
import { missionDrafts } from '../../src/tower/operations/plan';
import { makePlan } from '../../src/tower/rules/planning';
import { TrackedFiles } from '../../src/tower/rules/tracked-files';
import {
  type Draft,
  linkedByKeys,
  tickedDrafts,
  unmetNeeds,
  withTicks,
} from '../../src/views/planning/proposal';

const SEEDED = { seed: 18, numRuns: 200 };

/** Each mission depends on some before it, by key in either case or by the id that it would get. */
const plans = fc
  .array(
    fc.record({ ticked: fc.boolean(), hasKey: fc.boolean(), deps: fc.array(fc.tuple(fc.nat(), fc.nat(2))) }),
    { minLength: 1, maxLength: 6 },
  )
  .map((rows) => {
    // Keys that Tower would make up itself, for other missions.
    const keyOf = (at: number) => (rows[at].hasKey ? `mission-${at + 2}` : undefined);
    const nameOf = (at: number, how: number) => [keyOf(at), keyOf(at)?.toUpperCase()][how] ?? `M${at + 1}`;
    return rows.map(({ ticked, deps }, at) => {
      const names = at === 0 ? [] : deps.map(([other, how]) => nameOf(other % at, how));
      const [draft] = missionDrafts.parse([{ title: `T${at}`, kind: 'survey', key: keyOf(at), deps: names }]);
      return { draft, ticked };
    });
  });

/** The titles that each mission would wait for once Tower has made it, by its own title. */
function created(drafts: Draft[]) {
  const situation = { existing: [], lastNumber: 0, tracked: new TrackedFiles([]), shared: [], at: '' };
  const { missions, problems } = makePlan(drafts as never, situation);
  assert.deepEqual(problems, []);
  const titleOf = (id: string) => missions.find((each) => each.id === id).title;
  return new Map(missions.map(({ title, deps }) => [title, deps.map(titleOf).sort()]));
}

const linked = (plan: Parameters<typeof linkedByKeys>[0]) =>
  linkedByKeys(
    plan,
    plan.map((_, at) => `M${at + 1}`),
  );

describe('a proposal with unticked missions', () => {
  it('keeps every dependency as it was meant, whether what is needed is ticked or what needs it is unticked', () => {
    fc.assert(
      fc.property(plans, (written) => {
        const meant = created(written.map(({ draft }) => draft));
        const plan = linked(written);
        const { missing, dependants } = unmetNeeds(plan);
        for (const mended of [withTicks(plan, missing, true), withTicks(plan, dependants, false)]) {
          assert.deepEqual(unmetNeeds(mended), { missing: [], dependants: [] });
          for (const [title, deps] of created(tickedDrafts(mended))) assert.deepEqual(deps, meant.get(title));
        }
      }),
      SEEDED,
    );
  });

  it('can always go on without them, and the other missions keep their order', () => {
    fc.assert(
      fc.property(plans, (written) => {
        const before = (all: Map<string, string[]>, title: string): string[] =>
          all.get(title).flatMap((dep) => [dep, ...before(all, dep)]);
        const meant = created(written.map(({ draft }) => draft));
        const made = created(tickedDrafts(linked(written)));
        assert.equal(made.size, written.filter(({ ticked }) => ticked).length);
        for (const title of made.keys()) {
          assert.deepEqual(
            new Set(before(made, title)),
            new Set(before(meant, title).filter((each) => made.has(each))),
          );
        }
      }),
      SEEDED,
    );
  });
});
