import type { Call, Item, Passage } from '../../tower/transcript/items';

/** One reading of an agent's conversation. */
export interface Reading {
  agent: string;
  isAtWork: boolean;
  items: readonly Item[];
}

/** What is new of an item. A passage holds only its new text. A command may come once as it starts, and again as it ends. */
export interface News {
  agent: string;
  item: Item;
  /** An earlier part of this item has been given. */
  continues?: true;
}

/** An agent that retires is at rest a moment before its last words and results are on disk. */
export const LAST_WORDS_MS = 800;

const WHOLE = Symbol('whole');

/** Takes readings of growing conversations, and gives each thing in them once, in order. */
export class Feed {
  /** By agent and item: the text that was given of a passage, which is empty for a command that was only announced. */
  private readonly given = new Map<string, string | typeof WHOLE>();
  private readonly restingSince = new Map<string, number>();

  /** Unless `isEager`, an item is held back until it is complete. */
  constructor(private readonly isEager: boolean) {}

  has(agent: string, { id }: Item): boolean {
    return this.given.has(`${agent} ${id}`);
  }

  /** With `isLast`, nothing is held back. */
  take(readings: readonly Reading[], now: number, isLast = false): News[] {
    const queues = readings.map((reading) => this.newsIn(reading, now, isLast));
    // Agents are merged by time, but each keeps its own order, whatever the clock has done.
    const timed = queues.flatMap((queue) => {
      let latest = '';
      return queue.map((news) => ({ news, at: (latest = news.item.at > latest ? news.item.at : latest) }));
    });
    return timed.sort((a, b) => Number(a.at > b.at) - Number(a.at < b.at)).map(({ news }) => news);
  }

  private newsIn({ agent, isAtWork, items }: Reading, now: number, isLast: boolean): News[] {
    if (isAtWork) this.restingSince.delete(agent);
    else if (!this.restingSince.has(agent)) this.restingSince.set(agent, now);
    const isOver = isLast || now - (this.restingSince.get(agent) ?? now) >= LAST_WORDS_MS;
    const lastOwn = items.findLastIndex(({ kind }) => kind !== 'message');
    const lastSpeech = items.findLastIndex(isPassage);

    const news: News[] = [];
    let isHeld = false;
    for (const [index, item] of items.entries()) {
      const key = `${agent} ${item.id}`;
      const before = this.given.get(key);
      if (before === WHOLE || (isHeld && item.kind !== 'message')) continue;
      const give = (part: Item, mark: string | typeof WHOLE): void => {
        this.given.set(key, mark);
        news.push({ agent, item: part, ...(before !== undefined && { continues: true }) });
      };
      if (isPassage(item)) {
        const text =
          isOver || index < lastOwn || item.kind === 'prompt' ? item.text : this.settled(item.text);
        const added = text.slice(sharedLength(before ?? '', text));
        if (added) give({ ...item, text: added }, text);
      } else if (item.kind === 'call' && !isOver && mayStillEnd(item, isAtWork)) {
        // Later calls wait, so that each result comes under its own. A call that the agent has talked past holds up nothing.
        isHeld = index > lastSpeech;
        const isCommand = item.tool === 'command' && item.subject !== undefined;
        if (this.isEager && isCommand && before === undefined) give({ ...item, state: 'running' }, '');
      } else give(item, WHOLE);
    }
    return news;
  }

  /** The part of a growing passage that will not change. A path is made relative only once it is whole. */
  private settled(text: string): string {
    if (!this.isEager) return '';
    const lastWord = text.slice(Math.max(text.lastIndexOf(' '), text.lastIndexOf('\n')) + 1);
    return /[\\/]/.test(lastWord) ? text.slice(0, -lastWord.length) : text;
  }
}

function isPassage(item: Item): item is Passage {
  return item.kind === 'prompt' || item.kind === 'reasoning' || item.kind === 'answer';
}

function mayStillEnd({ state }: Call, isAtWork: boolean): boolean {
  return state === 'running' || (state === 'unfinished' && !isAtWork);
}

function sharedLength(one: string, other: string): number {
  if (other.startsWith(one)) return one.length;
  let length = 0;
  while (one[length] === other[length]) length++;
  return length;
}
