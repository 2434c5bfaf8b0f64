/** Digits in threes, with the separators of any country: 10,000, 10.000, 10 000, 10'000 and 10_000. */
const GROUPED = /^[1-9]\d{0,2}([,. '’_])\d{3}(\1\d{3})*$/;
const WHOLE = /^\d+(e\d+)?$/i;
const DECIMAL = /^(\d+[.,]?\d*|[.,]\d+)(e\d+)?$/i;

/** A number as people type it. Undefined for anything else, and where it could mean two numbers. */
export function parseNumber(typed: string, isWhole: boolean): number | undefined {
  // This also turns full-width digits and non-breaking spaces into plain ones.
  const text = typed.normalize('NFKC').trim();
  if (isWhole) {
    if (GROUPED.test(text)) return Number(text.replace(/\D/g, ''));
    return WHOLE.test(text) ? Number(text) : undefined;
  }
  const isAmbiguous = GROUPED.test(text) && text.includes(',');
  return DECIMAL.test(text) && !isAmbiguous ? Number(text.replace(',', '.')) : undefined;
}
