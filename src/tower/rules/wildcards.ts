import type Picomatch from 'picomatch';
import type * as Re2 from 're2js';
import type { RE2JS } from 're2js';

// JavaScript's regular expressions backtrack, so ten stars or a row of braces can take hours on one name.
// picomatch only translates a glob here, and RE2 matches it in time that grows linearly with the path.

// Both are loaded at their first use, since most commands compile no glob.
/* eslint-disable @typescript-eslint/no-require-imports -- `import()` would make every match asynchronous. */
const picomatch = (): typeof Picomatch => require('picomatch') as typeof Picomatch;
const re2 = (): typeof Re2 => require('re2js') as typeof Re2;
/* eslint-enable @typescript-eslint/no-require-imports */

const TRANSLATION = {
  dot: true,
  nonegate: true,
  noextglob: true,
  windows: false,
  // The fast paths escape only the first of a repeated character, as in `$$*` or `a..b*`.
  fastpaths: false,
};

/** Changes to picomatch's expression, in order. Most remove a lookahead, which RE2 does not have. */
const REWRITES: [string, string][] = [
  // No path has a name `.` or `..`.
  [String.raw`(?!(?:^|\/)\.{1,2}(?:\/|$))`, ''],
  [String.raw`(?!\.{1,2}(?:\/|$))`, ''],
  [String.raw`(?!\.{0,1}(?:\/|$))`, ''],
  // A star that starts a name needs one. No name is empty, so that matters only where `/**/` could end the path.
  ['|$)(?=.)', ')'],
  ['(?=.)', ''],
  // A glob covers what is under its matches, so the end of a folder's name is as good as the end of the path.
  ['|$)', '|(?:/.*)?$)'],
  // picomatch has expanded the named classes that it knows. RE2 must not look for more.
  ['[:', String.raw`[\:`],
];

/** Whether a whole text matches a regular expression, which is compiled at its first use. */
export function linearTest(source: string): (text: string) => boolean {
  let compiled: RE2JS | undefined;
  return (text) => (compiled ??= compile(source)).testExact(text);
}

function compile(source: string): RE2JS {
  const { RE2JS } = re2();
  return RE2JS.compile(RE2JS.translateRegExp(source), RE2JS.DOTALL);
}

/** Whether a path, or a folder above it, matches a glob. Brackets and braces are also read as plain characters. */
export function wildcardTest(glob: string): (path: string) => boolean {
  const literals = literalsOf(glob);
  let readings: RE2JS[] | undefined;
  return (path) => {
    if (!literals.every((text) => path.includes(text))) return false;
    // Git lists a nested repository with a slash at its end.
    const name = path.endsWith('/') ? path.slice(0, -1) : path;
    return (readings ??= readingsOf(glob)).some((reading) => reading.testExact(name));
  };
}

/** Texts that every match holds. Most paths lack one, so most globs are never compiled. */
function literalsOf(glob: string): string[] {
  return glob
    .replace(
      /[[{].*/s,
      (rest) => `*${rest.slice(Math.max(rest.lastIndexOf(']'), rest.lastIndexOf('}')) + 1)}`,
    )
    .split(/[*?/[{]/)
    .filter((text) => text !== '');
}

function readingsOf(glob: string): RE2JS[] {
  const readings = new Set([glob.replace(/[()|+"]/g, '\\$&'), glob.replace(/[()|+"[\]{}]/g, '\\$&')]);
  return [...readings].flatMap((reading) => compileGlob(reading, TRANSLATION, '(?:/.*)?'));
}

/** Whether a whole path matches a glob as git reads one: without braces, and with backslashes that escape. */
export function gitGlobTest(glob: string): (path: string) => boolean {
  const escaped = glob.replace(/\\.|[()|+"{}]/gs, (text) => (text.length > 1 ? text : `\\${text}`));
  const options = { ...TRANSLATION, posix: true, literalBrackets: false, strictSlashes: true };
  const literals = literalsOf(glob.replace(/\\./gs, '*'));
  let readings: RE2JS[] | undefined;
  return (path) =>
    literals.every((text) => path.includes(text)) &&
    (readings ??= compileGlob(escaped, options, '')).some((reading) => reading.testExact(path));
}

/** Empty for a glob that makes no sense, such as a range that runs backwards. */
function compileGlob(glob: string, options: Picomatch.PicomatchOptions, ending: string): RE2JS[] {
  const { source } = picomatch().makeRe(glob, options);
  const rewritten = REWRITES.reduce((text, [from, to]) => text.replaceAll(from, () => to), source);
  try {
    return [compile(rewritten.replace(/^\^|\$$/g, '') + ending)];
  } catch (error) {
    // A lookahead that no rewrite caught is Tower's fault, and must not switch an exclusion off.
    if (error instanceof re2().RE2JSSyntaxException && !/(?<!\\)\(\?[!=]/.test(rewritten)) return [];
    throw error;
  }
}
