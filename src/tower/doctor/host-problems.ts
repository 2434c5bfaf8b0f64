import { rm } from 'node:fs/promises';
import { phrase } from '../../platform/phrase';
import { step } from '../../platform/remedy';
import { REPAIR } from '../model/steps';
import { type Context, waiterOf } from '../runtime/context';
import type { Diagnosis } from './problem';

export async function hostProblems(context: Context): Promise<Diagnosis[]> {
  const look = async (): ReturnType<NonNullable<Context['hostTrouble']>> =>
    context.hostTrouble?.(waiterOf(context));
  const trouble = await look();
  if (!trouble) return [];
  if (trouble.kind === 'frozen') {
    const detail = `The host, process ${trouble.pid}, does not answer. It is frozen or overloaded.`;
    const remedy = [step(phrase('Resume or end process {0}.', trouble.pid))];
    return [{ code: 'host-frozen', detail, remedy }];
  }
  const { file } = trouble;
  if (trouble.kind === 'unreadable') {
    const remedy = [step(phrase('If no Tower is at work there, delete {0}.', file))];
    return [{ code: 'host-record-damaged', detail: `You may not read ${file}.`, remedy }];
  }
  const repair = async (): Promise<string> => {
    // A running host puts its record back within a second.
    if ((await look())?.kind === 'damaged') await rm(file, { force: true, recursive: true });
    return `Removed the damaged ${file}. The host writes a new one.`;
  };
  return [{ code: 'host-record-damaged', detail: `${file} is damaged.`, remedy: [REPAIR], repair }];
}
