import { TOWER_NAME } from '../model/callers';
import type { Message, Mission } from '../model/records';
import { isOpen } from '../rules/lifecycle';
import { lastingTrouble } from '../rules/pull-requests';
import type { Ledger } from './ledger';

interface TopicRule {
  /** It asks for something. Once that is settled, nobody needs to read it. Any other topic is news. */
  isRequest?: boolean;
  /** Whether what it says of an open mission is still so. */
  holds: (mission: Mission, ledger: Ledger) => boolean;
  /** A later message on the same topic and mission takes its place. */
  isReplaced?: boolean;
}

/** What Tower writes to the tower about. */
const TOPICS = {
  scope: { isRequest: true, isReplaced: true, holds: ({ scopeRequest }) => scopeRequest !== undefined },
  blocker: {
    isRequest: true,
    holds: ({ status, blockers }) =>
      (status === 'blocked' || status === 'paused') && blockers.some(({ setBy }) => setBy === 'person'),
  },
  limit: { isRequest: true, holds: ({ limitReached }) => limitReached === true },
  attention: {
    isRequest: true,
    holds: ({ id }, ledger) => ledger.agentsOf(id).some(({ attention }) => attention),
  },
  'pull-request-closed': { isRequest: true, holds: ({ pullRequest }) => pullRequest?.state === 'closed' },
  'pull-request-trouble': {
    isRequest: true,
    holds: ({ pullRequest }) => pullRequest !== undefined && lastingTrouble(pullRequest) !== undefined,
  },
  completion: { isReplaced: true, holds: ({ status }) => status === 'completed' },
  review: { isReplaced: true, holds: () => true },
} satisfies Record<string, TopicRule>;

export type Topic = keyof typeof TOPICS;

/** Undefined for a message from another release, which is news until its mission closes. */
function ruleOf({ topic = '' }: Message): TopicRule | undefined {
  return Object.hasOwn(TOPICS, topic) ? TOPICS[topic as Topic] : undefined;
}

/** The tower's unread messages that events have overtaken. What an agent or a person wrote is never among them. */
export function settledMail(ledger: Ledger): Message[] {
  const notices = ledger.unreadFor(TOWER_NAME).filter(({ missionId }) => missionId !== undefined);
  if (notices.length === 0) return [];
  const missions = new Map<string | undefined, Mission>(ledger.state.missions.map((each) => [each.id, each]));
  const keyOf = ({ missionId, topic }: Message): string => [missionId, topic].join();
  const latest = new Map(notices.map((message) => [keyOf(message), message]));
  return notices.filter((message) => {
    const mission = missions.get(message.missionId);
    if (message.settled === true || !mission || !isOpen(mission)) return true;
    const rule = ruleOf(message);
    if (rule?.isReplaced && latest.get(keyOf(message)) !== message) return true;
    return rule !== undefined && !rule.holds(mission, ledger);
  });
}

/**
 * Files the requests that are settled. News stays unread, because an agent in the tower's role shares this inbox
 * with the person, and may not have seen a report yet.
 */
export function settleMail(ledger: Ledger): void {
  for (const message of settledMail(ledger)) {
    const rule = ruleOf(message);
    // Recorded, so that it stays settled when the mission is completed again.
    if (rule) message.settled = true;
    if (rule?.isRequest) message.read = true;
  }
}
