// Picks a step, takes it, and checks the invariants.
import { type Caller, EDITOR, TERMINAL, TOWER } from '../../../src/tower/model/callers';
import { type Gained, INVARIANTS, type Outcome } from './invariants';
import type { Turn } from './step';
import { PLAN, STEPS } from './steps';
import type { World } from './world';

/** How often each operation succeeded, with `refused` for all that did not and `merged` for the merges. */
export type Tally = Record<string, number>;

export async function takeStep(world: World, tally: Tally) {
  const { dice, open } = world;
  if (open.length < 3) return call(PLAN, TOWER, { id: undefined, mission: undefined, world, dice }, tally);

  const mission = dice.pick(dice.chance(90) ? open : world.missions);
  const turn = { id: mission.id, mission, world, dice };
  const step = pickStep(turn);
  if ('act' in step) return step.act(turn);
  const rightful = step.by === 'editor' ? EDITOR : ((step.by && world.agent(mission, step.by)) ?? TOWER);
  const agents = world.agents.filter(({ missionId }) => open.some(({ id }) => id === missionId));
  return call(
    step,
    dice.chance(85) ? rightful : dice.pick([TOWER, TERMINAL, EDITOR, ...agents]),
    turn,
    tally,
  );
}

function pickStep(turn: Turn) {
  const phase = turn.world.phaseOf(turn.mission);
  const possible = Object.values(STEPS).filter((step) => step.when?.(turn) ?? true);
  const tickets = possible.flatMap((step) =>
    Array.from({ length: (step.weight[phase] ?? 0) + (step.weight.any ?? 0) }, () => step),
  );
  return turn.dice.pick(tickets);
}

async function call(step, caller: Caller, turn: Turn, tally: Tally) {
  const { world } = turn;
  const { fixture, missions, base } = world;
  const state = fixture.stateDir.has('state.json') ? fixture.stateDir.read('state.json') : '';
  const args = step.args(turn);
  let result, error;
  try {
    result = await fixture.callUntyped(step.operation, args, caller);
  } catch (thrown) {
    error = thrown;
  }
  if (result?.ok) await step.after?.(result, turn, args);
  for (const { missionId } of result?.failed ?? []) world.setAside.add(missionId);

  const status = await fixture.must('status', { limit: 100 });
  const gained = gainedByBase(world);
  world.missions = status.missions;
  world.base = gained.at(-1)?.commit ?? base;
  const outcome: Outcome = {
    isAllowed: step.allowed(caller, turn.id),
    result,
    error,
    before: { missions, state, base },
    total: status.total,
    gained,
    merges: gained.filter(({ commit }) => commit !== result?.revertCommit),
  };
  const answer = error?.message ?? JSON.stringify(result).slice(0, 300);
  checkInvariants(outcome, world, `${caller.role} ${step.operation} ${JSON.stringify(args)}: ${answer}`);

  const counted = result?.ok ? step.operation : 'refused';
  tally[counted] = (tally[counted] ?? 0) + 1;
  tally.merged = (tally.merged ?? 0) + outcome.merges.length;
}

function gainedByBase({ repo, base }: World): Gained[] {
  const lines = repo
    .git('rev-list', '--first-parent', '--reverse', '--parents', 'main', `^${base}`)
    .split('\n');
  return lines.filter(Boolean).map((line) => {
    const [commit, parent, tip] = line.split(' ');
    return { commit, parent, tip };
  });
}

function checkInvariants(outcome: Outcome, world: World, description: string) {
  for (const [name, check] of Object.entries(INVARIANTS)) {
    try {
      check(outcome, world);
    } catch (cause) {
      throw new Error(`Broken: ${name}\nAfter: ${description}\n${cause.message}`, { cause });
    }
  }
}
