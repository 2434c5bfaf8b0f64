import { rm } from 'node:fs/promises';
import { join, parse } from 'node:path';
import { CodedError } from '../../platform/errors';
import { entryAt, exists, namesIn, writeAtomic } from '../../platform/files';
import { clip } from '../../platform/text';
import type { Sample } from '../classifier/corpus';
import { isTraceFile } from '../classifier/files';
import type { Label } from '../wire';
import { readUserFile } from './user-file';

const LABELS = ['old', 'rollout'] as const;
const PROBE_ID = /^scout-[\da-f-]{36}$/;
const NAME_CHARS = 60;

/** The user's labelled reasoning, as text files that they can also add by hand or give to `scout classify`. */
export class Samples {
  constructor(private readonly folder: string) {}

  get paths(): string[] {
    return LABELS.map((label) => this.pathOf(label));
  }

  async all(): Promise<(Sample & { id: string })[]> {
    await this.assertFolders();
    const samples = [];
    for (const label of LABELS) {
      const names = await namesIn(this.pathOf(label));
      for (const file of names.filter(isTraceFile).sort()) {
        const id = parse(file).name;
        const text = await readUserFile(this.pathOf(label, file));
        const name = PROBE_ID.test(id)
          ? clip(text.trim(), NAME_CHARS).replace(/\s+/g, ' ')
          : `${label}/${file}`;
        samples.push({ name, label, id, text });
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

  /** Resolves to whether there was such a sample. */
  async remove(id: string): Promise<boolean> {
    let wasThere = false;
    for (const folder of this.paths) {
      const files = (await namesIn(folder)).filter((file) => isTraceFile(file) && parse(file).name === id);
      for (const file of files) await rm(join(folder, file));
      wasThere ||= files.length > 0;
    }
    return wasThere;
  }

  private async assertFolders(): Promise<void> {
    for (const path of ['' as const, ...LABELS].map((label) => this.pathOf(label))) {
      if (!(await entryAt(path))?.isFile()) continue;
      throw new CodedError('state-corrupt', `${path} is a file, and should be a folder. Move it away.`);
    }
  }

  pathOf(label: Label | '', name = ''): string {
    return join(this.folder, label, name);
  }
}
