import type { ConversationEvent } from '../../agents/runtime';
import { GAP, headAndTail } from '../../platform/text';
import { editOf, editsIn } from './edits';
import type { Edit, TranscriptEntry } from './entries';
import { kindByName, objectIn } from './tool-input';

export type NewEntry = Omit<TranscriptEntry, 'at'>;

const MOST_CHARS = 8000;
/** For all the files of one call together. */
const MOST_DIFF_CHARS = 24_000;
const LEAST_DIFF_CHARS = 200;
const MOST_LISTED = 50;

/** What a transcript keeps of an event, if anything. */
export function entryFor(event: ConversationEvent, cwd?: string): NewEntry | undefined {
  switch (event.type) {
    case 'reasoning':
    case 'text':
    case 'notice':
      return { kind: event.type, text: event.text };
    case 'tool-call': {
      const { id: callId, name: tool, input, path, changes } = event;
      const toolKind = event.kind ?? kindByName(tool);
      const edits = changes?.map(editOf) ?? (toolKind === 'edit' ? editsIn(objectIn(input) ?? {}) : []);
      const text = shortJson(input);
      return { kind: event.type, tool, text, callId, toolKind, path, cwd, edits: shortEdits(edits) };
    }
    case 'tool-result': {
      const { id: callId, isError, exitCode, changes = [] } = event;
      const text = event.text.startsWith('{"ok":')
        ? shortJson(event.text)
        : headAndTail(event.text, MOST_CHARS);
      return { kind: event.type, text, isError, callId, exitCode, edits: shortEdits(changes.map(editOf)) };
    }
    case 'retry': {
      const { reason, droppedChars } = event;
      const text = `The request failed, and is tried again: ${reason}`;
      return { kind: 'notice', text, retry: { reason, droppedChars } };
    }
    case 'turn-start':
      return { kind: 'notice', text: 'It went on by itself.' };
    case 'lost':
      return { kind: 'notice', text: event.reason, isError: true };
    default:
      return undefined;
  }
}

/** Shortens the texts and lists inside it, so that it can still be parsed. */
function shortJson(json: string): string {
  if (json.length <= MOST_CHARS) return json;
  const parsed = objectIn(json);
  for (const most of parsed ? [MOST_CHARS, MOST_CHARS / 8, MOST_CHARS / 64] : []) {
    const short = JSON.stringify(parsed, (_, value: unknown) => {
      if (typeof value === 'string') return headAndTail(value, most);
      const isLong = Array.isArray(value) && value.length > MOST_LISTED;
      return isLong ? [...(value as unknown[]).slice(0, MOST_LISTED), GAP] : value;
    });
    if (short.length <= 2 * MOST_CHARS) return short;
  }
  return headAndTail(json, MOST_CHARS);
}

function shortEdits(edits: Edit[]): Edit[] | undefined {
  if (edits.length === 0) return undefined;
  const most = Math.max(LEAST_DIFF_CHARS, Math.floor(MOST_DIFF_CHARS / edits.length));
  return edits.map((edit) => ({ ...edit, diff: headAndTail(edit.diff, most) }));
}
