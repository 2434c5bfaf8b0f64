import { parse, printParseErrorCode, visit } from 'jsonc-parser';
import { LIMITS } from '../platform/limits';
import { unreadable } from './input';

const OPTIONS = { allowTrailingComma: true };

/** Parses JSON that may have comments and trailing commas. A key given twice is refused, as one would be lost. */
export function parseJsonInput(text: string, source: string): unknown {
  const refuse = (line: number, column: number, problem: string): never => {
    throw unreadable(`${source},`, `line ${line + 1}, column ${column + 1}: ${problem}.`);
  };
  const open: Set<string>[] = [];
  const begin = (_offset: number, _length: number, line: number, column: number): void => {
    if (open.push(new Set()) > LIMITS.jsonDepth)
      refuse(line, column, `nested deeper than the limit of ${LIMITS.jsonDepth}. Flatten it`);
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
        if (open.at(-1)?.has(key)) refuse(line, column, `"${key.slice(0, 100)}" is given twice. Remove one`);
        open.at(-1)?.add(key);
      },
      onError(code, _offset, _length, line, column) {
        const problem = printParseErrorCode(code)
          .replace(/\B[A-Z]/g, ' $&')
          .toLowerCase();
        refuse(line, column, `not valid JSON (${problem}). Correct it and try again`);
      },
    },
    OPTIONS,
  );
  return parse(text, [], OPTIONS);
}
