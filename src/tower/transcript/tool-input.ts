import type { ToolKind } from '../../agents/runtime';
import { isRecord } from '../../platform/records';

export type ToolInput = Record<string, unknown>;

/** DSH's tools, and those of the other agents in transcripts from before a call's kind was stored. */
const KINDS: [ToolKind, RegExp][] = [
  ['command', /^(bash|pwsh|powershell|execute|exec_command|run_shell_command)$/i],
  ['read', /^read(_file)?$/i],
  ['edit', /^(edit|write|write_file|replace|apply_patch)$/i],
  ['search', /^(glob|grep|search)$/i],
];

export function kindByName(tool: string): ToolKind | undefined {
  return KINDS.find(([, names]) => names.test(tool))?.[0];
}

/** The operation, where the tool is one of Tower's. An MCP client puts a prefix of its own before their names. */
export function operationOf(tool: string): string | undefined {
  return /^(?:(?:mcp_+)?tower_+)?tower_([a-z]+)$/.exec(tool)?.[1];
}

export function objectIn(json: string): ToolInput | undefined {
  try {
    const parsed: unknown = JSON.parse(json);
    return isRecord(parsed) ? parsed : undefined;
  } catch {
    return undefined;
  }
}

/** Earlier releases cut long JSON off, most often inside a text. Closing that text saves what came before. */
export function objectInCut(json: string): ToolInput | undefined {
  return objectIn(json) ?? objectIn(`${json.replace(/\\+(u[\da-f]{0,3})?…$/i, '…')}"}`);
}

export function stringIn(input: ToolInput, ...names: string[]): string | undefined {
  return names.map((name) => input[name]).find((value) => typeof value === 'string');
}

export function pathIn(input: ToolInput): string | undefined {
  return stringIn(input, 'file_path', 'filePath', 'path');
}

/** One value or a list of them, as Tower's operations take either. */
export function listOf(value: unknown): unknown[] {
  return value === undefined || value === null ? [] : [value].flat();
}

/** Arguments one to a line, with texts as they are and not as JSON. */
export function inLines(input: ToolInput, leftOut: string[] = []): string {
  const shown = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));
  return Object.entries(input)
    .filter(([name]) => !leftOut.includes(name))
    .map(([name, value]) => `${name}: ${listOf(value).map(shown).join(', ')}`)
    .join('\n');
}
