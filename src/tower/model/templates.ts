const PLACEHOLDER = /\{(\w+)\}/g;

/** Fills in `{name}`. A value is never read as a template itself. */
export function fillTemplate(template: string, values: Readonly<Record<string, string>>): string {
  return template.replace(PLACEHOLDER, (whole, name: string) =>
    Object.hasOwn(values, name) ? (values[name] ?? '') : whole,
  );
}

export function usesOnly(template: string, names: readonly string[]): boolean {
  return [...template.matchAll(PLACEHOLDER)].every(([, name = '']) => names.includes(name));
}
