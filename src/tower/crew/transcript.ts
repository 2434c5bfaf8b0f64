import { join } from 'node:path';
import pLimit from 'p-limit';
import * as z from 'zod';
import type { ConversationEvent } from '../../agents/runtime';
import { clip } from '../../platform/text';
import { missionFolder, type Project } from '../runtime/context';
import { Journal } from '../store/journal';
import { appendTo, dropLast } from './passages';

const entrySchema = z.object({
  at: z.string(),
  kind: z.enum(['prompt', 'reasoning', 'text', 'tool-call', 'tool-result', 'notice']),
  text: z.string(),
  tool: z.string().optional(),
  isError: z.boolean().optional(),
  /** On the notice of a retry. What it drops is on disk by then, so the reader marks that. */
  retry: z.object({ reason: z.string(), droppedChars: z.number().optional() }).optional(),
});

export type TranscriptEntry = z.infer<typeof entrySchema> & { isDropped?: boolean };

const FLUSH_MS = 200;
const SHOWN_BYTES = 1024 * 1024;
const ROTATE_AT_BYTES = 16 * 1024 * 1024;
const MOST_TOOL_CHARS = 8000;

function journalOf(project: Project, missionId: string, agent: string): Journal<TranscriptEntry> {
  const file = join(missionFolder(project, missionId), `transcript-${encodeURIComponent(agent)}.jsonl`);
  return new Journal(file, entrySchema, { rotateAtBytes: ROTATE_AT_BYTES });
}

/** The most recent part of an agent's conversation. */
export async function readTranscript(
  project: Project,
  missionId: string,
  agent: string,
): Promise<TranscriptEntry[]> {
  const entries: TranscriptEntry[] = [];
  for (const entry of await journalOf(project, missionId, agent).latest(SHOWN_BYTES)) {
    if (entry.retry) dropLast(entries, entry.retry.droppedChars);
    appendTo(entries, entry);
  }
  return entries;
}

export class TranscriptWriter {
  private readonly journal: Journal<TranscriptEntry>;
  private readonly queue = pLimit(1);
  private pending: TranscriptEntry[] = [];
  private cancelFlush?: () => void;

  constructor(
    private readonly project: Project,
    missionId: string,
    agent: string,
  ) {
    this.journal = journalOf(project, missionId, agent);
  }

  add(entry: Omit<TranscriptEntry, 'at'>): void {
    const { clock } = this.project;
    const text = entry.kind.startsWith('tool') ? clip(entry.text, MOST_TOOL_CHARS) : entry.text;
    appendTo(this.pending, { at: new Date(clock.now()).toISOString(), ...entry, text });
    this.cancelFlush ??= clock.after(FLUSH_MS, () => void this.flush());
  }

  /** Adds what the event shows of the conversation. */
  addEvent(event: ConversationEvent): void {
    switch (event.type) {
      case 'reasoning':
      case 'text':
      case 'notice': {
        this.add({ kind: event.type, text: event.text });
        return;
      }
      case 'tool-call': {
        this.add({ kind: event.type, tool: event.name, text: event.input });
        return;
      }
      case 'tool-result': {
        this.add({ kind: event.type, text: event.text, isError: event.isError });
        return;
      }
      case 'retry': {
        const { reason, droppedChars } = event;
        const text = `The request failed, and is tried again: ${reason}`;
        this.add({ kind: 'notice', text, retry: { reason, droppedChars } });
        return;
      }
      case 'turn-start': {
        this.add({ kind: 'notice', text: 'It went on by itself.' });
        return;
      }
      case 'lost': {
        this.add({ kind: 'notice', text: event.reason, isError: true });
        return;
      }
      default:
    }
  }

  async flush(): Promise<void> {
    const entries = this.pending;
    this.pending = [];
    this.cancelFlush?.();
    this.cancelFlush = undefined;
    const append = (): Promise<void> => {
      this.project.assertInPlace();
      return this.journal.append(entries);
    };
    await this.queue(append).catch((error: unknown) => this.project.log(String(error)));
  }
}

/** A tool call in a few words: the tool, and the file or command that it was given. */
export function describeToolCall({ name, input }: { name: string; input: string }): string {
  const field =
    /"(?:file_path|path|command|pattern)":\s*("(?:[^"\\\p{Cc}]|\\["\\/bfnrt]|\\u[\da-fA-F]{4})*")/u;
  const quotedSubject = field.exec(input.slice(0, MOST_TOOL_CHARS))?.[1];
  const subject = quotedSubject === undefined ? '' : String(JSON.parse(quotedSubject));
  return `${nameForPeople(name)} ${subject}`.replace(/\s+/g, ' ').trim().slice(0, 200);
}

/** A retry, for where a tool call would be described. */
export function describeRetry({ reason }: { reason: string }): string {
  return `retry: ${reason}`;
}

/** People know Tower's tools as commands. An MCP client puts a prefix of its own before their names. */
function nameForPeople(tool: string): string {
  return tool.replace(/^.*tower_([a-z]+)$/, 'tower $1');
}
