import { getNodeValue, type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import { CodedError } from '../../platform/errors';
import { fold, nearest } from '../model/spelling';
import { CONFIG_KEYS, type ConfigKey, configSchema, type Values } from './schema';

const KEYS = new Map(CONFIG_KEYS.map((key) => [fold(key), key]));

function foldKey(path: string): string {
  return fold(path).replace(/^tower(\.|$)/, '');
}

/** The key that a dotted path means, in any spelling that the file may use. */
export function configKeyFor(path: string): ConfigKey | undefined {
  return KEYS.get(foldKey(path));
}

/**
 * Reads JSON with comments, trailing commas, and keys that are nested, dotted or both.
 * `shared` is given for `.tower/config.json`, which may be empty, and may hold the keys of a newer release.
 */
export function parseConfig(
  text: string,
  file: string,
  shared?: {
    onUnknown(key: string, value: unknown): void;
    /** Takes a wrong value, which then does not make the whole file fail. */
    onWrong?(key: ConfigKey, value: unknown, problem: string): void;
  },
): Partial<Values> {
  const problems: string[] = [];
  const values = new Map<ConfigKey, unknown>();
  const at = (offset: number, problem: string): string =>
    `line ${text.slice(0, offset).split('\n').length}: ${problem}`;
  const complain = (offset: number, problem: string): void => void problems.push(at(offset, problem));

  function read(path: string, node: Node, offset: number): void {
    const folded = foldKey(path);
    const key = KEYS.get(folded);
    const isSection = folded === '' || [...KEYS.keys()].some((known) => known.startsWith(`${folded}.`));
    if (key) {
      const given: unknown = getNodeValue(node);
      const parsed = configSchema.shape[key].safeParse(
        key === 'spawn.runtime' && typeof given === 'string' ? fold(given) : given,
      );
      if (!parsed.success) {
        const problem = `${key}: ${parsed.error.issues[0]?.message ?? 'wrong type'}`;
        if (shared?.onWrong) shared.onWrong(key, given, at(offset, problem));
        else complain(offset, problem);
      } else if (values.has(key)) complain(offset, `${key} is set twice`);
      else values.set(key, parsed.data);
    } else if (isSection && node.type === 'object') {
      for (const { children: [name, value] = [] } of node.children ?? []) {
        if (name && value) read([path, String(name.value)].filter(Boolean).join('.'), value, name.offset);
      }
    } else if (isSection) {
      complain(offset, `${path || 'the file'} must be an object`);
    } else if (path !== '$schema') {
      const full = firstLeaf(path, node);
      if (shared) shared.onUnknown(path, getNodeValue(node));
      else complain(offset, `unknown key ${full}; the nearest known one is ${nearest(full, CONFIG_KEYS)}`);
    }
  }

  const errors: ParseError[] = [];
  const root = parseSafely(text, errors, file);
  if (errors[0]) complain(errors[0].offset, `not valid JSON (${printParseErrorCode(errors[0].error)})`);
  else if (root) read('', root, root.offset);
  // A crash or a full disk leaves such a file, and reading it as the defaults would switch every gate off.
  else if (!shared) complain(text.length, 'the file is empty or cut short; for no settings it must hold {}');
  if (problems.length > 0) {
    throw new CodedError(
      'config-invalid',
      `${file}, ${problems.join('; ')}. Correct the file and try again.`,
    );
  }
  return Object.fromEntries(values);
}

function parseSafely(text: string, errors: ParseError[], file: string): Node | undefined {
  try {
    return parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  } catch (cause) {
    throw new CodedError('config-invalid', `${file} is nested too deeply. Correct the file.`, { cause });
  }
}

function firstLeaf(path: string, node: Node): string {
  const name = node.type === 'object' ? node.children?.[0]?.children?.[0] : undefined;
  return name ? `${path}.${String(name.value)}` : path;
}
