/** A glob as a list of names that have only `*` and `?` in them, or are `**`. It matches all that the glob does. */
export type Shape = readonly string[];

/** With `namesFiles`, nothing is taken to lie under the glob's matches. */
export function shapeOf(glob: string, namesFiles: boolean): Shape {
  const names = glob.split('/');
  const firstVague = names.findIndex(maySpanFolders);
  const plain = (firstVague < 0 ? names : names.slice(0, firstVague)).map(withStarForChoices);
  return firstVague < 0 && namesFiles ? plain : [...plain, '**'];
}

/** A brace or bracket that is still open at the end of the name, or a `**` in braces. */
function maySpanFolders(name: string): boolean {
  if (!/[[{]/.test(name)) return false;
  let depth = 0;
  for (const character of name) {
    if (character === '{') depth++;
    else if (character === '}' && depth > 0) depth--;
  }
  return depth > 0 || name.lastIndexOf('[') > name.lastIndexOf(']') || name.includes('**');
}

function withStarForChoices(name: string): string {
  const start = name.search(/[[{]/);
  const end = Math.max(name.lastIndexOf(']'), name.lastIndexOf('}'));
  return start < 0 ? name : `${name.slice(0, start)}*${name.slice(end + 1)}`;
}

/** Whether some path fits both shapes. `countStep` is called for each step of the search. */
export function shapesMeet(a: Shape, b: Shape, countStep: () => void): boolean {
  const charactersMeet = (p: string, q: string): boolean => p === q || p === '?' || q === '?';
  const namesMeet = (x: string, y: string): boolean =>
    x === y ||
    (/[*?]/.test(x + y) && patternsMeet(Array.from(x), Array.from(y), '*', charactersMeet, countStep));
  return patternsMeet(a, b, '**', namesMeet, countStep);
}

/** Whether some sequence matches both patterns, where `star` stands for any run of items. */
function patternsMeet(
  a: readonly string[],
  b: readonly string[],
  star: string,
  itemsMeet: (x: string, y: string) => boolean,
  countStep: () => void,
): boolean {
  const tried = new Set<number>();
  const meetFrom = (i: number, j: number): boolean => {
    const position = i * (b.length + 2) + j;
    if (i > a.length || j > b.length || tried.has(position)) return false;
    tried.add(position);
    countStep();
    const [x, y] = [a[i], b[j]];
    if (x === star || y === star) return meetFrom(i + 1, j) || meetFrom(i, j + 1);
    if (x === undefined || y === undefined) return x === y;
    return itemsMeet(x, y) && meetFrom(i + 1, j + 1);
  };
  return meetFrom(0, 0);
}
