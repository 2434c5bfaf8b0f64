const bundle = JSON.parse(document.getElementById('translations')?.textContent ?? '{}') as object;
const translations = new Map<string, string>(Object.entries(bundle));

/** As `vscode.l10n.t`: the English text is the key, and `{0}` stands for the first argument. */
export function t(english: string, ...args: (string | number)[]): string {
  const text = translations.get(english) ?? english;
  return text.replace(/\{(\d+)\}/g, (slot, index: string) => String(args[Number(index)] ?? slot));
}

export function formatNumber(value: number): string {
  return value.toLocaleString(document.documentElement.lang);
}

/** For a message from the host: a fixed sentence is translated, and any other stays as it is. */
export function translateMessage(message: string): string {
  return translations.get(message) ?? message;
}
