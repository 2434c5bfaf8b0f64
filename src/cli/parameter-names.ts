/** The name of an argument or option, as the operations spell it. */
export function parameterFor(name: string): string {
  return name.replace(/^mission(s?)$/, 'missionId$1');
}
