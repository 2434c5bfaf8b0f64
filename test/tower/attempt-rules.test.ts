import assert from 'node:assert/strict';
import fc from 'fast-check';
import { CodedError } from '../../src/platform/errors';
import { addSuccessor } from '../../src/tower/landing/successor';
import { inCycles } from '../../src/tower/rules/dependencies';
import { isOpen } from '../../src/tower/rules/lifecycle';
import { makePlan } from '../../src/tower/rules/planning';
import { TrackedFiles } from '../../src/tower/rules/tracked-files';
import { Archive } from '../../src/tower/store/archive';
import { addAttempt, chooseAttempt } from '../../src/tower/store/attempt-changes';
import { attemptsAt, rivalsOf, standingFor } from '../../src/tower/store/attempts';
import { emptyState } from '../../src/tower/store/format';
import { Ledger } from '../../src/tower/store/ledger';
import { changeDeps } from '../../src/tower/store/relations';
import { close } from '../../src/tower/store/transitions';
import { timeWork, workTime } from '../../src/tower/store/work-time';
import { scratchFolder } from '../support/scratch';

const archive = new Archive(scratchFolder());
const minute = (count: number) => new Date(count * 60_000).toISOString();

function plan(ledger: Ledger, deps: string[], attempts: number, folder: string) {
  const { state } = ledger;
  const draft = {
    title: 'Work',
    kind: 'build' as const,
    scope: [folder],
    tasks: [],
    deps,
    context: '',
    attempts,
  };
  const { missions } = makePlan([draft], {
    existing: state.missions,
    lastNumber: state.sequences.mission,
    tracked: new TrackedFiles([]),
    shared: [],
    standingFor: (id) => standingFor(ledger, id),
    at: ledger.now,
  });
  state.missions.push(...missions);
  state.sequences.mission += missions.length;
}

const STEPS = {
  plan: (ledger, one, other, count) =>
    plan(ledger, count % 2 ? [one.id] : [], 1 + (count % 3), count < 6 ? 'a' : 'b'),
  choose: (ledger, one) => chooseAttempt(ledger, one),
  again: (ledger, one) => addAttempt(ledger, one, {}),
  abandon: (ledger, one) => isOpen(one) && close(ledger, one, 'abandoned'),
  merge: (ledger, one) => isOpen(one) && (one.chosen ?? !one.attempts) && close(ledger, one, 'merged'),
  undo: (ledger, one) => !isOpen(one) && !one.undoneBy && addSuccessor(ledger, one.id, undefined),
  depend: (ledger, one, other) => isOpen(one) && changeDeps(ledger, one, [...one.deps, other.id]),
};

function assertSound(ledger: Ledger) {
  // To wait for one attempt is to wait for any of them, so a cycle through a sibling is a cycle.
  const asOne = ledger.openMissions.map((mission) => ({
    id: mission.id,
    deps: ledger
      .openDepsOf(mission)
      .flatMap((id) => [id, ...rivalsOf(ledger, ledger.mission(id)).map((rival) => rival.id)]),
  }));
  assert.deepEqual([...inCycles(asOne)], []);
  for (const mission of ledger.openMissions) {
    const rivals = rivalsOf(ledger, mission).map(({ id }) => id);
    assert.ok(!mission.chosen || rivals.length === 0, `${mission.id} is chosen beside a rival`);
    assert.ok(
      rivals.every((id) => mission.attempts.includes(id)),
      `${mission.id} does not list a rival`,
    );
    assert.ok(mission.orderDeps.every((id) => mission.deps.includes(id)));
    for (const lost of ledger.abandonedDepsOf(mission)) {
      const heirs = attemptsAt(ledger, ledger.mission(lost)).filter(
        (each) => each.status !== 'abandoned' && !each.undoneBy,
      );
      assert.equal(heirs.length, 0, `${mission.id} is stranded on ${lost}`);
    }
  }
}

describe('attempts, whatever is done to them', () => {
  it('leave at most one chosen, no cycle, and no dependant on a loser', () => {
    const step = fc.tuple(fc.constantFrom(...Object.keys(STEPS)), fc.nat(), fc.nat(), fc.nat(11));
    const property = fc.property(fc.array(step, { maxLength: 25, size: 'max' }), (steps) => {
      let ledger = new Ledger(emptyState(), archive, minute(0));
      plan(ledger, [], 2, 'a');
      for (const [name, one, other, count] of steps) {
        const trial = ledger.copy();
        const { missions } = trial.state;
        try {
          STEPS[name](trial, missions[one % missions.length], missions[other % missions.length], count);
          ledger = trial;
        } catch (error) {
          if (!(error instanceof CodedError)) throw error;
        }
        assertSound(ledger);
      }
    });
    fc.assert(property, { seed: 19, numRuns: 300 });
  });
});

describe("a mission's time", () => {
  it('counts while an agent runs, until its last sign of life if its host dies, and never goes back', () => {
    const state = emptyState();
    plan(new Ledger(state, archive, minute(0)), [], 1, 'a');
    const [mission] = state.missions;
    const at = (count: number, agent) => {
      state.roster = [{ missionId: 'M1', role: 'worker', ...agent }];
      timeWork(state, minute(count));
    };
    const minutesAt = (count: number) => workTime(mission, minute(count)) / 60_000;
    assert.equal(workTime(mission, minute(5)), undefined);
    at(10, { state: 'starting' });
    at(11, { state: 'running' });
    at(13, { state: 'idle' });
    at(60, { state: 'running' });
    assert.deepEqual([minutesAt(62), minutesAt(30)], [5, 3]);
    at(900, { state: 'interrupted', stoppedWithHost: true, lastActivity: minute(64) });
    assert.equal(minutesAt(999), 7);
  });
});
