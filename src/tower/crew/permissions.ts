import type { PermissionAnswer, PermissionRequest } from '../../agents/runtime';
import type { Agent } from '../model/records';
import type { Project } from '../runtime/context';
import type { Hosting } from './hosting';

/** Has a person decide a worker's request. The signal fires when the answer is no longer wanted. */
export async function askPermission(
  _project: Project,
  { approve }: Hosting,
  { name, missionId }: Pick<Agent, 'name' | 'missionId'>,
  request: PermissionRequest,
  signal: AbortSignal,
): Promise<PermissionAnswer> {
  return { allowed: (await approve?.({ ...request, agent: name, missionId }, signal)) ?? false };
}
