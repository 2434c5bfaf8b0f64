import type * as z from 'zod';
import { toDotPath } from 'zod/v4/core';
import { CodedError, type ErrorCode, messageOf } from '../../platform/errors';
import { isRecord } from '../../platform/records';
import type { Opened, StoredData } from '../../platform/stored-format';
import { decodeText } from '../../platform/text';
import { ImportNeeded, isDshTowerState } from '../model/dsh-tower';
import { type ArchiveRecord, archiveRecordSchema, type State, stateSchema } from '../model/records';
import { RESTORE_STATE } from '../model/steps';
import { damagedFile } from './damage';
import { TOWER_FORMAT } from './migrations';

const FORMAT_PREFIX = 'tower-scout/';

export function emptyState(): State {
  return {
    format: `${FORMAT_PREFIX}${TOWER_FORMAT.version}`,
    oldestWriter: TOWER_FORMAT.version,
    base: null,
    missions: [],
    roster: [],
    reviews: [],
    findings: [],
    messages: [],
    sequences: { mission: 0, review: 0, finding: 0, message: 0 },
    archived: { merged: 0, abandoned: 0 },
    sendRates: [],
  };
}

export function parseState(bytes: Uint8Array, file: string): Opened<State> {
  const data = parseObject(bytes, (why) => unreadable('state-corrupt', `${file} is corrupt (${why})`));
  if (isDshTowerState(data)) throw new ImportNeeded('state-unsupported', file);
  if (versionOf(data) === undefined && ('format' in data || 'schemaVersion' in data)) {
    throw unreadable('state-unsupported', `${file} was written by another tool`);
  }
  return open(data, versionOf(data), stateSchema, (code, problem) => unreadable(code, `${file} ${problem}`));
}

export function parseArchiveRecord(bytes: Uint8Array, file: string): Opened<ArchiveRecord> {
  const fail = (code: ErrorCode, problem: string): CodedError =>
    code === 'state-corrupt' ? damagedFile(file, problem) : new CodedError(code, `${file} ${problem}.`);
  const data = parseObject(bytes, (why) => fail('state-corrupt', `cannot be read (${why})`));
  // The archive's records of version 1 name no format.
  return open(data, 'format' in data ? versionOf(data) : 1, archiveRecordSchema, fail);
}

function unreadable(code: ErrorCode, problem: string): CodedError {
  return new CodedError(code, `${problem}. It was left as it is.`, { steps: RESTORE_STATE });
}

function parseObject(bytes: Uint8Array, fail: (why: string) => CodedError): StoredData {
  let data: unknown;
  try {
    data = JSON.parse(decodeText(bytes));
  } catch (error) {
    throw fail(messageOf(error));
  }
  if (isRecord(data)) return data;
  throw fail('it holds no JSON object');
}

function versionOf({ format }: StoredData): number | undefined {
  return typeof format === 'string' && format.startsWith(FORMAT_PREFIX)
    ? Number(format.slice(FORMAT_PREFIX.length))
    : undefined;
}

function open<T>(
  data: StoredData,
  version: number | undefined,
  schema: z.ZodType<T>,
  fail: (code: ErrorCode, problem: string) => CodedError,
): Opened<T> {
  if (version === undefined) throw fail('state-corrupt', 'is corrupt (it names no format)');
  const opened = TOWER_FORMAT.open(data, version);
  const issue = opened && schema.safeParse(opened.data).error?.issues[0];
  if (!opened || (issue && version > TOWER_FORMAT.version)) {
    throw fail('state-unsupported', 'was written by a newer Tower & Scout; update this one to open it');
  }
  if (issue) throw fail('state-corrupt', `is corrupt (${toDotPath(issue.path)}: ${issue.message})`);
  // The schema's own output would lack the fields that a newer release has added.
  return opened as Opened<T>;
}
