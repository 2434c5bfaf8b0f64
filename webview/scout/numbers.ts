/** Digits in threes, with the separators of any country: 10,000, 10.000, 10 000, 10'000 and 10_000. */
const GROUPED = /^[1-9]\d{0,2}([,. '’_])\d{3}(\1\d{3})*$/;
const DECIMAL = /^[+-]?(\d+[.,]?\d*|[.,]\d+)(e\d+)?$/i;

/** A number as people type it. In a field for whole numbers, 1,500 is 1500; in any other, the comma is a point. */
export function parseNumber(typed: string, isWhole: boolean): number | undefined {
  // This also turns full-width digits and non-breaking spaces into plain ones.
  const text = typed.normalize('NFKC').trim();
  if (isWhole && GROUPED.test(text)) return Number(text.replace(/\D/g, ''));
  return DECIMAL.test(text) ? Number(text.replace(',', '.')) : undefined;
}
