import type { Message, Mission } from '../model/records';
import type { Project } from '../runtime/context';
import { isRunning, type Ledger } from '../store/ledger';
import type { Item } from '../transcript/items';
import { waitingFor } from '../transcript/letters';
import { readable } from '../transcript/readable';
import { readTranscript, SHOWN_BYTES, transcriptBytes } from './transcript';

export interface ReadableConversation {
  items: Item[];
  /** Asking for more items would give earlier ones. */
  hasEarlier: boolean;
}

/** The last `most` items of an agent's conversation, with the messages to it in their places. */
export async function readConversation(
  project: Project,
  missionId: string,
  name: string,
  most: number,
): Promise<ReadableConversation> {
  // The state comes first: an agent that it shows at rest has written all of its transcript.
  const ledger = await project.store.read();
  const { mission, roster } = ledger.record(missionId);
  const agent = roster.findLast((each) => each.name === name);
  const mail = agent ? await mailTo(project, ledger, mission, name) : [];
  const size = await transcriptBytes(project, mission.id, name);
  for (let bytes = SHOWN_BYTES; ; bytes *= 4) {
    const isWhole = bytes >= size;
    const entries = await readTranscript(project, mission.id, name, isWhole ? Infinity : bytes);
    const start = isWhole ? '' : (entries[0]?.at ?? '');
    const messages = mail.filter(({ at, read }) => at >= start || !read);
    const items = readable(entries, {
      worktree: mission.worktree?.path,
      isAtWork: agent && isRunning(agent),
      mail: agent && { messages, waiting: waitingFor(mission, agent) },
    });
    // The first items of a part may have lost their beginning, so they are never among those returned.
    if (isWhole || items.length > most + 8) {
      return { items: items.slice(Math.max(0, items.length - most)), hasEarlier: items.length > most };
    }
  }
}

async function mailTo(project: Project, ledger: Ledger, mission: Mission, name: string): Promise<Message[]> {
  const all = [...ledger.state.messages, ...(await project.store.archive.recentMessages(name))];
  // A message that was read since the state was, is in both. An earlier mission's agent may have had the same name.
  const own = all.filter(({ to, at }) => to === name && at >= mission.createdAt);
  const unique = new Map(own.map((message) => [message.id, message]));
  return [...unique.values()].sort((one, other) => Date.parse(one.at) - Date.parse(other.at));
}
