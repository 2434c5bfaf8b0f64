import { firstFew, joinTexts, phrase, type Text } from '../../platform/phrase';
import { isRecord } from '../../platform/records';
import { clip } from '../../platform/text';
import { listOf, objectInCut, stringIn, type ToolInput } from './tool-input';

/** What to say of one of Tower's own calls. */
interface Wording {
  /** Until it has succeeded, and after. */
  asked: Text;
  done: Text;
  /** Markdown that the call hands over. */
  prose?: string;
  output?: string;
}

const MOST_QUOTED = 120;

function field(record: ToolInput, name: string): string {
  return stringIn(record, name) ?? '';
}

function quote(record: ToolInput, name: string): string {
  return clip(field(record, name).trim().split('\n')[0] ?? '', MOST_QUOTED) || '…';
}

function names(value: unknown): string[] {
  return listOf(value).map((each) => clip(String(each), MOST_QUOTED));
}

/** Each gets the call's arguments and its result. Either may lack anything, since a model wrote the first. */
const OPERATIONS: Record<string, (input: ToolInput, result: ToolInput) => Wording> = {
  commit: (input, result) => ({
    asked: phrase('Commit “{0}”', quote(input, 'message')),
    done: phrase('Committed “{0}”', quote(input, 'message')),
    output: [field(result, 'commit').slice(0, 8), ...names(result.files)].join('\n').trim(),
  }),
  discard: (input, result) => ({
    asked: phrase('Discard the changes to {0}', firstFew(names(input.paths))),
    done: phrase('Discarded the changes to {0}', firstFew(names(input.paths))),
    output: names(result.discarded).join('\n'),
  }),
  check: (_, result) => ({
    asked: phrase('Run the checks'),
    done: checksOutcome(result),
    output: names(result.commands).join('\n'),
  }),
  complete: (input) => ({
    asked: phrase('Complete the mission'),
    done: phrase('Completed the mission'),
    prose: field(input, 'report'),
  }),
  mission: (input) => ({
    asked: phrase('Update the mission'),
    done: missionChanges(input),
    prose: [field(input, 'blocker'), field(input, 'note')].filter(Boolean).join('\n\n'),
  }),
  review: (input) => ({
    asked: phrase('Give a verdict'),
    done: verdict(input),
    prose: listOf(input.findings).map(remark).join('\n'),
  }),
  finding: (input) => ({
    asked: phrase('Record the finding “{0}”', quote(input, 'title')),
    done: phrase('Recorded the finding “{0}”', quote(input, 'title')),
    prose: field(input, 'summary'),
  }),
  send: (input) => ({
    asked: phrase('Write to {0}: “{1}”', quote(input, 'to'), quote(input, 'subject')),
    done: phrase('Wrote to {0}: “{1}”', quote(input, 'to'), quote(input, 'subject')),
    prose: field(input, 'body'),
  }),
  inbox: (_, result) => ({
    asked: phrase('Read its messages'),
    done: phrase('Looked at its messages'),
    output: lines(result.messages, 'from', 'subject'),
  }),
  diff: (_, result) => ({
    asked: phrase('Look at the changes'),
    done: phrase('Looked at the changes'),
    output: field(result, 'patch'),
  }),
  preflight: () => ({ asked: phrase('Look at the gates'), done: phrase('Found that every gate passes') }),
  status: (_, result) => ({
    asked: phrase('Look at the missions'),
    done: phrase('Looked at the missions'),
    output: lines(result.missions, 'id', 'status', 'title'),
  }),
  roster: (_, result) => ({
    asked: phrase('Look at the agents'),
    done: phrase('Looked at the agents'),
    output: lines(result.roster, 'name', 'state'),
  }),
  findings: (_, result) => ({
    asked: phrase('Look at the findings'),
    done: phrase('Looked at the findings'),
    output: lines(result.findings, 'id', 'title'),
  }),
  wait: (_, result) => ({
    asked: phrase('Wait for news'),
    done: phrase('Waited for news'),
    output: lines(result.changed, 'id', 'status'),
  }),
};

export interface TowerCall extends Pick<Wording, 'prose'> {
  title: Text;
  output: string;
  isRefused: boolean;
}

export function describeTowerCall(
  operation: string,
  input: ToolInput,
  answer?: { text: string; isError?: boolean },
): TowerCall {
  const text = answer?.text ?? '';
  const result = objectInCut(text) ?? {};
  const other = phrase('Call “tower {0}”', operation);
  const { asked, done, prose, output } = Object.hasOwn(OPERATIONS, operation)
    ? (OPERATIONS[operation]?.(input, result) ?? { asked: other, done: other })
    : { asked: other, done: other };
  // The start of a result says this also where the rest was cut off.
  if (!answer?.isError && text.startsWith('{"ok":true')) {
    return { title: done, prose, output: output ?? '', isRefused: false };
  }
  const isRefused = text.startsWith('{"ok":false');
  const reasons = lines(result.blockers, 'detail') || text.replace(/^\[tower:[\w-]+\] /, '');
  return { title: asked, prose, output: reasons, isRefused };
}

function lines(records: unknown, ...fields: string[]): string {
  return listOf(records)
    .filter(isRecord)
    .map((record) => fields.map((name) => field(record, name)).join(' · '))
    .join('\n');
}

function checksOutcome({ commands, flaky, cached }: ToolInput): Text {
  if (Array.isArray(commands) && commands.length === 0) {
    return phrase('Asked for the checks, but none are set');
  }
  if (listOf(flaky).length > 0) return phrase('Ran the checks, and they passed only on a retry');
  return cached
    ? phrase('Found that the checks had passed on these files')
    : phrase('Ran the checks, and they passed');
}

function missionChanges(input: ToolInput): Text {
  const tasks = (value: unknown): Text =>
    firstFew(names(value).map((task) => (/^\d+$/.test(task) ? phrase('task {0}', task) : `“${task}”`)));
  const has = (name: string): boolean => listOf(input[name]).length > 0 && input[name] !== false;
  const globs = [...names(input.scope), ...names(input.scopeAdd)];
  const changes = [
    has('taskDone') && phrase('Marked {0} as done', tasks(input.taskDone)),
    has('taskDrop') && phrase('Dropped {0}', tasks(input.taskDrop)),
    has('taskAdd') && phrase('Added {0} to the tasks', tasks(input.taskAdd)),
    globs.length > 0 && phrase('Asked to change {0}', firstFew(globs)),
    has('clearBlockers') && phrase('Cleared the blockers'),
    has('blocker') && phrase('Said that it cannot go on'),
  ].filter((change) => change !== false);
  if (changes.length > 0) return joinTexts(changes, ' · ');
  return has('note') ? phrase('Added a note') : phrase('Updated the mission');
}

function verdict(input: ToolInput): Text {
  const [status, merge] = ['status', 'merge'].map((name) => field(input, name).toLowerCase());
  if (!status || !merge) return phrase('Gave a verdict');
  if (status === 'p1') return phrase('Found harmful faults');
  if (merge === 'hold') return phrase('Said to hold');
  return status === 'clean' && merge === 'merge' ? phrase('Approved') : phrase('Requested changes');
}

function remark(finding: unknown): string {
  if (!isRecord(finding)) return `- ${String(finding)}`;
  const place = [field(finding, 'file'), ...names(finding.line)].join(':');
  return `- ${place && `\`${place}\` `}${field(finding, 'text').replaceAll('\n', '\n  ')}`;
}
