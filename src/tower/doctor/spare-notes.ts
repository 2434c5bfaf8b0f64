import { phrase } from '../../platform/phrase';
import { step } from '../../platform/remedy';
import type { Note } from '../config/overruling';
import { logFile, type Project } from '../runtime/context';
import { readSpares } from '../store/spare-records';

/** A failed spare stops nothing, but its mission will have to wait for a set-up that may fail again. */
export async function spareNotes(project: Project): Promise<Note[]> {
  const failed = (await readSpares(project.repository)).filter(({ stage }) => stage === 'failed');
  return failed.map(({ id }) => ({
    code: 'spare-failed',
    detail: phrase(
      'The set-up failed in the spare worktree for {0}. It runs again when that mission starts.',
      id,
    ),
    remedy: [step(phrase('Read {0}, and fix the cause.', logFile(project, id, 'setup')))],
  }));
}
