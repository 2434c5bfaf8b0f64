import * as z from 'zod';
import type { ConversationEvent } from '../runtime';

type Facts = Pick<Extract<ConversationEvent, { type: 'tool-result' }>, 'exitCode' | 'changes'> & {
  isError?: true;
};

const SHELLS = ['bash', 'pwsh'];
const IN_BACKGROUND = /^started background job |^\[still running after \d+ms; moved to background job /m;

const diffsMeta = z.object({
  diffs: z.array(z.object({ path: z.string(), oldText: z.string().nullable(), newText: z.string() })).min(1),
});

/** What DSH's result says of how a command ended, or of what an edit changed. */
export function factsOf(tool: string, text: string, meta: unknown): Facts {
  if (SHELLS.includes(tool)) return endOfCommand(text);
  const diffs = diffsMeta.safeParse(meta).data?.diffs;
  const changes = diffs?.map(({ path, oldText, newText }) => ({
    path,
    before: oldText ?? '',
    after: newText,
  }));
  return changes ? { changes } : {};
}

/** DSH has no field for it. It ends the output with a line in brackets, unless the command succeeded. */
function endOfCommand(text: string): Facts {
  const marker = /\n\[([^\n]*)\]$/.exec(text.slice(-1000))?.[1];
  if (marker === undefined) return IN_BACKGROUND.test(text) ? {} : { exitCode: 0 };
  const code = /^exit code: (-?\d+)$/.exec(marker)?.[1];
  if (code !== undefined) return { exitCode: Number(code) };
  return /^(killed by signal|timed out)/.test(marker) ? { isError: true } : {};
}
