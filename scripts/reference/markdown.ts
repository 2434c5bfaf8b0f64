export const code = (text: string) => `\`${text}\``;

export function table(headings: string[], rows: string[][]) {
  const line = (cells: string[]) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return rows.length === 0 ? '' : [headings, headings.map(() => '---'), ...rows].map(line).join('\n');
}
