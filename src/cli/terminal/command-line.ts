export interface GlobalOptions {
  C?: string;
  as?: string;
  json?: boolean;
}

/** A `tower` command that can be pasted, and that acts where and as whom this one did. */
export function commandLine(words: readonly string[], { C: folder, as }: GlobalOptions): string {
  const all = [
    ...words,
    ...(as === undefined ? [] : ['--as', as]),
    ...(folder === undefined ? [] : ['-C', process.cwd()]),
  ];
  return `\`tower ${all.map(quoted).join(' ')}\``;
}

/** On Windows, double quotes suit cmd and PowerShell alike, but only single ones keep PowerShell from expanding. */
function quoted(word: string): string {
  if (/^[\p{L}\p{N}_./:=+-]+$/u.test(word)) return word;
  if (process.platform !== 'win32') return `'${word.replaceAll("'", "'\\''")}'`;
  return /["%$`!\u201c-\u201e]/.test(word) ? `'${word.replace(/['\u2018-\u201b]/g, '$&$&')}'` : `"${word}"`;
}
