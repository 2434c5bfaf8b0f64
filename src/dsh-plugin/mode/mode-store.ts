import { join } from 'node:path';
import * as z from 'zod';
import { CodedError } from '../../platform/errors';
import { underWriteLock } from '../../platform/file-update';
import { writeAtomic } from '../../platform/files';
import { isRecord } from '../../platform/records';
import { parseJson, readStoredText } from '../../platform/stored-file';

const FORMAT = 'tower-scout-modes/1';
const ADVICE = 'It was left as it is. Move it away to start afresh.';

/** Loose, so that a write keeps the fields that a newer release has added. */
const fileSchema = z.looseObject({
  format: z.literal(FORMAT),
  conversations: z.record(z.string(), z.looseObject({ stateDir: z.string(), since: z.string() })),
});

/** The conversations that are in Tower mode, by id, each with its repository's state folder. */
export type Modes = Map<string, z.infer<typeof fileSchema>['conversations'][string]>;

/** Keeps modes in a file of their own, because DSH cannot load a conversation whose log has a foreign event. */
export class ModeStore {
  /** As last read or written, for the guard, which cannot wait for the disk. */
  known: Modes = new Map();
  private readonly path: string;

  constructor(dshHome: string) {
    this.path = join(dshHome, 'tower-mode', 'modes.json');
  }

  async read(): Promise<Modes> {
    return (await this.load()).modes;
  }

  /** Several DSH processes may share one home. */
  async update(change: (modes: Modes) => unknown): Promise<void> {
    await underWriteLock(this.path, undefined, async () => {
      const { stored, modes } = await this.load();
      await change(modes);
      const file = { ...stored, format: FORMAT, conversations: Object.fromEntries(modes) };
      await writeAtomic(this.path, `${JSON.stringify(file, null, 2)}\n`);
      this.known = modes;
    });
  }

  private async load(): Promise<{ stored?: object; modes: Modes }> {
    const text = await readStoredText(this.path, this.corrupt);
    const stored = text === undefined ? undefined : this.parse(text);
    this.known = new Map(Object.entries(stored?.conversations ?? {}));
    return { stored, modes: new Map(this.known) };
  }

  private readonly corrupt = (flaw: string): CodedError =>
    new CodedError('state-corrupt', `${this.path} cannot be read: ${flaw}. ${ADVICE}`);

  private parse(text: string): z.infer<typeof fileSchema> {
    const json = parseJson(text, this.corrupt);
    const { data } = fileSchema.safeParse(json);
    if (data) return data;
    if (!isRecord(json) || json.format === FORMAT) throw this.corrupt('it holds values of the wrong type');
    throw new CodedError(
      'state-unsupported',
      `${this.path} is from a newer release or another tool. ${ADVICE}`,
    );
  }
}
