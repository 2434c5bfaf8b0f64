import type { ToolKind } from '../../agents/runtime';
import { phrase, type Text } from '../../platform/phrase';
import { fewLines, printable } from '../../platform/text';
import { byFile, editsIn } from './edits';
import type { TranscriptEntry } from './entries';
import type { Call } from './items';
import type { Tidy } from './paths';
import { inLines, kindByName, objectInCut, operationOf, pathIn, stringIn } from './tool-input';
import { describeTowerCall } from './tower-calls';

/** A call and its result. The call is missing where it lies before the part of the transcript that was read. */
export interface Exchange {
  call?: TranscriptEntry;
  result?: TranscriptEntry;
  /** Its turn is over, so no result will come. */
  isOver?: boolean;
}

type Described = Omit<Call, 'id' | 'at' | 'kind'>;

const GLIMPSE = { head: 2, tail: 5 };

const VERBS: Record<ToolKind, Text> = {
  command: phrase('Command'),
  read: phrase('Read file'),
  edit: phrase('Edit file'),
  search: phrase('Search for'),
  fetch: phrase('Fetch page'),
};

const STATUSES: Record<Call['state'], Text | undefined> = {
  running: phrase('under way'),
  done: undefined,
  failed: phrase('did not succeed'),
  unfinished: phrase('did not finish'),
};

export function describeCall(exchange: Exchange, tidy: Tidy): Described {
  const { call, result, isOver } = exchange;
  const ended = result?.isError ? 'failed' : 'done';
  const state = result ? ended : isOver ? 'unfinished' : 'running';
  const operation = operationOf(call?.tool ?? '');
  const described = operation ? ownCall(operation, exchange, state, tidy) : toolCall(exchange, state, tidy);
  // A progress bar redraws its line, and the last word on it must not run into the others.
  const output = tidy(described.output.replace(/\r(?!\n)/g, '\n'))
    .replace(/^\n+/, '')
    .trimEnd();
  const isTelling = described.tool === 'command' || described.state === 'failed' || !call;
  return { ...described, output, glimpse: isTelling ? fewLines(output, GLIMPSE) : '' };
}

function ownCall(
  operation: string,
  { call, result }: Exchange,
  state: Call['state'],
  tidy: Tidy,
): Omit<Described, 'glimpse'> {
  const input = objectInCut(call?.text ?? '') ?? {};
  const { title, prose, output, isRefused } = describeTowerCall(operation, input, result);
  const outcome = isRefused ? 'failed' : state;
  return {
    tool: 'tower',
    title: tidied(title, tidy),
    state: outcome,
    status: STATUSES[outcome],
    // All that earlier transcripts have of the arguments of Gemini CLI's calls.
    input: tidy(stringIn(input, 'call') ?? '') || undefined,
    prose: prose ? tidy(prose) : undefined,
    edits: [],
    output,
  };
}

function toolCall({ call, result }: Exchange, state: Call['state'], tidy: Tidy): Omit<Described, 'glimpse'> {
  const input = objectInCut(call?.text ?? '');
  const given = input ?? {};
  const named = call?.toolKind ?? kindByName(call?.tool ?? '');
  const edits = result?.edits ?? call?.edits ?? (named === 'edit' ? editsIn(given) : []);
  const hasFile = named === 'read' || named === 'edit';
  const path = hasFile ? (call?.path ?? pathIn(given) ?? edits[0]?.path) : undefined;
  const subjectName = ['command', 'pattern', 'query', 'url', 'call'].find((name) => stringIn(given, name));
  const subject = named && !path && subjectName ? stringIn(given, subjectName) : undefined;
  // A verb without its object says less than the tool's own name.
  const kind = named === 'command' || path || subject ? named : undefined;

  const shown = [...(subject ? [subjectName ?? ''] : []), ...(path ? ['file_path', 'filePath', 'path'] : [])];
  const isHere = tidy(stringIn(given, 'cwd') ?? '.') === '.';
  const others =
    edits.length > 0 ? '' : input ? inLines(input, isHere ? [...shown, 'cwd'] : shown) : (call?.text ?? '');
  const { output, exitCode } = kind === 'command' ? commandResult(result) : { output: result?.text ?? '' };
  const outcome = exitCode ? 'failed' : state;
  return {
    tool: kind ?? 'other',
    title: kind ? VERBS[kind] : call ? printable(call.tool ?? '') : phrase('Result of an earlier call'),
    subject: subject && tidy(subject),
    path: path && tidy(path),
    state: outcome,
    status: kind === 'command' ? commandStatus(outcome, exitCode) : STATUSES[outcome],
    exitCode,
    input: tidy(others) || undefined,
    edits: byFile(edits.map((edit) => ({ ...edit, path: tidy(edit.path), diff: printable(edit.diff) }))),
    output,
  };
}

/** DSH ends a failed command's output with its status. In earlier transcripts, that is the only trace of it. */
function commandResult(result?: TranscriptEntry): { output: string; exitCode?: number } {
  const { text = '', exitCode } = result ?? {};
  const marker = /\n\[exit code: (-?\d+)\]$/.exec(text);
  if (!marker) return { output: text, exitCode };
  return { output: text.slice(0, marker.index), exitCode: exitCode ?? Number(marker[1]) };
}

/** Not every agent tells how a command ended, and silence must not read as success. */
function commandStatus(state: Call['state'], exitCode?: number): Text | undefined {
  if (exitCode !== undefined) return phrase('exit {0}', exitCode);
  return STATUSES[state] ?? phrase('exit status unknown');
}

function tidied(text: Text, tidy: Tidy): Text {
  if (typeof text === 'string') return tidy(text);
  return {
    ...text,
    values: text.values.map((each) => (typeof each === 'number' ? each : tidied(each, tidy))),
  };
}
