/** An English sentence kept apart from the values in it, so that the editor can translate it. */
export interface Phrase {
  /** `{0}` stands for the first value. */
  template: string;
  values: (Text | number)[];
}

/** A plain string is outside text, such as a file's name or a command's output. It is never translated. */
export type Text = string | Phrase;

export type Translate = (template: string) => string;

/** The template must be a string literal, so that the test of the translations finds it. */
export function phrase(template: string, ...values: Phrase['values']): Phrase {
  return { template, values };
}

export function joinTexts(texts: readonly Text[], separator: string): Phrase {
  return { template: texts.map((_, index) => `{${index}}`).join(separator), values: [...texts] };
}

/** Names the first few of a list. */
export function firstFew(items: readonly Text[], shown = 5): Phrase {
  const list = joinTexts(items.slice(0, shown), ', ');
  return items.length > shown ? phrase('{0} and {1} more', list, items.length - shown) : list;
}

/** `firstFew`, for a sentence that is not a phrase. */
export function listFirstFew(items: readonly string[], shown?: number): string {
  return render(firstFew(items, shown));
}

export function render(text: Text | number, translate: Translate = (template) => template): string {
  if (typeof text !== 'object') return String(text);
  return translate(text.template).replace(/\{(\d+)\}/g, (_, index: string) =>
    render(text.values[Number(index)] ?? '', translate),
  );
}

/** The text up to its first line break, which is where a command's output begins. */
export function firstLine(text: Text): Text {
  if (typeof text === 'string') return text.split('\n')[0] ?? '';
  const values = text.values.map((value) => (typeof value === 'number' ? value : firstLine(value)));
  return { template: text.template.split('\n')[0] ?? '', values };
}
