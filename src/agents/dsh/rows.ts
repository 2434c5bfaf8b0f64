import type { ScalarTag } from 'yaml';
import * as z from 'zod';
import { CodedError } from '../../platform/errors';
import { readTextIfPresent } from '../../platform/files';
import { isRecord } from '../../platform/records';
import { parseYaml } from '../../platform/yaml';

type RowConfig = Record<string, unknown>;

/** A row of a patch file. Its `config` replaces the whole of the one below it. */
export interface Row {
  id: string;
  name?: string;
  disabled?: unknown;
  inject?: string[];
  config?: RowConfig;
}

const rowSchema = z.object({
  id: z.string(),
  name: z.string().optional(),
  disabled: z.unknown().optional(),
  config: z.unknown().optional().transform(asConfig),
});

/** DSH holds a `!!js` value in this form, and takes the same form from a JSON patch. Nothing here runs one. */
const EXPRESSION: ScalarTag = { tag: 'tag:yaml.org,2002:js', resolve: (source) => ({ __jsExpr: source }) };

/** The rows that name an id. `source` says where the text is from, for an error. */
export function parseRows(text: string, source: string): Row[] {
  const list = readYaml(text, source) ?? [];
  if (!Array.isArray(list)) throw unreadable(source, 'it is not a list of rows.');
  return list.flatMap((entry) => rowSchema.safeParse(entry).data ?? []);
}

export async function readRows(path: string): Promise<Row[]> {
  return parseRows((await readTextIfPresent(path)) ?? '', path);
}

/** A file of named sections, as `settings.yaml` and `.credentials.yaml` are. Undefined where there is none. */
export async function readSections(path: string): Promise<RowConfig | undefined> {
  const text = await readTextIfPresent(path);
  if (text === undefined) return undefined;
  const sections = asConfig(readYaml(text, path) ?? {});
  if (!sections) throw unreadable(path, 'it is not a mapping of names to values.');
  return sections;
}

export function asConfig(value: unknown): RowConfig | undefined {
  return isRecord(value) ? value : undefined;
}

function readYaml(text: string, source: string): unknown {
  const tooMuch = (excess: string): Error => unreadable(source, `it ${excess}.`);
  const document = parseYaml(text, tooMuch, { customTags: [EXPRESSION], merge: true });
  const [error] = document.errors;
  // The library's own message quotes the line, which may hold a key.
  if (error) throw unreadable(source, `line ${error.linePos?.[0].line ?? 1} is not valid YAML.`);
  return document.toJS();
}

function unreadable(source: string, why: string): CodedError {
  const stake = 'It may hold your providers, so DSH was not started without it.';
  return new CodedError(
    'config-invalid',
    `${source} cannot be read: ${why} ${stake} Correct it, then try again.`,
  );
}
