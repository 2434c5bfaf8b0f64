import { createScanner, getNodeValue, type Node, parseTree, visit } from 'jsonc-parser';
import { configKeyFor } from './parse';
import type { ConfigKey } from './schema';

export const EMPTY_CONFIG = `// Tower's configuration for this repository. It overrules the editor's tower.* settings.\n{}\n`;
export const EMPTY_SHARED_CONFIG = `// Tower's configuration for everyone who clones this repository. It counts once it is committed on the base.\n{}\n`;

const INDENT = '  ';

/** An object of the file, with the dotted path that leads to it. */
interface Section {
  path: string;
  node: Node;
}

/**
 * Sets a key in the text of `config.json`, however the file spells or nests it. Every comment stays beside
 * what it describes, which `modify` of jsonc-parser does not ensure.
 */
export function withValue(text: string, key: ConfigKey, value: unknown): string {
  const root = parseTree(text, [], { allowTrailingComma: true });
  const sections = sectionsIn(root, '');
  for (const { path, node } of sections) {
    const property = node.children?.find((each) => configKeyFor(pathOf(path, each)) === key);
    if (property) return replaceValue(text, property, value);
  }
  // The shortest name is the one in the innermost section.
  const names = key.split('.').map((_, index, parts) => parts.slice(-1 - index).join('.'));
  for (const name of names) {
    const section = sections.find(({ path }) => configKeyFor(path ? `${path}.${name}` : name) === key);
    if (section) return addProperty(text, section.node, name, value);
  }
  // The file holds no object, which `parseConfig` reports.
  return text;
}

/** Removes a key wherever the file has it. Every comment stays. */
export function withoutValue(text: string, key: ConfigKey): string {
  for (const { path, node } of sectionsIn(parseTree(text, [], { allowTrailingComma: true }), '')) {
    const properties = node.children ?? [];
    const index = properties.findIndex((each) => configKeyFor(pathOf(path, each)) === key);
    const property = properties[index];
    if (property) return withoutValue(removeProperty(text, property, properties[index - 1]), key);
  }
  return text;
}

export function holdsJson(text: string): boolean {
  return parseTree(text) !== undefined;
}

function sectionsIn(node: Node | undefined, path: string): Section[] {
  if (node?.type !== 'object' || configKeyFor(path)) return [];
  const inner = (node.children ?? []).flatMap((each) => sectionsIn(each.children?.[1], pathOf(path, each)));
  return [{ path, node }, ...inner];
}

function pathOf(section: string, property: Node): string {
  return [section, String(property.children?.[0]?.value)].filter(Boolean).join('.');
}

/** Comments inside the old value move to the lines above the key. */
function replaceValue(text: string, property: Node, value: unknown): string {
  const old = property.children?.[1];
  if (!old || JSON.stringify(getNodeValue(old)) === JSON.stringify(value)) return text;
  const newLine = lineEnd(text) + indentAt(text, property.offset);
  return [
    text.slice(0, property.offset),
    ...commentsIn(text.slice(old.offset, endOf(old))).map((comment) => comment + newLine),
    text.slice(property.offset, old.offset),
    format(value, newLine),
    text.slice(endOf(old)),
  ].join('');
}

function removeProperty(text: string, property: Node, previous?: Node): string {
  const newLine = lineEnd(text) + indentAt(text, property.offset);
  const comments = commentsIn(`{${text.slice(property.offset, endOf(property))}}`).map(
    (each) => each + newLine,
  );
  const own = commaAfter(text, endOf(property));
  // The last property has no comma of its own, and takes the one before it along.
  const comma = own ?? (previous && commaAfter(text, endOf(previous)));
  const part = (from: number, to: number): string =>
    comma !== undefined && from <= comma && comma < to
      ? text.slice(from, comma) + text.slice(comma + 1, to)
      : text.slice(from, to);
  const before = part(0, property.offset) + comments.join('');
  const after = part(endOf(property), text.length).replace(/^[ \t]+/, '');
  return (/^\r?\n/.test(after) ? before.replace(/(\r?\n)?[ \t]*$/, '') : before) + after;
}

function addProperty(text: string, object: Node, name: string, value: unknown): string {
  const last = object.children?.at(-1);
  const [afterLast, brace] = [last ? endOf(last) : object.offset + 1, endOf(object) - 1];
  const outer = indentAt(text, object.offset);
  const hasOwnLines = last && text.slice(object.offset, last.offset).includes('\n');
  const newLine = lineEnd(text) + (hasOwnLines ? indentAt(text, last.offset) : outer + INDENT);
  return [
    text.slice(0, afterLast),
    last && commaAfter(text, afterLast) === undefined ? ',' : '',
    text.slice(afterLast, brace).trimEnd(),
    `${newLine}${JSON.stringify(name)}: ${format(value, newLine)}`,
    lineEnd(text) + outer,
    text.slice(brace),
  ].join('');
}

function format(value: unknown, newLine: string): string {
  return JSON.stringify(value, undefined, INDENT).replaceAll('\n', newLine);
}

function commentsIn(json: string): string[] {
  const comments: string[] = [];
  visit(json, { onComment: (offset, length) => void comments.push(json.slice(offset, offset + length)) });
  return comments;
}

/** Where the comma is, if one comes next. */
function commaAfter(text: string, offset: number): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(offset);
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

function endOf({ offset, length }: Node): number {
  return offset + length;
}

function lineEnd(text: string): string {
  return text.includes('\r\n') ? '\r\n' : '\n';
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1))?.[0] ?? '';
}
