import { stripVTControlCharacters } from 'node:util';

/** Decodes a file as editors and shells save it: UTF-8, or UTF-16 with a byte order mark. Line ends become LF. */
export function decodeText(bytes: Uint8Array): string {
  const mark = Buffer.from(bytes.subarray(0, 2)).toString('hex');
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[mark] ?? 'utf-8';
  return new TextDecoder(encoding).decode(bytes).replace(/\r\n?/g, '\n');
}

/** Outside text that is safe to print: no escape codes, and no control characters but tab and newline. */
export function printable(text: string): string {
  return stripVTControlCharacters(text).replace(/(?![\t\n])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, '');
}

/**
 * For text that a person must approve. Where `printable` would remove a character, and with an escape code all that
 * follows it, this spells the character out. So nothing in the text is hidden.
 */
export function spelledOut(text: string): string {
  return text.replace(
    /(?![\t\n])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu,
    (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`,
  );
}

/** The start of a text that may be far longer than there is room for. */
export function clip(text: string, maxChars: number): string {
  return text.length > maxChars ? `${text.slice(0, maxChars)}…` : text;
}

/** The end of a long text, which is where a failing command says why. */
export function tail(text: string, maxChars: number): string {
  return text.length > maxChars ? `…${text.slice(-maxChars)}` : text;
}

/** The line that stands for what is left out of a text. */
export const GAP = '[…]';

/** How test runners and compilers mark a failure, and words that may only be part of a test's name. */
const FAILURE_MARK = /\b(not ok|FAIL(ED|URE)?|ERROR|panicked)\b|^\W*(error|fatal)\b|^\s*\d+\) |[✗✖✘✕×]/;
const FAILURE_WORD = /\b(fail(s|ed|ure|ing)?|error|panic|fatal|exception)\b|[a-z]Error\b/i;
const PASS = /^\W*(ok|pass(ed)?)\b|^\s*([✓✔√]|# Subtest:)|\bPASSED\b|\.\.\. ok$/i;
const MOST_FAILURES = 3;
const LINE_CHARS = 200;

/**
 * Long output within `maxChars`: its start, which says what ran, and its end, which says how that went. From between
 * them it keeps the first few lines that look like a failure.
 */
export function headAndTail(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  const start = text.slice(0, Math.floor(maxChars / 4));
  const head = start.slice(0, start.includes('\n') ? start.lastIndexOf('\n') : undefined);
  const ending = (chars: number): string => {
    const end = text.slice(text.length - Math.max(0, chars));
    const lineEnd = end.indexOf('\n');
    return lineEnd >= 0 && lineEnd < end.length / 2 ? end.slice(lineEnd + 1) : end;
  };
  const between = text.slice(head.length, text.length - Math.floor(maxChars / 4));
  const failures = failuresIn(between.split('\n').slice(1, -1)).map((line) => clip(line, LINE_CHARS));
  const room = (kept: string[]): number => maxChars - head.length - gapped(kept).length - 2;
  const hidden = failures.filter((line) => !printable(ending(room(failures))).includes(line));
  const kept = room(hidden) >= maxChars / 4 ? hidden : [];
  // A cut may have split an emoji.
  return [head, gapped(kept), ending(room(kept))].join('\n').replace(/\p{Cs}/gu, '');
}

/** The same by lines, for a glance. */
export function fewLines(text: string, { head, tail: last }: { head: number; tail: number }): string {
  const lines = text.split('\n').filter((line) => line.trim() !== '');
  const between = lines.slice(head, -last);
  const middle = between.length > MOST_FAILURES ? gapped(failuresIn(between)).split('\n') : between;
  const half = LINE_CHARS / 2;
  return [...lines.slice(0, head), ...middle, ...lines.slice(head + between.length)]
    .filter((line, index, all) => line !== GAP || all[index - 1] !== GAP)
    .map((line) => (line.length > LINE_CHARS ? `${line.slice(0, half)} ${GAP} ${line.slice(-half)}` : line))
    .join('\n');
}

/** In their order. Where there are too many, those with a mark come before those with only a word. */
function failuresIn(lines: string[]): string[] {
  const doubtful = lines.map((line) => printable(line).trimEnd()).filter((line) => !PASS.test(line));
  const marked = doubtful.filter((line) => FAILURE_MARK.test(line)).slice(0, MOST_FAILURES);
  const worded = doubtful.filter((line) => FAILURE_WORD.test(line)).slice(0, MOST_FAILURES);
  const kept = [...new Set([...marked, ...worded])].slice(0, MOST_FAILURES);
  return kept.sort((one, other) => doubtful.indexOf(one) - doubtful.indexOf(other));
}

function gapped(lines: string[]): string {
  return lines.length > 0 ? [GAP, ...lines, GAP].join('\n') : GAP;
}

/** Sets outside text apart in a prompt, in a fence that the text cannot close. */
export function quoted(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}\n${text.trim()}\n${fence}`;
}
