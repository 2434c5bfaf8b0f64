import type * as z from 'zod';
import type { Unworded } from '../../platform/remedy';
import type { Config } from '../config/schema';
import type { Caller, Role } from '../model/callers';
import type { Context } from '../runtime/context';
import type { Ledger } from '../store/ledger';
import type { Store } from '../store/store';
import { fields, missionId, parseArguments } from './parameters';

export interface Result {
  ok: boolean;
}

interface Traits {
  /** Read by models: short, and naming no tool that one of its roles lacks. */
  description: string;
  /** The operations that usually follow. A model is told of those that its role has. */
  next?: readonly string[];
  roles: readonly Role[];
  writes: boolean;
  /** Roles for which it stores nothing, although it writes for others. */
  readOnlyFor?: readonly Role[];
  /** It only adds. Clients are told that any other write may replace or remove something. */
  additive?: boolean;
  /** The same call again changes nothing more. */
  idempotent?: boolean;
  /** It starts an agent, or reaches a remote. */
  openWorld?: boolean;
  /**
   * It may outlast its caller's patience, so it runs in the host where there is one. Callers who ask for
   * the same `shared` operation meanwhile get the result of the one run.
   */
  long?: 'shared' | 'single';
  /** Its result may be out of date by the time that a caller comes back for it, so it is not kept. */
  perishable?: boolean;
  /** A worker or reviewer may name only its own mission. */
  ownMissionOnly?: boolean;
  /** Parameters, or fields inside them, that only some of its roles may give. The others are not shown them. */
  restricted?: Readonly<Record<string, readonly Role[]>>;
  /** It must work while the configuration is broken, and then sees the defaults. */
  survivesBadConfig?: boolean;
  /** It writes, but runs no configured command and starts no agent, so it works while trust is awaited. */
  needsNoTrust?: boolean;
}

interface Declaration<Shape extends z.ZodRawShape, Output> extends Traits {
  input: Shape;
  /** What callers get. Tests hold every result to it, and the reference is made from it. */
  output: z.ZodType<Output>;
  needsHost?(input: z.output<z.ZodObject<Shape>>, config: Config, ledger: Ledger): boolean;
  run(context: Context, input: z.output<z.ZodObject<Shape>>): Promise<Unworded<NoInfer<Output>>>;
}

/** An operation with its arguments checked, ready to run. */
export interface Invocation {
  missionId?: unknown;
  /** The state is read only for an operation that may need a host. */
  needsHost(config: Config, store: Pick<Store, 'read'>): Promise<boolean>;
  run(context: Context): Promise<Result>;
}

export interface Operation<Input = unknown, Output extends Result = Result> extends Traits {
  input: z.ZodType<unknown, Input>;
  output: z.ZodType<Output>;
  /** Whether `missionId` is required. A worker or reviewer that leaves it out means its own. */
  needsMission: boolean;
  prepare(args: unknown): Invocation;
}

/** Declares an operation. Every front end is made from these, so none can skip a role check or a gate. */
export function operation<Shape extends z.ZodRawShape, Output extends Result>(
  declaration: Declaration<Shape, Output>,
): Operation<z.input<z.ZodObject<Shape>>, Output> {
  const input = fields(declaration.input);
  return {
    ...declaration,
    input,
    needsMission: declaration.input.missionId === missionId,
    prepare(args) {
      const parsed = parseArguments(input, args);
      return {
        missionId: 'missionId' in parsed ? parsed.missionId : undefined,
        needsHost: async (config, store) =>
          declaration.needsHost?.(parsed, config, await store.read()) ?? false,
        run: (context) => declaration.run(context, parsed),
      };
    },
  };
}

/** Whether it is refused while a committed setting waits for trust. A new operation that writes is, unless it says so. */
export function usesTrustedSettings({
  writes,
  openWorld,
  needsNoTrust,
  survivesBadConfig,
}: Operation): boolean {
  return (writes || openWorld === true) && !needsNoTrust && !survivesBadConfig;
}

export function mayGive(role: Role, { restricted }: Operation, parameter: string): boolean {
  return restricted?.[parameter]?.includes(role) ?? true;
}

/** Whether the caller's role allows this call. The mission's state may still refuse it. */
export function mayCall(
  { role, missionId }: Caller,
  operation: Operation,
  args: Record<string, unknown>,
): boolean {
  const isOthersMission = missionId !== undefined && (args.missionId ?? missionId) !== missionId;
  return (
    operation.roles.includes(role) &&
    Object.keys(args).every((parameter) => mayGive(role, operation, parameter)) &&
    !(operation.ownMissionOnly && isOthersMission)
  );
}
