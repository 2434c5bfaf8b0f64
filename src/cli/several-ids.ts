// Most operations take one id. A command that is given several makes one call for each.
import { CodedError, toCodedError } from '../platform/errors';
import type { Result } from '../tower/calls/operation';
import type { RefusalView } from '../tower/calls/output';
import type { Client } from './perform';
import { EXIT } from './session';
import { type Output, printJson, Screen } from './terminal/screen';

type Arguments = Record<string, unknown>;

/** The parameters that hold one id: a mission's, or a finding's. */
const ID_PARAMETERS = ['missionId', 'id'];

const OPTIONS_FOR_ONE = { expectedTip: '--expected-tip', name: '--name' };

interface Call {
  /** Only where there are several. */
  id?: string;
  args: Arguments;
}

export interface Outputs {
  stdout: Output;
  stderr: Output;
}

export interface Printer {
  needsHeading?: boolean;
  call(args: Arguments): Promise<Result>;
  /** `id` is given where a refusal has to say which one it is about. */
  show(screen: Screen, result: Result, args: Arguments, id?: string): void;
}

export function callsFor(args: Arguments): Call[] {
  const parameter = ID_PARAMETERS.find((name) => Array.isArray(args[name]));
  if (parameter === undefined) return [{ args }];
  const given = args[parameter] as string[];
  const ids = [...new Set(given.map((id) => id.toUpperCase()))];
  if (ids.length === 1) return [{ args: { ...args, [parameter]: given[0] } }];
  for (const [name, flag] of Object.entries(OPTIONS_FOR_ONE)) {
    if (args[name] === undefined) continue;
    throw new CodedError('invalid-argument', `${flag} goes with one mission. Run the command once for each.`);
  }
  return ids.map((id) => ({ id, args: { ...args, [parameter]: id } }));
}

/** Makes the calls in order and prints their results. Gives the worst exit status. */
export async function callEach(
  client: Client,
  calls: readonly Call[],
  printer: Printer,
  outputs: Outputs,
): Promise<number> {
  const [only] = calls;
  if (!only || calls.length > 1) return callSeveral(client, calls, printer, outputs);
  const result = await printer.call(only.args);
  if (client.options.json) printJson(result, outputs.stdout);
  else printer.show(new Screen(outputs.stdout, client.options), result, only.args);
  return result.ok ? EXIT.done : EXIT.refused;
}

async function callSeveral(
  client: Client,
  calls: readonly Call[],
  printer: Printer,
  { stdout, stderr }: Outputs,
): Promise<number> {
  const { json } = client.options;
  const screen = new Screen(stdout, client.options);
  const results: (Result & { id: string; error?: CodedError } & Partial<Pick<RefusalView, 'blockers'>>)[] =
    [];
  for (const { id = '', args } of calls) {
    if (!json && results.length > 0) screen.line();
    try {
      const result = client.stopped.aborted ? await notTried(client, id) : await printer.call(args);
      results.push({ id, ...result });
      if (json) continue;
      if (printer.needsHeading) screen.line(['bold', id]);
      printer.show(screen, result, args, printer.needsHeading ? undefined : id);
    } catch (cause) {
      const error = toCodedError(cause);
      results.push({ id, ok: false, error });
      if (!json) new Screen(stderr).line(['red', `${id} error`], ['dim', ` [${error.code}] `], error.message);
    }
  }

  const ok = results.every((result) => result.ok);
  const error = results.find((result) => result.error)?.error;
  const blockers = results.flatMap(({ id, blockers: own = [] }) =>
    own.map((blocker) => ({ ...blocker, detail: `${id}: ${blocker.detail}` })),
  );
  if (json) printJson({ ok, results, ...(!ok && { blockers, error }) }, stdout);
  if (error) return EXIT.error;
  return ok ? EXIT.done : EXIT.refused;
}

async function notTried(client: Client, id: string): Promise<RefusalView> {
  const blocker = await client.blocker('cancelled', `The command was stopped before it came to ${id}.`);
  return { ok: false, blockers: [blocker] };
}
