import { clip, spelledOut } from '../../platform/text';
import type { Agent, StoredRequest } from '../model/records';
import type { RequestView } from './results';

const SUMMARY_CHARS = 200;

type Asked = Pick<RequestView, 'title' | 'detail' | 'subject'>;

export function presentRequest({ name, missionId }: Agent, request: StoredRequest): RequestView {
  const { id, title, detail, subject, entry, at } = request;
  return {
    ...{ id, agent: name, missionId, title, detail, entry, at },
    subject: subject && { kind: subject.kind, value: subject.value },
  };
}

/** What a person must read in order to decide: the command or path first, then whatever the agent adds to it. */
export function partsOf({ title, detail, subject }: Asked): string[] {
  const value = subject?.value;
  const isRepeat = (text: string): boolean =>
    value !== undefined && [value, `\`${value}\``, `${subject?.kind}: ${value}`].includes(text);
  const parts = [value ?? '', ...[title, detail].filter((text) => !isRepeat(text))];
  return [...new Set(parts)].filter((text) => text.trim() !== '').map(spelledOut);
}

/** A line break is shown as a sign, since a space in its place would change what a command means. */
export function inOneLine(request: Asked): string {
  return partsOf(request).join(' — ').replaceAll('\n', ' ⏎ ');
}

/** For lists, where it says what is asked but is not enough to decide by. */
export function summaryOf({ title, detail, subject }: Asked): string {
  const line = inOneLine(subject ? { subject, title: '', detail: '' } : { title, detail });
  return clip(line, SUMMARY_CHARS);
}
