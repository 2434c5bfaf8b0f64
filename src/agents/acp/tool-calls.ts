import type { ToolCallUpdate } from '@agentclientprotocol/sdk';
import * as z from 'zod';
import { headAndTail } from '../../platform/text';
import { type ConversationEvent, type FileChange, MCP_SERVER, type ToolKind } from '../runtime';
import type { AcpPreset, ToolIdentity } from './presets/preset';

/** All that is known of a call. */
export type ToolCall = ToolCallUpdate & ToolIdentity;

interface OpenCall {
  stated: ToolCallUpdate;
  firstTitle?: string;
  /** The input with which it was last announced. */
  announced?: string;
  terminalOutput: string;
  /** An update before the last may tell it. */
  exitCode?: number;
}

const KEPT_OUTPUT_CHARS = 64_000;

const chunk = z.object({ data: z.string() }).optional();
const terminalMeta = z.object({ terminal_output: chunk, terminal_output_delta: chunk });
const terminalExit = z
  .object({ terminal_exit: z.object({ exit_code: z.int() }) })
  .transform((meta) => meta.terminal_exit.exit_code);

const KINDS: Partial<Record<string, ToolKind>> = {
  execute: 'command',
  read: 'read',
  edit: 'edit',
  search: 'search',
  fetch: 'fetch',
};

/** An agent describes a call bit by bit. This gathers the bits, and tells of each call and of its result. */
export class ToolCalls {
  private readonly open = new Map<string, OpenCall>();

  constructor(
    private readonly emit: (event: ConversationEvent) => void,
    private readonly preset?: Pick<AcpPreset, 'identify' | 'exitCodeOf'>,
  ) {}

  get isAnyOpen(): boolean {
    return this.open.size > 0;
  }

  /** Returns whether the call has ended. */
  take(update: ToolCallUpdate): boolean {
    const call = this.merge(update);
    const { toolCallId: id, status = 'pending' } = call.stated;
    if (status !== 'pending') this.announce(call);
    if (status !== 'completed' && status !== 'failed') return false;
    this.open.delete(id);
    const text = resultText(call);
    const exitCode = this.exitCodeOf(call, text);
    this.emit({
      type: 'tool-result',
      id,
      text,
      isError: status === 'failed',
      ...(exitCode !== undefined && { exitCode }),
      ...changesOf(call.stated),
    });
    return true;
  }

  /** The call that a permission request is about. What the request itself says goes first. */
  askedAbout(update: ToolCallUpdate): ToolCall {
    const call = this.open.get(update.toolCallId) ?? this.merge(update);
    this.announce(call);
    // A request of no kind about a call of a known one, such as for the folder of a command, is about that call.
    const isVaguer = update.kind === 'other' && (call.stated.kind ?? 'other') !== 'other';
    return this.identified(isVaguer ? call : { ...call, stated: merged(call.stated, update) });
  }

  /** A pending call's input may still be streaming. Once the agent speaks of something else, it is whole. */
  announcePending(): void {
    for (const call of this.open.values()) this.announce(call);
  }

  forgetAll(): void {
    this.announcePending();
    this.open.clear();
  }

  private merge(update: ToolCallUpdate): OpenCall {
    const { toolCallId, title } = update;
    const call = this.open.get(toolCallId) ?? {
      stated: update,
      firstTitle: title ?? undefined,
      terminalOutput: '',
    };
    const terminal = terminalMeta.safeParse(update._meta).data;
    const output = (terminal?.terminal_output ?? terminal?.terminal_output_delta)?.data ?? '';
    call.stated = merged(call.stated, update);
    call.terminalOutput = headAndTail(call.terminalOutput + output, KEPT_OUTPUT_CHARS);
    call.exitCode = this.exitCodeOf(call, '');
    this.open.set(toolCallId, call);
    return call;
  }

  private exitCodeOf({ stated, exitCode }: OpenCall, output: string): number | undefined {
    return terminalExit.safeParse(stated._meta).data ?? this.preset?.exitCodeOf?.(stated, output) ?? exitCode;
  }

