// Every call that a test makes through the fixture is held to the rules that all operations share.
import assert from 'node:assert/strict';
import type { Result } from '../../src/tower/calls/operation';
import { type Caller, isPerson } from '../../src/tower/model/callers';
import {
  findOperation,
  loadOperation,
  OPERATION_NAMES,
  operationNamed,
  operationsFor,
} from '../../src/tower/registry';

const asJson = (value: unknown) => JSON.parse(JSON.stringify(value));

export async function keepingContract(name: string, caller: Caller, call: Promise<Result>) {
  const result = await call.catch(async (error) => {
    await assertUsableRemedy(error, caller);
    throw error;
  });
  if (!('pending' in result)) {
    const { output } = await loadOperation(await operationNamed(name, caller));
    assert.deepEqual(
      asJson(output.parse(result)),
      asJson(result),
      `${name} gave a field that it does not declare`,
    );
  }
  for (const remedy of remediesIn(result)) await assertUsableRemedy(remedy, caller);
  return result;
}

function remediesIn(value: unknown) {
  if (typeof value !== 'object' || value === null) return [];
  return 'remedy' in value ? [value] : Object.values(value).flatMap(remediesIn);
}

/** The operations that a text names as tools. */
export function toolsNamedIn(text: string) {
  return OPERATION_NAMES.filter((name) => new RegExp(`\\btower_${name}\\b`).test(text));
}

async function assertUsableRemedy({ remedy, actions }, caller: Caller) {
  const named = toolsNamedIn(remedy);
  if (named.length > 0) {
    const known = isPerson(caller) ? [] : await operationsFor(caller.role);
    assert.deepEqual(
      named.filter((name) => !known.includes(name)),
      [],
      `${caller.role} was told: ${remedy}`,
    );
  }
  for (const action of actions) {
    const operation = await findOperation(action.operation);
    assert.ok(
      operation?.roles.includes(action.as ? 'worker' : caller.role),
      `${caller.role} cannot ${action.operation}`,
    );
    operation.prepare({ ...(action.operation === 'complete' && { report: 'Done.' }), ...action.arguments });
  }
}
