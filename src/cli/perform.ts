import { config } from 'zod/v4/core';
import { CodedError } from '../platform/errors';
import type { Result } from '../tower/calls/operation';
import type { Caller } from '../tower/model/callers';
import { callerOf, EXIT, type GlobalOptions, withSession } from './session';
import { Progress } from './terminal/progress';

/** Runs one operation, shows its progress, and sets the exit status by its result. */
export async function perform(name: string, args: unknown, { as, json }: GlobalOptions): Promise<Result> {
  // Compiling a schema pays only where it is used many times.
  config({ jitless: true });
  return withSession(async ({ tower, cancelled }) => {
    const caller = await callerOf(tower, as);
    const progress = new Progress(process.stderr, { isLogged: !json });
    cancelled.addEventListener('abort', () =>
      progress.show('Stopping at the next safe point. Press Ctrl-C again to leave at once.'),
    );
    try {
      const onProgress = (text: string): void => progress.show(text);
      const result = await tower.call(name, args, caller, { signal: cancelled, onProgress });
      process.exitCode ??= result.ok ? EXIT.done : EXIT.refused;
      return result;
    } catch (error) {
      throw as === undefined ? explainRole(error, caller, name) : error;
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
function explainRole(error: unknown, { missionId, name }: Caller, operation: string): unknown {
  if (!(error instanceof CodedError) || error.code !== 'not-authorized') return error;
  const advice = missionId
    ? `In this folder you are ${name}, the worker of ${missionId}.`
    : HOW_TO_BE_AN_AGENT[operation];
  if (!advice) return error;
  return new CodedError(error.code, `${error.message.replace(/ Ask one of them.*/, '')} ${advice}`);
}
