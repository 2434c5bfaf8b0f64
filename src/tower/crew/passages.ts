import type { ConversationEvent } from '../../agents/runtime';

/** A part of a conversation. Only reasoning and text are streamed, and only they can be dropped. */
interface Passage {
  kind: string;
  text: string;
  /** It came from a request that failed, and the agent asked again. */
  isDropped?: boolean;
}

function isOpen({ kind, isDropped }: Passage): boolean {
  return (kind === 'text' || kind === 'reasoning') && !isDropped;
}

/** Streamed pieces join the passage that they continue. */
export function appendTo<T extends Passage>(passages: T[], piece: T): void {
  const last = passages.at(-1);
  if (last?.kind === piece.kind && isOpen(last)) last.text += piece.text;
  else passages.push(piece);
}

/** Marks the last `chars` of reasoning and text as dropped, back to a prompt, a tool or an earlier drop at most. */
export function dropLast(passages: Passage[], chars = Infinity): void {
  let left = chars;
  for (let index = passages.length - 1; left > 0; index--) {
    const passage = passages[index];
    if (passage?.kind === 'notice') continue;
    if (!passage || !isOpen(passage)) return;
    // A message that arrives during an answer brings a second answer straight after it, in the same passage.
    const kept = passage.text.slice(0, Math.max(0, passage.text.length - left));
    const dropped = { ...passage, text: passage.text.slice(kept.length), isDropped: true };
    passages.splice(index, 1, ...(kept ? [{ ...passage, text: kept }] : []), dropped);
    left -= dropped.text.length;
  }
}

/** What an agent has said in a turn since its last tool call, without the tries that were dropped. */
export class LastWords {
  private passages: Passage[] = [];

  get text(): string {
    const said = this.passages.filter(({ kind, isDropped }) => kind === 'text' && !isDropped);
    return said
      .map(({ text }) => text)
      .join('')
      .trim();
  }

  take(event: ConversationEvent): void {
    if (event.type === 'text' || event.type === 'reasoning') {
      appendTo(this.passages, { kind: event.type, text: event.text });
    }
    if (event.type === 'retry') dropLast(this.passages, event.droppedChars);
    if (event.type === 'tool-call') this.passages = [];
  }
}
