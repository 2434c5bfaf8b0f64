import {
  Composer,
  CST,
  Document,
  isAlias,
  isCollection,
  isNode,
  isPair,
  isScalar,
  Lexer,
  LineCounter,
  Parser,
  YAMLParseError,
} from 'yaml';
import { inMiB, LIMITS } from './limits';

type Options = ConstructorParameters<typeof Composer>[0];
type ErrorFor = (excess: string) => Error;

const TOO_DEEP = `is nested deeper than the limit of ${LIMITS.jsonDepth}`;
const TOO_MANY_ALIASES = `is over the limit of ${LIMITS.yamlAliases} anchors and aliases`;
const MOST_MISTAKES = 10;

/**
 * The library's `parseDocument`, for text from outside. `errorFor` gets the limit that the text passes, as in
 * "is nested deeper than…". The first few mistakes of syntax are in the document's `errors` and `warnings`.
 */
export function parseYaml(text: string, errorFor: ErrorFor, options?: Options): Document {
  if (Buffer.byteLength(text) > LIMITS.requestBytes) {
    throw errorFor(`is over the limit of ${inMiB(LIMITS.requestBytes)}`);
  }
  const lines = new LineCounter();
  lines.addNewLine(0);
  const tokens = tokensWithinLimits(text, new Parser(lines.addNewLine), errorFor);
  const [document = new Document(), second] = impatientComposer(options).compose(tokens, true, text.length);
  if (second) {
    const [start, end] = second.range;
    document.errors.push(new YAMLParseError([start, end], 'MULTIPLE_DOCS', 'There is a second document'));
  }
  for (const mistake of [...document.errors, ...document.warnings]) {
    const place = lines.linePos(mistake.pos[0]);
    mistake.linePos = [place];
    mistake.message += ` at line ${place.line}, column ${place.col}.`;
  }
  assertExpandsWithinLimits(document, errorFor);
  return document;
}

/** The library makes an `Error` for each mistake, and a megabyte of commas holds a million. */
function impatientComposer(options: Options): Composer {
  const composer = new Composer(options);
  const internals = composer as unknown as { onError: (...details: unknown[]) => void };
  const record = internals.onError;
  const counts = { errors: 0, warnings: 0 };
  internals.onError = (source, code, message, isWarning) => {
    if (++counts[isWarning ? 'warnings' : 'errors'] <= MOST_MISTAKES) {
      record(source, code, message, isWarning);
    }
  };
  return composer;
}

/** Reads only as far as the first limit. No value is built from a document until all its tokens have passed. */
function* tokensWithinLimits(text: string, parser: Parser, errorFor: ErrorFor): Generator<CST.Token> {
  let [tokens, references, mistakes] = [0, 0, 0];
  for (const lexeme of new Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) {
      yield token;
      if (token.type === 'error' && ++mistakes === MOST_MISTAKES) return;
    }
    const type = CST.tokenType(lexeme);
    if (type !== 'scalar' && type !== 'space' && ++tokens > LIMITS.yamlTokens) {
      throw errorFor(`is over the limit of ${LIMITS.yamlTokens} YAML tokens`);
    }
    if ((type === 'alias' || type === 'anchor') && ++references > LIMITS.yamlAliases) {
      throw errorFor(TOO_MANY_ALIASES);
    }
    const excess = excessOfOpen(parser.stack);
    if (excess) throw errorFor(excess);
  }
  yield* parser.end();
}

function excessOfOpen(stack: readonly CST.Token[]): string | undefined {
  if (stack.length > LIMITS.jsonDepth && stack.filter(CST.isCollection).length > LIMITS.jsonDepth) {
    return TOO_DEEP;
  }
  const open = stack.findLast(CST.isCollection);
  if (!open) return undefined;
  // The library compares each key of a map with all the keys before it.
  const isMap = open.type === 'block-map' || (open.type === 'flow-collection' && open.start.source === '{');
  const [most, what] = isMap ? [LIMITS.yamlKeys, 'keys in a map'] : [LIMITS.yamlItems, 'items in a list'];
  return open.items.length > most ? `is over the limit of ${most} ${what}` : undefined;
}

/** A few aliases can stand for gigabytes. This walks what they stand for, and stops at the first limit. */
function assertExpandsWithinLimits(document: Document, errorFor: ErrorFor): void {
  const anchors = new Map<string, unknown>();
  const targets = new Map<unknown, unknown>();
  let [size, aliases] = [0, 0];
  const walk = (node: unknown, depth: number, isCopy: boolean): void => {
    if (depth > LIMITS.jsonDepth) throw errorFor(TOO_DEEP);
    size += 1 + (isScalar(node) ? (node.source?.length ?? 0) : 0);
    if (isCopy && size > LIMITS.requestBytes) {
      throw errorFor(`is over the limit of ${inMiB(LIMITS.requestBytes)} once its aliases are filled in`);
    }
    if (!isCopy && isNode(node) && !isAlias(node) && node.anchor) anchors.set(node.anchor, node);
    if (isAlias(node)) {
      if (++aliases > LIMITS.yamlAliases) throw errorFor(TOO_MANY_ALIASES);
      if (!isCopy) targets.set(node, anchors.get(node.source));
      walk(targets.get(node), depth, true);
    } else if (isPair(node)) {
      for (const part of [node.key, node.value]) walk(part, depth, isCopy);
    } else if (isCollection(node)) {
      for (const item of node.items) walk(item, depth + 1, isCopy);
    }
  };
  walk(document.contents, 0, false);
}
