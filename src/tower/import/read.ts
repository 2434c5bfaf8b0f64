import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type * as z from 'zod';
import { toDotPath } from 'zod/v4/core';
import { CodedError, messageOf } from '../../platform/errors';
import { namesIn } from '../../platform/files';
import { decodeText } from '../../platform/text';
import { isDshTowerState } from '../model/dsh-tower';
import { IMPORT_AGAIN } from '../model/steps';
import { parseState } from '../store/format';
import type { Store } from '../store/store';
import { archiveIndexSchema, archiveYearSchema, type TheirState, theirStateSchema } from './their-format';

/** dsh-tower's state, with its archive folded in. */
export interface TheirRecords extends TheirState {
  /** Missions that the archive's index lists and no other file holds. */
  lostIds: string[];
}

const RESTORE = 'Correct it or restore it from a backup';
const RESTORE_OR_MOVE = 'Correct it, or move it away to import without it';

/** Undefined where the state is Tower's own. Any other state throws what it throws everywhere. */
export async function readTheirRecords(store: Store, stateBytes: Buffer): Promise<TheirRecords | undefined> {
  const data = parseJson(stateBytes, store.file, RESTORE);
  if (!isDshTowerState(data)) {
    parseState(stateBytes, store.file);
    return undefined;
  }
  const state = check(theirStateSchema, data, store.file, RESTORE);
  const { folder } = store.archive;
  const names = await namesIn(folder);
  const read = async <T>(schema: z.ZodType<T>, name: string): Promise<T> => {
    const file = join(folder, name);
    return check(schema, parseJson(await readFile(file), file, RESTORE_OR_MOVE), file, RESTORE_OR_MOVE);
  };

  const years = names.filter((name) => /^\d{4}\.json$/.test(name)).sort();
  const entries = [];
  for (const name of years.reverse()) entries.push(...(await read(archiveYearSchema, name)).missions);
  const index = names.includes('index.json') ? (await read(archiveIndexSchema, 'index.json')).missions : [];
  const missions = withArchived(
    state.missions,
    entries.map(({ mission }) => mission),
  );
  const known = new Set(missions.map(({ id }) => id));
  return {
    ...state,
    missions,
    reviews: withArchived(
      state.reviews,
      entries.flatMap(({ reviews }) => reviews),
    ),
    findings: withArchived(
      state.findings,
      entries.flatMap(({ findings }) => findings),
    ),
    lostIds: index.map(({ id }) => id).filter((id) => !known.has(id)),
  };
}

/** A record may be in both places, and then the state's copy is the newer one. */
function withArchived<T extends { id: string }>(current: readonly T[], archived: readonly T[]): T[] {
  const seen = new Set(current.map(({ id }) => id));
  return [...current, ...archived.filter(({ id }) => !seen.has(id) && seen.add(id))];
}

function parseJson(bytes: Buffer, file: string, advice: string): unknown {
  try {
    return JSON.parse(decodeText(bytes));
  } catch (error) {
    throw damaged(file, messageOf(error), advice);
  }
}

function check<T>(schema: z.ZodType<T>, data: unknown, file: string, advice: string): T {
  const parsed = schema.safeParse(data);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  throw damaged(file, `${toDotPath(issue?.path ?? []) || 'the file'}: ${issue?.message ?? ''}`, advice);
}

function damaged(file: string, why: string, advice: string): CodedError {
  return new CodedError(
    'state-corrupt',
    `${file} cannot be imported (${why}). Nothing was changed. ${advice}.`,
    { steps: [IMPORT_AGAIN] },
  );
}
