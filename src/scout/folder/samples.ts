import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { exists, namesIn, writeAtomic } from '../../platform/files';
import type { Sample } from '../classifier/corpus';
import { readSavedText } from '../classifier/files';
import type { Label } from '../wire';

const LABELS = ['old', 'rollout'] as const;

/** The user's labelled reasoning, as text files that they can also add by hand or give to `scout classify`. */
export class Samples {
  constructor(private readonly folder: string) {}

  async all(): Promise<Sample[]> {
    const samples: Sample[] = [];
    for (const label of LABELS) {
      const names = await namesIn(this.pathOf(label));
      for (const name of names.filter((file) => /\.txt$/i.test(file)).sort()) {
        samples.push({
          name: `${label}/${name}`,
          label,
          text: await readSavedText(this.pathOf(label, name)),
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
    for (const label of LABELS) {
      const path = this.pathOf(label, `${id}.txt`);
      await (label === chosen ? writeAtomic(path, text) : rm(path, { force: true }));
    }
  }

  private pathOf(label: Label, name = ''): string {
    return join(this.folder, 'rollout-samples', label, name);
  }
}
