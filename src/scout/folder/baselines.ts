import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { namesIn } from '../../platform/files';
import { ADVISED_PROBES } from '../baseline/baseline';
import type { BaselineKey } from '../wire';
import { BaselineFolder } from './baseline-folder';

/** A recording that was stopped short of this many probes is not used, and hides no earlier one. */
export const ENOUGH_PROBES = ADVISED_PROBES;

const HASHED_FIELDS = ['provider', 'model', 'reasoningEffort', 'prompt', 'release'] as const;
const KEY_FIELDS = [...HASHED_FIELDS, 'instructions'] as const;
/** The time of the recording, by which the names sort, and a hash that spares reading those of other settings. */
const NAME = /^\d{8}T\d{9}Z-[\da-f]{12}$/;

/** Every baseline that was recorded in a folder. Scout deletes none. */
export class Baselines {
  private readonly path: string;
  private readonly opened = new Map<string, BaselineFolder>();

  constructor(folder: string) {
    this.path = join(folder, 'rollout-baselines');
  }

  /** The newest that was recorded under this key. */
  async find(key: BaselineKey): Promise<BaselineFolder | undefined> {
    const hash = hashOf(key);
    for (const baseline of await this.newestFirst()) {
      if (!baseline.name.endsWith(hash) || (await baseline.count()) < ENOUGH_PROBES) continue;
      if (differences(await baseline.description(), key).length === 0) return baseline;
    }
    return undefined;
  }

  /** In what the most similar baseline differs from this key. Nothing where there is none. */
  async nearestDifferences(key: BaselineKey): Promise<(keyof BaselineKey)[]> {
    const found = [];
    for (const baseline of await this.newestFirst()) {
      const description = await baseline.description().catch(() => undefined);
      if (description && (await baseline.count()) >= ENOUGH_PROBES) found.push(differences(description, key));
    }
    return found.sort((a, b) => a.length - b.length)[0] ?? [];
  }

  async begin(key: BaselineKey, now: number): Promise<BaselineFolder> {
    const recordedAt = new Date(now).toISOString();
    const baseline = this.open(`${recordedAt.replace(/[-:.]/g, '')}-${hashOf(key)}`);
    await baseline.begin({ ...key, recordedAt });
    return baseline;
  }

  /** For a name that was read from a file, and so may be anything. */
  named(name = ''): BaselineFolder | undefined {
    return NAME.test(name) ? this.open(name) : undefined;
  }

  /** Resolves once every probe that was added is on disk. */
  async written(): Promise<void> {
    await Promise.allSettled([...this.opened.values()].map((baseline) => baseline.count()));
  }

  private async newestFirst(): Promise<BaselineFolder[]> {
    const names = (await namesIn(this.path)).sort().reverse();
    return names.flatMap((name) => this.named(name) ?? []);
  }

  private open(name: string): BaselineFolder {
    const baseline = this.opened.get(name) ?? new BaselineFolder(join(this.path, name));
    this.opened.set(name, baseline);
    return baseline;
  }
}

function hashOf(key: BaselineKey): string {
  const fields = JSON.stringify(HASHED_FIELDS.map((field) => key[field]));
  return createHash('sha256').update(fields).digest('hex').slice(0, 12);
}

export function differences(one: BaselineKey, other: BaselineKey): (keyof BaselineKey)[] {
  return KEY_FIELDS.filter((field) => one[field] !== other[field]);
}
