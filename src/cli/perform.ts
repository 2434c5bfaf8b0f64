import type { Command } from 'commander';
import { config } from 'zod/v4/core';
import { CodedError, toCodedError } from '../platform/errors';
import { isRecord } from '../platform/records';
import type { OnProgress } from '../platform/waiting';
import type { Result } from '../tower/calls/operation';
import { type Caller, isPerson } from '../tower/model/callers';
import { findOperation, type OperationName, type OutputOf } from '../tower/registry';
import { callerOf, EXIT, withSession } from './session';
import type { GlobalOptions } from './terminal/command-line';
import { Progress } from './terminal/progress';
import { terminalVoice } from './terminal/voice';

/** Runs one operation, shows its progress, and sets the exit status by its result. */
export function perform<Name extends OperationName>(
  program: Command,
  name: Name,
  args: unknown,
): Promise<OutputOf<Name>>;
export function perform(
  program: Command,
  name: string,
  args: unknown,
  options: { json: true },
): Promise<Result>;
export async function perform(
  program: Command,
  name: string,
  args: unknown,
  options?: { json: true },
): Promise<Result> {
  const { as, json } = { ...program.opts<GlobalOptions>(), ...options };
  // Compiling a schema pays only where it is used many times.
  config({ jitless: true });
  return withSession(async ({ tower, cancelled }) => {
    const caller = await callerOf(tower, as);
    const progress = new Progress(process.stderr, { isLogged: !json });
    cancelled.addEventListener('abort', () =>
      progress.show('Stopping at the next safe point. Press Ctrl-C again to leave at once.'),
    );
    try {
      const onProgress: OnProgress = (text, kind) => {
        if (typeof kind !== 'object') progress.show(text, kind);
        else if (!json) progress.warn(text);
      };
      // An agent that reads JSON was briefed in the names of its tools.
      const voice =
        json && !isPerson(caller) ? (await import('../tower/tools')).TOOL_VOICE : terminalVoice(program);
      const result = await tower.call(name, args, caller, { signal: cancelled, onProgress, voice });
      process.exitCode ??= result.ok ? EXIT.done : EXIT.refused;
      return result;
    } catch (error) {
      const coded = toCodedError(error);
      if (!json && coded.code === 'invalid-argument' && (await lacksMission(name, args, caller))) {
        throw new CodedError(coded.code, 'Name a mission, such as M1, or run this in its worktree.');
      }
      throw as === undefined ? explainRole(coded, caller, name) : coded;
    } finally {
      progress.end();
    }
  });
}

const HOW_TO_BE_AN_AGENT: Partial<Record<string, string>> = {
  commit: "Run it in the mission's worktree.",
  review: 'Review in the editor, or spawn a manual reviewer and pass its name with --as.',
};

/** The folder decides who is calling, which a refusal alone would not tell. */
function explainRole(error: CodedError, { missionId, name }: Caller, operation: string): CodedError {
  const advice = missionId
    ? `In this folder you are ${name}, the worker of ${missionId}.`
    : HOW_TO_BE_AN_AGENT[operation];
  if (error.code !== 'not-authorized' || !advice) return error;
  return new CodedError(error.code, `${error.detail} ${advice}`, { steps: error.steps, voice: error.voice });
}

async function lacksMission(name: string, args: unknown, caller: Caller): Promise<boolean> {
  const isNamed = caller.missionId !== undefined || (isRecord(args) && args.missionId !== undefined);
  return !isNamed && ((await findOperation(name))?.needsMission ?? false);
}
