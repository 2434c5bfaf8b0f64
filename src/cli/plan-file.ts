import { messageOf } from '../platform/errors';
import { unreadable } from '../platform/input-file';
import { isRecord } from '../platform/records';
import { parseYaml } from '../platform/yaml';
import { parseJsonInput, readInput, sourceName } from './input';

const QUOTE_ADVICE =
  'Indent with spaces, and put quotes around a value that starts with * or ! or holds ": ".';

/** The arguments of `plan`, from a file that holds `{missions}` or the bare list. */
export async function readPlan(file: string): Promise<Record<string, unknown>> {
  const [text, source] = [withoutFence(await readInput(file)), sourceName(file)];
  if (text.trim() === '') throw unreadable(source, 'is empty. List the missions in it.');
  const plan = isJson(file, text) ? parseJsonInput(text, source) : readYaml(text, source);
  if (Array.isArray(plan)) return { missions: plan };
  if (!isRecord(plan)) throw unreadable(source, 'holds no list of missions. See `tower plan --help`.');
  const { $schema, ...args } = plan;
  return args;
}

/** A plan that was copied from a chat comes in a Markdown fence. Line numbers stay as they were. */
function withoutFence(text: string): string {
  const isFenced = text.trimStart().startsWith('```') && text.trimEnd().endsWith('\n```');
  return isFenced ? text.trimEnd().slice(0, -3).replace(/```.*/, '') : text;
}

/** YAML reads plain JSON too, but would take a `//` comment for text. */
function isJson(file: string, text: string): boolean {
  return (
    /\.jsonc?$/i.test(file) || (/^\s*(\/[/*]|[[{]\s*([[{"]|\/[/*]))/.test(text) && !/\.ya?ml$/i.test(file))
  );
}

function readYaml(text: string, source: string): unknown {
  const tooMuch = (excess: string): Error => unreadable(source, `${excess}. Simplify it, or split it.`);
  // A plan has no numbers or dates: a title `1.10` or a key `007` must stay as it is written.
  const document = parseYaml(text, tooMuch, {
    schema: 'failsafe',
    customTags: ['null', 'bool'],
    merge: true,
    logLevel: 'error',
  });
  // An unquoted `!glob` is a mere warning, and would drop the exclusion.
  const [problem] = [...document.errors, ...document.warnings];
  if (problem?.code === 'MULTIPLE_DOCS') {
    throw unreadable(source, 'holds several YAML documents. Join them into one list.');
  }
  try {
    if (problem) throw problem;
    // What aliases stand for is within the limits already, so any number of missions may share one.
    return document.toJS({ maxAliasCount: -1 });
  } catch (error) {
    const reason = messageOf(error).replace(/\.$/, '').slice(0, 300);
    const advice = text.includes('\u00a0') ? 'It holds no-break spaces: make them plain ones.' : QUOTE_ADVICE;
    throw unreadable(source, `is not valid YAML (${reason}). ${advice}`);
  }
}
