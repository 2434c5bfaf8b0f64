import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import pLimit from 'p-limit';
import type { ConversationEvent } from '../../agents/runtime';
import { unlessMissing } from '../../platform/files';
import { missionFolder, type Project } from '../runtime/context';
import { Journal } from '../store/journal';
import { entrySchema, type TranscriptEntry } from '../transcript/entries';
import { relativeTo } from '../transcript/paths';
import { entryFor, type NewEntry } from '../transcript/stored';
import { appendTo, dropLast } from './passages';

const FLUSH_MS = 200;
export const SHOWN_BYTES = 1024 * 1024;
const ROTATE_AT_BYTES = 16 * 1024 * 1024;
const MOST_TOOL_CHARS = 8000;

function fileOf(project: Project, missionId: string, agent: string): string {
  return join(missionFolder(project, missionId), `transcript-${encodeURIComponent(agent)}.jsonl`);
}

function journalOf(project: Project, missionId: string, agent: string): Journal<TranscriptEntry> {
  return new Journal(fileOf(project, missionId, agent), entrySchema, { rotateAtBytes: ROTATE_AT_BYTES });
}

/** With the part that was rotated away. */
export async function transcriptBytes(project: Project, missionId: string, agent: string): Promise<number> {
  const file = fileOf(project, missionId, agent);
  const [recent, earlier] = await Promise.all([file, `${file}.1`].map((path) => unlessMissing(stat(path))));
  return (recent?.size ?? 0) + (earlier?.size ?? 0);
}

/** The most recent part of an agent's conversation. */
export async function readTranscript(
  project: Project,
  missionId: string,
  agent: string,
  bytes = SHOWN_BYTES,
): Promise<TranscriptEntry[]> {
  const entries: TranscriptEntry[] = [];
  for (const entry of await journalOf(project, missionId, agent).latest(bytes)) {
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

  add(entry: NewEntry): void {
    const { clock } = this.project;
    appendTo(this.pending, { at: new Date(clock.now()).toISOString(), ...entry });
    this.cancelFlush ??= clock.after(FLUSH_MS, () => void this.flush());
  }

  /** Adds what the event shows of the conversation. */
  addEvent(event: ConversationEvent, worktree?: string): void {
    const entry = entryFor(event, worktree);
    if (entry) this.add(entry);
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
export function describeToolCall({ name, input }: { name: string; input: string }, worktree = ''): string {
  const field =
    /"(?:file_path|filePath|path|command|pattern)":\s*("(?:[^"\\\p{Cc}]|\\["\\/bfnrt]|\\u[\da-fA-F]{4})*")/u;
  const quotedSubject = field.exec(input.slice(0, MOST_TOOL_CHARS))?.[1];
  const subject =
    quotedSubject === undefined ? '' : relativeTo([worktree])(String(JSON.parse(quotedSubject)));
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
