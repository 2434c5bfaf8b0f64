import type * as z from 'zod';
import type { Config } from '../config/schema';
import type { Role } from '../model/callers';
import type { Context } from '../runtime/context';
import { fields, missionId, parseArguments } from './parameters';

export interface Result {
  ok: boolean;
}

interface Traits {
  /** Read by models: short, and naming the next step. */
  description: string;
  roles: readonly Role[];
  writes: boolean;
  /**
   * It may outlast its caller's patience, so it runs in the host where there is one. Callers who ask for
   * the same `shared` operation meanwhile get the result of the one run.
   */
  long?: 'shared' | 'single';
  /** Its result may be out of date by the time that a caller comes back for it, so it is not kept. */
  perishable?: boolean;
  /** A worker or reviewer may name only its own mission. */
  ownMissionOnly?: boolean;
  /** It must work while the configuration is broken, and then sees the defaults. */
  survivesBadConfig?: boolean;
}

interface Declaration<Shape extends z.ZodRawShape, Output> extends Traits {
  input: Shape;
  needsHost?(input: z.output<z.ZodObject<Shape>>, config: Config): boolean;
  run(context: Context, input: z.output<z.ZodObject<Shape>>): Promise<Output>;
}

/** An operation with its arguments checked, ready to run. */
export interface Invocation<Output> {
  missionId?: unknown;
  needsHost(config: Config): boolean;
  run(context: Context): Promise<Output>;
}

export interface Operation<Input = unknown, Output extends Result = Result> extends Traits {
  input: z.ZodType<unknown, Input>;
  /** Whether `missionId` is required. A worker or reviewer that leaves it out means its own. */
  needsMission: boolean;
  prepare(name: string, args: unknown): Invocation<Output>;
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
    prepare(name, args) {
      const parsed = parseArguments(name, input, args);
      return {
        missionId: 'missionId' in parsed ? parsed.missionId : undefined,
        needsHost: (config) => declaration.needsHost?.(parsed, config) ?? false,
        run: (context) => declaration.run(context, parsed),
      };
    },
  };
}
