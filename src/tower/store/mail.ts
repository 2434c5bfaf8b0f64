import { CodedError } from '../../platform/errors';
import { inMiB, LIMITS } from '../../platform/limits';
import { phrase } from '../../platform/phrase';
import { step, type Step } from '../../platform/remedy';
import { clip } from '../../platform/text';
import { type Caller, isPerson, TOWER_NAME } from '../model/callers';
import type { Agent, Message, Mission, State } from '../model/records';
import { byWorker } from '../model/steps';
import { type Ledger, stateOf } from './ledger';
import type { Topic } from './settled-mail';

type Letter = Pick<
  Message,
  'from' | 'to' | 'subject' | 'body' | 'missionId' | 'commit' | 'wake' | 'author' | 'isNotice' | 'topic'
>;

const REASON_CHARS = 400;

/** It never refuses, so that no notice of Tower's is lost. Limits apply to what callers send. */
export function post(ledger: Ledger, letter: Letter): Message {
  const byPerson = letter.wake === 'asked' && !letter.isNotice;
  const message = {
    id: ledger.nextId('message'),
    ...letter,
    ...(byPerson && { byPerson }),
    at: ledger.now,
    read: false,
  };
  ledger.state.messages.push(message);
  return message;
}

/** Refuses a message that one of its recipients has no room for. */
export function assertRoomFor(state: State, names: readonly string[], body: string, sender: Caller): void {
  const bytes = Buffer.byteLength(body);
  const loads = new Map(names.map((name) => [name, { count: 1, bytes }]));
  for (const message of state.messages) {
    const load = message.read ? undefined : loads.get(message.to);
    if (!load) continue;
    load.count++;
    load.bytes += Buffer.byteLength(message.body);
  }
  for (const [name, load] of loads) {
    if (load.count <= LIMITS.unreadMessages && load.bytes <= LIMITS.unreadBytes) continue;
    const limit =
      load.count > LIMITS.unreadMessages ? LIMITS.unreadMessages : `${inMiB(LIMITS.unreadBytes)} of`;
    const toOthers = names.length > 1 ? [step('Until then, write to the others by name.')] : [];
    throw new CodedError(
      'invalid-argument',
      `${name} is at the limit of ${limit} unread messages. Nothing was sent.`,
      {
        steps: [readMailStep(state, name, sender), ...toOthers],
      },
    );
  }
}

/** How the unread messages of this recipient come to be read. */
export function readMailStep({ roster }: State, name: string, caller: Caller): Step {
  const text = phrase('The unread messages of {0} must be read first.', name);
  const read = step(text, 'inbox', { limit: LIMITS.unreadMessages });
  if (caller.name === name) return read;
  const agent = roster.findLast((each) => each.name === name);
  if (agent && stateOf(agent) === 'interrupted') {
    const resume = { missionId: agent.missionId, resume: true };
    return step(phrase('Resume {0}, which then reads its messages.', name), 'adopt', resume);
  }
  // A person may read for a manual agent. For anyone else the call would open their own inbox.
  const mayReadForIt = isPerson(caller) && agent?.role === 'worker' && agent.runtime === 'manual';
  return mayReadForIt ? byWorker(name, read) : step(text);
}

/**
 * The unread messages that keep this caller from completing the mission. Whoever works by hand sees Tower's own
 * notices on the mission itself, so only what someone else wrote counts. The notices are delivered all the same,
 * since an outside agent may look nowhere but in its inbox.
 */
export function mailToRead(ledger: Ledger, { id, owner }: Mission, caller: Caller): Message[] {
  const unread = ledger.unreadFor(owner ?? '');
  if (ledger.agentFor(id, 'worker')?.runtime !== 'manual') return unread;
  const isOwn = (author?: string): boolean => isPerson(caller) && author === caller.name;
  return unread.filter(({ isNotice, author }) => !isNotice && !isOwn(author));
}

/** Tells the tower that a mission needs it. The topic says when that is settled. */
export function notifyTower(
  ledger: Ledger,
  mission: Mission,
  subject: string,
  body: string,
  topic?: Topic,
): void {
  const from = mission.owner ?? TOWER_NAME;
  post(ledger, { from, to: TOWER_NAME, missionId: mission.id, subject, body, topic });
}

/** Writes to the mission's worker or reviewer, if it has one. A person's request also lifts a person's stop. */
export function notifyAgent(
  ledger: Ledger,
  mission: Mission,
  role: Agent['role'],
  letter: Pick<Letter, 'subject' | 'body' | 'commit' | 'wake' | 'author'>,
): void {
  const agent = ledger.agentFor(mission.id, role);
  if (!agent) return;
  if (letter.wake === 'asked') delete agent.stoppedByPerson;
  post(ledger, {
    from: TOWER_NAME,
    to: agent.name,
    missionId: mission.id,
    ...letter,
    ...(letter.author === undefined && { isNotice: true }),
  });
  // Nothing wakes a worker by hand, so the mission itself must say that it is wanted.
  if (role === 'worker' && agent.runtime === 'manual' && mission.status === 'active' && mission.ownTip) {
    const reason = clip(`${letter.subject}\n${letter.body}`, REASON_CHARS);
    mission.sentBack = { reason, commit: mission.ownTip };
  }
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
