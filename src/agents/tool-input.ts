/** A tool's arguments for a person to judge, one to a line, with texts as they are and not as JSON. */
export function describeInput(input: unknown, leftOut: string[] = []): string {
  if (typeof input !== 'object' || input === null) return typeof input === 'string' ? input : '';
  return Object.entries(input)
    .filter(([name]) => !leftOut.includes(name))
    .map(([name, value]) => `${name}: ${typeof value === 'string' ? value : JSON.stringify(value)}`)
    .join('\n');
}
