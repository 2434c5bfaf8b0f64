import { isDeepStrictEqual } from 'node:util';
import { type Document, isMap, isSeq, parseDocument, type Range, YAMLSeq } from 'yaml';
import { CodedError } from '../../platform/errors';
import { parseYaml } from '../../platform/yaml';
import { TOWER_MODE_ROW } from './protocol';

const COMMENT = '# Tower & Scout: /tower. "Tower: Disconnect DSH" removes this row.\n';

export function hasTowerRow(text: string): boolean {
  return insertLists(parse(text)).some((list) => list.items.some(isTowerRow));
}

/** The patch file with our row at its end, and no other row of ours. */
export function withTowerRow(text: string, pluginUrl: string): string {
  const others = withoutTowerRow(text);
  const document = parse(others);
  if (!isSeq(document.contents)) document.contents = new YAMLSeq();
  document.add({ insert: [{ id: TOWER_MODE_ROW, name: pluginUrl }] });

  const row = `- insert:\n    - id: ${TOWER_MODE_ROW}\n      name: ${JSON.stringify(pluginUrl)}\n`;
  const kept = others.replace(/^\[\]\n?/m, '').replace(/(?<=[^\n])$/, '\n');
  return leastChange(kept + COMMENT + row, document);
}

export function withoutTowerRow(text: string): string {
  if (!hasTowerRow(text)) return text;
  const document = parse(text);
  const cuts: Range[] = [];
  const remove = (list: YAMLSeq, unwanted: (item: unknown) => boolean): void => {
    for (const item of list.items) if (unwanted(item) && isMap(item) && item.range) cuts.push(item.range);
    list.items = list.items.filter((item) => !unwanted(item));
  };
  if (isSeq(document.contents)) remove(document.contents, insertsOnlyTowerRow);
  for (const list of insertLists(document)) remove(list, isTowerRow);

  const cut = cuts
    .sort(([a], [b]) => b - a)
    .reduce((rest, [start, end]) => withoutLines(rest, start, end), text)
    .replace(COMMENT, '');
  // DSH refuses a file that holds no list.
  const isEmpty = isSeq(document.contents) && document.contents.items.length === 0;
  return leastChange(isEmpty ? `${cut}[]\n` : cut, document);
}

/** An edit of the text leaves every other byte alone. Where the layout defeats it, the library prints the file. */
function leastChange(edited: string, wanted: Document): string {
  const result = parseDocument(edited);
  const isRight = result.errors.length === 0 && isDeepStrictEqual(result.toJS(), wanted.toJS());
  return isRight ? edited : wanted.toString({ lineWidth: 0 });
}

function withoutLines(text: string, start: number, end: number): string {
  const lineEnd = text.indexOf('\n', end - 1);
  return text.slice(0, text.lastIndexOf('\n', start) + 1) + (lineEnd < 0 ? '' : text.slice(lineEnd + 1));
}

function parse(text: string): Document {
  const document = parseYaml(text, (excess) => unreadable(`it ${excess}.`));
  const isList = isSeq(document.contents) || document.toJS() === null;
  const problem =
    document.errors[0]?.message.split('\n')[0] ?? (isList ? undefined : 'it is not a list of rows');
  if (!problem) return document;
  throw unreadable(problem);
}

function unreadable(problem: string): CodedError {
  return new CodedError(
    'config-invalid',
    `DSH's cordis.patch.yml cannot be read: ${problem} Correct it, then try again.`,
  );
}

function insertLists({ contents }: Document): YAMLSeq[] {
  const entries = isSeq(contents) ? contents.items.filter(isMap) : [];
  return entries.map((entry) => entry.get('insert')).filter(isSeq);
}

function isTowerRow(row: unknown): boolean {
  return isMap(row) && row.get('id') === TOWER_MODE_ROW;
}

function insertsOnlyTowerRow(entry: unknown): boolean {
  const rows = isMap(entry) && entry.get('insert');
  return isSeq(rows) && rows.items.length > 0 && rows.items.every(isTowerRow);
}
