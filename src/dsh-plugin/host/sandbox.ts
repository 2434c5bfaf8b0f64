import { realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { OpenRequest } from '../../agents/dsh/protocol';
import { confined, SANDBOX_COMPLAINTS } from '../../platform/confinement';
import { expandHome, isWithin } from '../../platform/files';
import { isRecord } from '../../platform/records';
import type { Context, ToolCall } from '../dsh';
import { WRITING_TOOLS } from '../releases';

/**
 * Runs a conversation's shell commands in Tower's sandbox, where it has one. DSH's own cannot be given more
 * writable folders, and sandboxes do not nest. So this wraps the method from which the shell gets its sandbox.
 */
export function shareSandbox(
  context: Context,
  scriptOf: (conversationId: string) => string | undefined,
): void {
  const provider = context.get('sandbox');
  if (!provider) return;
  const confine = provider.confine.bind(provider);
  provider.confine = (argv, policy, ...more) => {
    const script = policy.mode === 'workspace-write' && scriptOf(policy.sessionId ?? '');
    if (!script) return confine(argv, policy, ...more);
    // Newer releases await this, and the pinned one takes it as it is.
    return {
      argv: confined(script, argv),
      enforcement: 'full',
      denialSignatures: [process.platform === 'darwin' ? 'operation not permitted' : 'read-only file system'],
      runnerFailureRules: [{ fatalSignatures: SANDBOX_COMPLAINTS }],
    };
  };
}

/** DSH's file tools run in its own process, outside any sandbox. This holds them to the same places. */
export function refusalOf(
  { name, arguments: args }: ToolCall,
  { cwd, sandbox }: OpenRequest,
): string | undefined {
  const given = isRecord(args) ? (args.file_path ?? args.path) : undefined;
  if (!sandbox || typeof given !== 'string') return undefined;
  const path = real(resolve(cwd, expandHome(given)));
  // The innermost of the places that hold the path decides.
  const depthIn = (folders: string[]): number =>
    Math.max(-1, ...folders.filter((folder) => isWithin(folder, path)).map(({ length }) => length));
  const writable = depthIn(sandbox.writable);
  const searchesHidden = name === 'grep' && sandbox.hidden.some((folder) => isWithin(path, folder));
  if (depthIn(sandbox.hidden) > writable || searchesHidden) {
    return `The sandbox hides ${given}, or something in it. Work with the files of your worktree.`;
  }
  // Elsewhere DSH refuses a write by itself, or asks a person.
  const isProtected =
    WRITING_TOOLS.includes(name) && isWithin(real(cwd), path) && depthIn(sandbox.readOnly) > writable;
  return isProtected ? `${given} is read-only in the sandbox.` : undefined;
}

/** `resolveLinks`, for a guard that cannot wait. */
function real(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return dirname(path) === path ? path : join(real(dirname(path)), basename(path));
  }
}
