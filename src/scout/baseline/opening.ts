/** A probe is read this far, in code points. CRLF counts as one newline, as in a clean file. */
export const READ_CHARS = 500;

const OPENING = new RegExp(`^(?:\\r\\n|[^]){0,${READ_CHARS}}`, 'u');

/** The part of a text that is read, as it was written, with any leading space. */
export function writtenOpening(text: string): string {
  const body = text.trimStart();
  return text.slice(0, text.length - body.length) + (OPENING.exec(body)?.[0] ?? '');
}

/** The characters of a text that are read, with one kind of newline. */
export function openingOf(text: string): string[] {
  return Array.from(writtenOpening(text).trimStart().replace(/\r\n?/g, '\n'));
}
