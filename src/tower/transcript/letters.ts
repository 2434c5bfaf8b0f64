import { phrase, type Phrase } from '../../platform/phrase';
import { quoted } from '../../platform/text';
import type { Agent, Message, Mission } from '../model/records';
import { isOpen } from '../rules/lifecycle';
import type { Letter } from './items';
import type { Tidy } from './paths';

/** What an unread message to this agent waits for. */
export function waitingFor(mission: Mission, agent: Agent): Phrase {
  if (agent.state === 'retired' || !isOpen(mission)) return phrase('Not read: the agent has retired.');
  if (mission.status === 'paused') {
    return phrase('Waiting: the mission is paused. Resume it to have this read.');
  }
  if (mission.limitReached) return phrase('Waiting: the mission has reached a limit.');
  if (agent.stoppedByPerson) return phrase('Waiting: the agent was stopped. Resume it to have this read.');
  return phrase('Waiting to be read.');
}

export function letterOf(message: Message, waiting: Phrase, tidy: Tidy): Letter {
  const { id, at, from, author, subject, body, byPerson: isFromPerson = false, read } = message;
  // The editor makes a subject from the start of the message.
  const words = (text: string): string => text.replace(/[\s\u200b…]+/g, '');
  const hasOwnSubject = !words(body.slice(0, 1000)).startsWith(words(subject));
  return {
    kind: 'message',
    id,
    at,
    from: isFromPerson ? phrase('You') : tidy(author ?? from),
    isFromPerson,
    text: tidy(hasOwnSubject ? `${subject}\n\n${body}` : body),
    waiting: read ? undefined : waiting,
  };
}

/** Whether a prompt only hands over mail, which is shown by itself. */
export function deliversMail(prompt: string, mail: readonly Message[]): boolean {
  return prompt.startsWith('Message from ') && mail.some(({ body }) => prompt.endsWith(quoted(body)));
}