  /** Again where the input has changed, so that the transcript shows what really ran. */
  private announce(call: OpenCall): void {
    const { toolCallId: id, name, server, kind: stated, input: given } = this.identified(call);
    const input = JSON.stringify(given);
    if (input === call.announced) return;
    call.announced = input;
    // Codex calls every MCP tool a command.
    const kind = server ? undefined : KINDS[stated ?? 'other'];
    const path = kind === 'read' || kind === 'edit' ? pathsOf(call.stated)[0] : undefined;
    this.emit({
      type: 'tool-call',
      id,
      name: server && server !== MCP_SERVER ? `${server}: ${name}` : name,
      input,
      ...(kind && { kind }),
      ...(path && { path }),
      ...changesOf(call.stated),
    });
  }

  private identified({ stated, firstTitle }: OpenCall): ToolCall {
    const own = this.preset?.identify?.(stated, firstTitle);
    const name = own?.name ?? nameOf(stated);
    const input = own?.input ?? stated.rawInput ?? { path: pathsOf(stated)[0] };
    const kind = own?.kind ?? stated.kind;
    return { ...stated, kind, ...(own?.server ? { name, server: own.server } : withoutPrefix(name)), input };
  }
}

export function pathsOf({ locations, content }: ToolCallUpdate): string[] {
  const diffs = content?.filter((part) => part.type === 'diff') ?? [];
  return [...new Set([...(locations ?? []), ...diffs].map(({ path }) => path))];
}

function changesOf({ content }: ToolCallUpdate): { changes?: FileChange[] } {
  const changes = content
    ?.filter((part) => part.type === 'diff')
    .map(({ path, oldText, newText }) => ({ path, before: oldText ?? '', after: newText }));
  return changes?.length ? { changes } : {};
}

function merged(known: ToolCallUpdate, update: ToolCallUpdate): ToolCallUpdate {
  const stated = Object.entries(update).filter(([, value]) => (value ?? undefined) !== undefined);
  return { ...known, ...Object.fromEntries(stated), _meta: { ...known._meta, ...update._meta } };
}

/** The tool's own name where the agent gives one. The title of a command or an edit is text that the model chose. */
function nameOf({ name, title, kind, _meta }: ToolCallUpdate): string {
  const stated = name ?? _meta?.toolName;
  if (typeof stated === 'string') return stated;
  return kind && kind !== 'other' ? kind : (title ?? 'tool');
}

/** The ways in which agents put an MCP server's name into a tool's. */
const MCP_NAMES = [
  /^mcp__(?<server>.+?)__(?<name>.+)$/,
  /^(?<name>\S+) \((?<server>.+) MCP Server\)$/,
  new RegExp(`^(?:mcp_)?(?<server>${MCP_SERVER})_(?<name>(?:tower|scout)_\\w+)$`),
];

function withoutPrefix(name: string): Pick<ToolIdentity, 'name' | 'server'> {
  return { name, ...MCP_NAMES.map((pattern) => pattern.exec(name)?.groups).find(Boolean) };
}

const textParts = z.object({ content: z.array(z.object({ text: z.string().default('') })) });
const rawText = z.union([
  z.string(),
  z.object({ output: z.string() }).transform(({ output }) => output),
  z
    .object({ result: textParts })
    .transform(({ result }) => result.content.map(({ text }) => text).join('\n')),
  z.unknown().transform((value) => JSON.stringify(value)),
]);

function resultText({ stated: { content, rawOutput, status }, terminalOutput }: OpenCall): string {
  // The content is the same text dressed as Markdown.
  if (typeof rawOutput === 'string' && rawOutput && content?.every(({ type }) => type === 'content')) {
    return rawOutput;
  }
  const texts = (content ?? []).map((part) => {
    if (part.type === 'diff') return `${status === 'failed' ? 'Did not change' : 'Changed'} ${part.path}`;
    return part.type === 'content' && part.content.type === 'text' ? part.content.text : '';
  });
  return [terminalOutput, ...texts].filter(Boolean).join('\n') || rawText.parse(rawOutput ?? '');
}
