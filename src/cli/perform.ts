import type { Command } from 'commander';
import { config } from 'zod/v4/core';
import { CodedError, toCodedError } from '../platform/errors';
import { whenAborted } from '../platform/events';
import { isRecord } from '../platform/records';
import { type Step, type Voice, wordRemedy } from '../platform/remedy';
import type { OnProgress } from '../platform/waiting';
import type { Result } from '../tower/calls/operation';
import { type Caller, isPerson } from '../tower/model/callers';
import type { BlockerView } from '../tower/queries/results';
import { findOperation, type OperationName, type OutputOf } from '../tower/registry';
import { callerOf, EXIT, type Session, withSession } from './session';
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
  const result = await withClient(program, (client) => client.call(name, args), options);
  process.exitCode ??= result.ok ? EXIT.done : EXIT.refused;
  return result;
}

/** For a command that makes several calls. It leaves the exit status to that command. */
export function withClient<T>(
  program: Command,
  work: (client: Client) => Promise<T>,
  overrides?: { json: true },
): Promise<T> {
  const options = { ...program.opts<GlobalOptions>(), ...overrides };
  // Compiling a schema pays only where it is used many times.
  config({ jitless: true });
  return withSession(async (session) =>
    work(new Client(program, options, session, await callerOf(session.tower, options.as))),
  );
}

/** Calls operations for whoever ran the command, and shows their progress. */
export class Client {
  readonly progress: Progress;
  /** Aborts at Ctrl-C, and when the process is told to end. */
  readonly stopped: AbortSignal;

  constructor(
    private readonly program: Command,
    readonly options: GlobalOptions,
    readonly session: Session,
    readonly caller: Caller,
  ) {
    this.progress = new Progress(process.stderr, { isLogged: !options.json });
    this.stopped = AbortSignal.any([session.cancelled, session.leaving]);
  }

  /** `call`, with the result's type. */
  run<Name extends OperationName>(name: Name, args: unknown, caller?: Caller): Promise<OutputOf<Name>> {
    return this.call(name, args, caller) as Promise<OutputOf<Name>>;
  }

  async call(name: string, args: unknown, caller = this.caller): Promise<Result> {
    const { progress } = this;
    const { as, json } = this.options;
    const { tower, cancelled } = this.session;
    const stopListening = whenAborted(cancelled, () =>
      progress.show('Stopping at the next safe point. Press Ctrl-C again to leave at once.'),
    );
    try {
      const onProgress: OnProgress = (text, kind) => {
        if (typeof kind !== 'object') progress.show(text, kind);
        else if (!json) progress.warn(text);
      };
      return await tower.call(name, args, caller, {
        signal: cancelled,
        onProgress,
        voice: await this.voice(),
      });
    } catch (error) {
      const coded = toCodedError(error);
      if (!json && coded.code === 'invalid-argument' && (await lacksMission(name, args, caller))) {
        throw new CodedError(coded.code, 'Name a mission, such as M1, or run this in its worktree.');
      }
      throw as === undefined ? explainRole(coded, caller, name) : coded;
    } finally {
      stopListening();
      progress.end();
    }
  }

  /** A refusal's reason that the command itself has found, worded like those of an operation. */
  async blocker(code: BlockerView['code'], detail: string, ...steps: Step[]): Promise<BlockerView> {
    return { code, detail, ...wordRemedy(steps, await this.voice()) };
  }

  /** An agent that reads JSON was briefed in the names of its tools. */
  private async voice(): Promise<Voice> {
    if (this.options.json && !isPerson(this.caller)) return (await import('../tower/tools')).TOOL_VOICE;
    return terminalVoice(this.program);
  }
}

const HOW_TO_BE_AN_AGENT: Partial<Record<string, string>> = {
  commit: "Run it in the mission's worktree.",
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
