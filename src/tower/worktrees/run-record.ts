import { join } from 'node:path';
import * as z from 'zod';
import { readTextIfPresent, writeAtomic } from '../../platform/files';
import { processRefSchema, stillRuns, thisProcess } from '../../platform/process-identity';
import { missionFolder, type Project } from '../runtime/context';

const recordSchema = z.object({ process: processRefSchema, exitStatus: z.int().optional() });

/** The latest run of `worktrees.run` for a mission, by which other windows and terminals know of it. */
export type RunRecord = z.infer<typeof recordSchema>;

type Place = Pick<Project, 'repository'>;

function fileOf(project: Place, id: string): string {
  return join(missionFolder(project, id), 'run.json');
}

/** Notes that this process has started the run, or with a status that the run has ended. */
export async function recordRun(project: Place, id: string, exitStatus?: number): Promise<void> {
  const record: RunRecord = { process: thisProcess(), exitStatus };
  await writeAtomic(fileOf(project, id), JSON.stringify(record), { sync: false });
}

/** A damaged record counts as none, since the next run replaces it. */
export async function latestRun(project: Place, id: string): Promise<RunRecord | undefined> {
  try {
    return recordSchema.parse(JSON.parse((await readTextIfPresent(fileOf(project, id))) ?? ''));
  } catch {
    return undefined;
  }
}

export function isUnderWay(run: RunRecord | undefined): boolean {
  return run !== undefined && run.exitStatus === undefined && stillRuns(run.process);
}
