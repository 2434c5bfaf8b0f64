import { parse, printParseErrorCode, visit } from 'jsonc-parser';
import { LIMITS } from './limits';

/**
 * Parses JSON that may have comments and trailing commas. A key given twice is refused, as one would be lost.
 * `asEditor` reads as VS Code reads its settings: the last of two keys counts, and the text may hold no value.
 */
export function parseJsonc(
  text: string,
  errorFor: (flaw: string) => Error,
  { asEditor = false } = {},
): unknown {
  const options = { allowTrailingComma: true, allowEmptyContent: asEditor };
  const refuse = (line: number, column: number, problem: string): never => {
    throw errorFor(`line ${line + 1}, column ${column + 1}: ${problem}`);
  };
  const open: Set<string>[] = [];
  const begin = (_offset: number, _length: number, line: number, column: number): void => {
    if (open.push(new Set()) > LIMITS.jsonDepth) {
      refuse(line, column, `nested deeper than the limit of ${LIMITS.jsonDepth}`);
    }
  };
  const end = (): void => void open.pop();
  visit(
    text,
    {
      onObjectBegin: begin,
      onArrayBegin: begin,
      onObjectEnd: end,
      onArrayEnd: end,
      onObjectProperty(key, _offset, _length, line, column) {
        if (!asEditor && open.at(-1)?.has(key)) refuse(line, column, `"${key.slice(0, 100)}" is given twice`);
        open.at(-1)?.add(key);
      },
      onError(code, _offset, _length, line, column) {
        const problem = printParseErrorCode(code)
          .replace(/\B[A-Z]/g, ' $&')
          .toLowerCase();
        refuse(line, column, `not valid JSON (${problem})`);
      },
    },
    options,
  );
  return parse(text, [], options);
}
