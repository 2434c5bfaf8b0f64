// Picks a step, takes it, and checks the invariants.
import { type Caller, EDITOR, TERMINAL, TOWER } from '../../../src/tower/model/callers';
import { INVARIANTS } from './invariants';
import { findChanges, type Outcome, refusalsIn } from './outcome';
import type { Turn } from './step';
import { PLAN, STEPS } from './steps';
import type { Tally } from './tally';
import type { World } from './world';

export async function takeStep(world: World, tally: Tally) {
  const { dice, open } = world;
  if (open.length < 3) return call(PLAN, TOWER, { id: undefined, mission: undefined, world, dice }, tally);

  const mission = dice.pick(dice.chance(90) ? open : world.missions);
  const turn = { id: mission.id, mission, world, dice };
  const [name, step] = pickStep(turn);
  if ('act' in step) {
    const done = step.act(turn);
    world.trail.push(`${name} (${mission.id}): ${done}`);
    world.branches = world.reader.readAll();
    return tally.add('actions', name);
  }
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
  const possible = Object.entries(STEPS).filter(([, step]) => step.when?.(turn) ?? true);
  const tickets = possible.flatMap((row) => {
    const [, { weight }] = row;
    return Array.from({ length: (weight[phase] ?? 0) + (weight.any ?? 0) }, () => row);
  });
  return turn.dice.pick(tickets);
}

async function call(step, caller: Caller, turn: Turn, tally: Tally) {
  const { id, world } = turn;
  const { fixture, missions, branches } = world;
  const { operation } = step;
  const state = fixture.stateDir.has('state.json') ? fixture.stateDir.read('state.json') : '';
  const before = { missions, branches, state };
  const args = step.args(turn);
  let result, error;
  try {
    result = await fixture.callUntyped(operation, args, caller);
  } catch (thrown) {
    error = thrown;
  }
  const refusals = refusalsIn({ id, result });
  const answer = error?.message ?? refusals.map((each) => `${each.id} ${each.codes.join()}`).join('; ');
  world.trail.push(`${caller.role} ${operation} ${JSON.stringify(args)}: ${answer || 'ok'}`);
  if (result?.ok) await step.after?.(result, turn, args);

  const status = await fixture.must('status', { limit: 100 });
  // Tower lists closed missions by the clock, which a seed does not repeat.
  world.missions = status.missions.toSorted((a, b) => a.id.localeCompare(b.id, 'en', { numeric: true }));
  world.branches = world.reader.readAll();
  const outcome: Outcome = {
    ...{ operation, id, result, error, before, total: status.total },
    isAllowed: step.allowed(caller, id, args),
    ...findChanges(world, before, result?.revertCommit),
  };
  checkInvariants(outcome, world);
  tally.addCall(outcome, world);

  for (const base of Object.values(world.bases)) base.moveTo(world.branches[base.name].tip);
  if (outcome.landings.length > 0) world.lastLandedBy = world.settings.merge.strategy;
  for (const refusal of ['land', 'complete'].includes(operation) ? refusals : []) {
    for (const code of refusal.codes) world.accounts[refusal.id].refusedFor.add(code);
  }
}

function checkInvariants(outcome: Outcome, world: World) {
  for (const [name, check] of Object.entries(INVARIANTS)) {
    try {
      check(outcome, world);
    } catch (cause) {
      const answer = JSON.stringify(outcome.result ?? outcome.error).slice(0, 1000);
      throw new Error(`Broken: ${name}\n${cause.message}\nThe last call gave: ${answer}`, { cause });
    }
  }
}
