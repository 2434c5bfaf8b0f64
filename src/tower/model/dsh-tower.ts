import { CodedError } from '../../platform/errors';
import { isRecord } from '../../platform/records';
import { step } from '../../platform/remedy';

// The dsh-tower plugin keeps its files in our folder, under our names. This tells them from ours.

const NEWEST_DSH_TOWER_VERSION = 5;

/** An error about a file of dsh-tower's, which `tower import` puts right. */
export class ImportNeeded extends CodedError {
  constructor(code: 'state-unsupported' | 'config-invalid', file: string) {
    super(code, `${file} was written for the dsh-tower plugin, and was left as it is.`, {
      steps: [step('Import it. The import shows its plan first, and keeps the originals.', 'import')],
    });
  }
}

/** Whether parsed JSON is dsh-tower's state, in a version that can be imported. */
export function isDshTowerState(data: unknown): boolean {
  if (!isRecord(data) || 'format' in data || !Array.isArray(data.missions)) return false;
  const version = data.schemaVersion;
  return typeof version === 'number' && version >= 1 && version <= NEWEST_DSH_TOWER_VERSION;
}
