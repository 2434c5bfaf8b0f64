import { config } from 'zod/v4/core';
import { systemClock } from '../platform/clock';
import { CodedError } from '../platform/errors';
import { PinnedFolder } from '../platform/pinned-folder';
import { callerAt } from '../tower/calls/identity';
import { findRepository } from '../tower/git/repository';
import type { Mission } from '../tower/model/records';
import type { Project } from '../tower/runtime/context';
import { openProject } from '../tower/runtime/open-project';
import { log } from './session';

/**
 * The mission that was named, or else that of the current folder, for a command that runs no operation.
 * Unlike a session, this looks for no host and leaves the signals alone.
 */
export async function openMission(named?: string): Promise<{ project: Project; mission: Mission }> {
  // Compiling a schema pays only where it is used many times.
  config({ jitless: true });
  const repository = await findRepository(process.cwd());
  const gitFolder = new PinnedFolder(repository.commonDir);
  const project = await openProject(repository, { clock: systemClock, log, gitFolder });
  const ledger = await project.store.read();
  const id = named?.trim().toUpperCase() ?? (await callerAt(project, process.cwd())).missionId;
  if (!id) {
    throw new CodedError('invalid-argument', 'Name a mission, such as M1, or run this in its worktree.');
  }
  return { project, mission: ledger.mission(id) };
}
