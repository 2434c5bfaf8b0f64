/**
 * Where the first of git's refspecs that covers a ref sends it. Undefined where none does, or where a negative one
 * leaves the ref out. A branch may be spelled without `refs/heads/` on either side; the result is a full name.
 */
export function mapRef(refspecs: readonly string[], ref: string): string | undefined {
  const isLeftOut = refspecs.some((spec) => spec.startsWith('^') && match(spec.slice(1), ref) !== undefined);
  if (isLeftOut) return undefined;
  for (const spec of refspecs) {
    const [source = '', destination = source] = spec.replace(/^\+/, '').split(':');
    const starred = match(source, ref);
    if (starred !== undefined && destination) return fullName(destination).replace('*', () => starred);
  }
  return undefined;
}

/** What the pattern's star stands for in the ref: nothing where it has no star. */
function match(pattern: string, ref: string): string | undefined {
  const [before = '', after] = fullName(pattern).split('*');
  if (after === undefined) return before === ref ? '' : undefined;
  const fits = ref.length >= before.length + after.length && ref.startsWith(before) && ref.endsWith(after);
  return fits ? ref.slice(before.length, ref.length - after.length) : undefined;
}

function fullName(name: string): string {
  return name.startsWith('refs/') ? name : `refs/heads/${name.replace(/^heads\//, '')}`;
}
