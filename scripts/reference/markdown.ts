export const code = (text: string) => `\`${text}\``;

/** The type of a list. A choice of types is bracketed, since `a or b[]` would read as "a, or a list of b". */
export const listOf = (type: string) => (/ or |, /.test(type) ? `(${type})[]` : `${type}[]`);

export function table(headings: string[], rows: string[][]) {
  const line = (cells: string[]) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return rows.length === 0 ? '' : [headings, headings.map(() => '---'), ...rows].map(line).join('\n');
}
