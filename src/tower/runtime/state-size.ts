import { CodedError } from '../../platform/errors';
import { inMiB, LIMITS } from '../../platform/limits';
import { phrase } from '../../platform/phrase';
import { step, type Step } from '../../platform/remedy';
import type { Caller } from '../model/callers';
import type { State } from '../model/records';
import { isOpen } from '../rules/lifecycle';
import type { Ledger } from '../store/ledger';
import { readMailStep } from '../store/mail';
import { type Context, update } from './context';

function bytesOf(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}

/**
 * `update`, refused if it grows the state past its limit. Use it only for what adds a caller's text: landing,
 * closing and tearing down must work at any size, since they are how the state shrinks.
 */
export function updateWithinLimit<T>(context: Context, change: (ledger: Ledger) => T): Promise<T> {
  return update(context, (ledger) => {
    const before = JSON.stringify(ledger.state);
    const result = change(ledger);
    const after = bytesOf(ledger.state);
    if (after <= LIMITS.stateBytes || after <= Buffer.byteLength(before)) return result;
    throw new CodedError(
      'invalid-argument',
      `This would take Tower's state over the limit of ${inMiB(LIMITS.stateBytes)}. Nothing was stored.`,
      { steps: [wayToShrink(JSON.parse(before) as State, context.caller)] },
    );
  });
}

/** Refuses at once what even an empty state could not hold, such as a long message to hundreds of agents. */
export function assertFits(bytes: number): void {
  if (bytes <= LIMITS.stateBytes) return;
  throw new CodedError(
    'invalid-argument',
    `This alone is over the limit of ${inMiB(LIMITS.stateBytes)} for Tower's state. Nothing was stored. Make it shorter.`,
  );
}

/** How to free the part of the state that takes the most room. */
function wayToShrink(state: State, caller: Caller): Step {
  const { missions, reviews, findings, messages } = state;
  const closed = new Set(missions.filter((mission) => !isOpen(mission)).map(({ id }) => id));
  const bytesOfMissions = (areClosed: boolean): number =>
    bytesOf(missions.filter(({ id }) => closed.has(id) === areClosed)) +
    bytesOf(reviews.filter(({ missionId }) => closed.has(missionId) === areClosed));
  const ways: [bytes: number, way: Step][] = [
    [bytesOfMissions(false), step('Open missions take the most room. Land or abandon some, then tear down.')],
    [bytesOfMissions(true), step('Closed missions take the most room. Tear them down.', 'teardown')],
    [bytesOf(findings), removeFindingStep(findings)],
    [
      bytesOf(messages),
      readMailStep(
        state,
        heaviest(messages, ({ to }) => to),
        caller,
      ),
    ],
  ];
  return ways.reduce((most, way) => (way[0] > most[0] ? way : most))[1];
}

function removeFindingStep(findings: State['findings']): Step {
  const settled = findings.filter(({ status }) => status !== 'open');
  const id = heaviest(settled.length > 0 ? settled : findings, (finding) => finding.id);
  const text = phrase('Findings take the most room. Remove those that you no longer need, such as {0}.', id);
  return step(text, 'findings', { id, remove: true });
}

/** The key whose items take the most room. */
function heaviest<T>(items: readonly T[], keyOf: (item: T) => string): string {
  const sizes = new Map<string, number>();
  for (const item of items) sizes.set(keyOf(item), (sizes.get(keyOf(item)) ?? 0) + bytesOf(item));
  return [...sizes].sort(([, a], [, b]) => b - a)[0]?.[0] ?? '';
}
