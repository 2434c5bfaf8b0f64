// A location is free text. Spaces and brackets may be part of a file's name or lie around it, so no pattern can tell
// where the name ends. Each stretch that could be one is tried against the files that exist.

export interface Place {
  path: string;
  /** From 1. */
  line?: number;
}

/** The file that a name stands for, if there is one. */
export type FindFile = (name: string) => Promise<string | undefined>;

/** These bound the questions to the disk, which a long sentence would multiply. */
const MOST_CHARS = 500;
const MOST_ENDS = 16;

const NAME_STARTS = /(?<=^|[\s,;([<{'"`*=，；、：（])[^\s,;]/gu;
const NAME_ENDS = /(?<=\S)(?=$|[\s,;:#@()\]>}'"`*，；、：（）。]|[.!?](?:[\s,;)]|$))/gu;
/** `:12`, `#L12`, `(12,5)`, ` (line 12)`, ` at line 12` and ` 第 12 行`, after any closing quotes. */
const LINE_AFTER =
  /^[)\]>'"`*]*(?:[:：] ?L?|#L?|\(|[\s,:(（-]*(?:(?:at|on|around|near) )?(?:lines?|ln|L|第)[ .:]*)(\d+)/iu;
const LINE_BEFORE = /\blines? (\d+)(?:[-–]\d+)? (?:of|in) [(['"`*]*$/iu;

/** Every file that a location names, each with its line where it gives one. */
export async function placesIn(location: string, findFile: FindFile): Promise<Place[]> {
  const text = location.slice(0, MOST_CHARS).replaceAll('\\', '/');
  const ends = [...text.matchAll(NAME_ENDS)].map(({ index }) => index);
  const places = new Map<string, Place>();
  let readUpTo = 0;
  for (const { index: start } of text.matchAll(NAME_STARTS)) {
    if (start < readUpTo) continue;
    const tried = ends.filter((end) => end > start).slice(0, MOST_ENDS);
    const files = await Promise.all(tried.map((end) => findFile(text.slice(start, end))));
    const longest = files.findLastIndex((file) => file !== undefined);
    const [path, end] = [files[longest], tried[longest]];
    if (path === undefined || end === undefined) continue;
    const digits = (LINE_AFTER.exec(text.slice(end)) ?? LINE_BEFORE.exec(text.slice(0, start)))?.[1];
    const place = { path, line: digits === undefined ? undefined : Number(digits) };
    places.set(JSON.stringify(place), place);
    readUpTo = end;
  }
  return [...places.values()];
}
