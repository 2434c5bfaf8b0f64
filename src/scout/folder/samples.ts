import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { CodedError } from '../../platform/errors';
import { entryAt, exists, namesIn, writeAtomic } from '../../platform/files';
import type { Sample } from '../classifier/corpus';
import type { Label } from '../wire';
import { readUserFile } from './user-file';

const LABELS = ['old', 'rollout'] as const;

/** The user's labelled reasoning, as text files that they can also add by hand or give to `scout classify`. */
export class Samples {
  constructor(private readonly folder: string) {}

  async all(): Promise<Sample[]> {
    await this.assertFolders();
    const samples: Sample[] = [];
    for (const label of LABELS) {
      const names = await namesIn(this.pathOf(label));
      for (const name of names.filter((file) => /\.txt$/i.test(file)).sort()) {
        samples.push({
          name: `${label}/${name}`,
          label,
          text: await readUserFile(this.pathOf(label, name)),
        });
      }
    }
    return samples;
  }

  async labelOf(id: string): Promise<Label | null> {
    for (const label of LABELS) if (await exists(this.pathOf(label, `${id}.txt`))) return label;
    return null;
  }

  async label(id: string, chosen: Label | null, text: string): Promise<void> {
    await this.assertFolders();
    for (const label of LABELS) {
      const path = this.pathOf(label, `${id}.txt`);
      await (label === chosen ? writeAtomic(path, text) : rm(path, { force: true }));
    }
  }

  private async assertFolders(): Promise<void> {
    for (const path of ['' as const, ...LABELS].map((label) => this.pathOf(label))) {
      if (!(await entryAt(path))?.isFile()) continue;
      throw new CodedError('state-corrupt', `${path} is a file, and should be a folder. Move it away.`);
    }
  }

  private pathOf(label: Label | '', name = ''): string {
    return join(this.folder, 'rollout-samples', label, name);
  }
}
