// The registry's types, in the form that suits a test.
import type { InputOf, OperationName, OutputOf } from '../../src/tower/registry';

/** Every operation also takes `id` for `missionId`, and a worker or reviewer may leave both out. */
export type Arguments<Name extends OperationName> = 'missionId' extends keyof InputOf<Name>
  ? Omit<InputOf<Name>, 'missionId'> & { missionId?: string; id?: string }
  : InputOf<Name>;

type FieldOf<Union> = Union extends unknown ? keyof Union : never;

/** Lets a test read a field that only some members of a union have, without narrowing it first. */
type WithEveryField<Union, Field extends PropertyKey = FieldOf<Union>> = Union extends unknown
  ? Union & { [Absent in Exclude<Field, keyof Union>]?: undefined }
  : never;

/** Whatever an operation may answer, a refusal included. */
export type Answer<Name extends OperationName> = WithEveryField<OutputOf<Name>>;

export type Success<Name extends OperationName> = WithEveryField<Exclude<OutputOf<Name>, { ok: false }>>;
