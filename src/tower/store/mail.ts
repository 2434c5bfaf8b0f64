import { type Caller, isPerson, TOWER_NAME } from '../model/callers';
import type { Agent, Message, Mission } from '../model/records';
import type { Ledger } from './ledger';

type Letter = Pick<Message, 'from' | 'to' | 'subject' | 'body' | 'missionId' | 'commit' | 'wake'>;

export function post(ledger: Ledger, letter: Letter): Message {
  const message = { id: ledger.nextId('message'), ...letter, at: ledger.now, read: false };
  ledger.state.messages.push(message);
  return message;
}

/** Tells the tower that a mission needs it. */
export function notifyTower(ledger: Ledger, mission: Mission, subject: string, body: string): void {
  post(ledger, { from: mission.owner ?? TOWER_NAME, to: TOWER_NAME, missionId: mission.id, subject, body });
}

/** Writes to the mission's worker or reviewer, if it has one. A person's request also lifts a person's stop. */
export function notifyAgent(
  ledger: Ledger,
  mission: Mission,
  role: Agent['role'],
  letter: Pick<Letter, 'subject' | 'body' | 'commit' | 'wake'>,
): void {
  const agent = ledger.agentFor(mission.id, role);
  if (!agent) return;
  if (letter.wake === 'asked') delete agent.stoppedByPerson;
  post(ledger, { from: TOWER_NAME, to: agent.name, missionId: mission.id, ...letter });
}

export function wakeBy(caller: Caller): Message['wake'] {
  return isPerson(caller) ? 'asked' : 'automatic';
}

/** Wakes the worker with news that the mission itself shows, so a manual worker needs no message for it. */
export function nudgeWorker(
  ledger: Ledger,
  mission: Mission,
  caller: Caller,
  subject: string,
  body: string,
): void {
  if (ledger.agentFor(mission.id, 'worker')?.runtime === 'manual') return;
  notifyAgent(ledger, mission, 'worker', { subject, body, wake: wakeBy(caller) });
}

/** A reviewer is bound to a new commit at the moment that it reads of it. */
export function markRead(ledger: Ledger, messages: readonly Message[]): void {
  for (const message of messages) {
    message.read = true;
    const reviewer = message.commit === undefined ? undefined : ledger.findAgent(message.to);
    if (reviewer) reviewer.reviewing = message.commit;
  }
}
