import { toDotPath } from 'zod/v4/core';
import { CodedError, messageOf } from '../../platform/errors';
import { isRecord } from '../../platform/records';
import { decodeText } from '../../platform/text';
import { ImportNeeded, isDshTowerState } from '../model/dsh-tower';
import { type State, STATE_FORMAT, stateSchema } from '../model/records';

export function emptyState(): State {
  return {
    format: STATE_FORMAT,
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

const WAYS_OUT =
  'It was left as it is. `tower doctor --restore last-good` goes back to the last good copy, and ' +
  '`tower doctor --restore fresh` starts again; both keep the old file.';

export function parseState(bytes: Uint8Array, file: string): State {
  const corrupt = (why: string): CodedError =>
    new CodedError('state-corrupt', `${file} is corrupt (${why}). ${WAYS_OUT}`);
  let data: unknown;
  try {
    data = JSON.parse(decodeText(bytes));
  } catch (error) {
    throw corrupt(messageOf(error));
  }
  if (isDshTowerState(data)) throw new ImportNeeded('state-unsupported', file);
  if (isRecord(data) && data.format !== STATE_FORMAT && ('format' in data || 'schemaVersion' in data)) {
    const isNewer = typeof data.format === 'string' && data.format.startsWith('tower-scout/');
    const writer = isNewer ? 'a newer Tower & Scout; update this one to open it' : 'another tool';
    throw new CodedError('state-unsupported', `${file} was written by ${writer}. ${WAYS_OUT}`);
  }
  const parsed = stateSchema.safeParse(data);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  throw corrupt(`${toDotPath(issue?.path ?? [])}: ${issue?.message ?? ''}`);
}
