/** Digits alone, or in threes with one kind of separator. Not with points, since 10.000 may be ten. */
const WHOLE_NUMBER = /^(?:\d+|[1-9]\d{0,2}([,_' \u00a0\u202f])\d{3}(?:\1\d{3})*)$/;

/** A whole number as a person types it, such as 10000, 10,000 or 10_000. Undefined for anything else. */
export function parseWholeNumber(text: string): number | undefined {
  return WHOLE_NUMBER.test(text) ? Number(text.replace(/\D/g, '')) : undefined;
}
