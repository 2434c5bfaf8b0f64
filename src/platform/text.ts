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

/** Sets outside text apart in a prompt, in a fence that the text cannot close. */
export function quoted(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}\n${text.trim()}\n${fence}`;
}
