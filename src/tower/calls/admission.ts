import { resolve } from 'node:path';
import { CodedError } from '../../platform/errors';
import { isRecord } from '../../platform/records';
import { findRepository, type Repository } from '../git/repository';
import type { Caller, Role } from '../model/callers';
import { invalidArguments } from '../model/errors';
import { fold } from '../model/spelling';
import { askTheTower } from '../model/steps';
import type { Invocation, Operation } from './operation';

const ROLE_NAMES: Record<Role, string> = {
  editor: 'a person in the editor',
  terminal: 'a person at the command line',
  tower: 'the tower',
  planner: 'a planner',
  worker: 'a worker',
  reviewer: 'a reviewer',
};

/** Checks the caller's role and arguments. Nothing runs that has not come through here. */
export async function admit(
  repository: Repository,
  name: string,
  operation: Operation,
  args: unknown,
  caller: Caller,
): Promise<Invocation> {
  if (!operation.roles.includes(caller.role)) {
    const allowed = operation.roles.map((role) => ROLE_NAMES[role]).join(', or ');
    throw new CodedError(
      'not-authorized',
      `"${name}" is for ${allowed}, and you are ${ROLE_NAMES[caller.role]}.`,
      { steps: askTheTower(caller) },
    );
  }
  const given = args ?? {};
  if (!isRecord(given)) throw invalidArguments(['arguments: must be a JSON object']);

  const entries = Object.entries(given);
  const root = entries.find(([key]) => fold(key) === 'reporoot')?.[1];
  if (root !== undefined && root !== null) await assertSameRepository(repository, root);
  const rest = Object.fromEntries(entries.filter(([key]) => fold(key) !== 'reporoot'));
  const namesMission = entries.some(
    ([key, value]) => ['missionid', 'id'].includes(fold(key)) && value !== null && value !== undefined,
  );
  const ownMission = operation.needsMission && !namesMission ? { missionId: caller.missionId } : {};

  const invocation = operation.prepare({ ...rest, ...ownMission });
  if (
    operation.ownMissionOnly &&
    caller.missionId !== undefined &&
    invocation.missionId !== caller.missionId
  ) {
    throw new CodedError('not-authorized', `${caller.name} may act on ${caller.missionId} only.`, {
      steps: askTheTower(caller),
    });
  }
  return invocation;
}

async function assertSameRepository({ checkout, commonDir }: Repository, root: unknown): Promise<void> {
  if (typeof root !== 'string' || root.includes('\0') || root.length > 4096) {
    throw invalidArguments(['repoRoot: must be a path']);
  }
  if (root === checkout || (await findRepository(resolve(checkout, root))).commonDir === commonDir) return;
  throw new CodedError(
    'repo-invalid',
    `This Tower serves ${checkout}, not ${root}. Call the one of that repository.`,
  );
}
