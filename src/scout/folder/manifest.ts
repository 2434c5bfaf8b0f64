import { join } from 'node:path';
import pLimit from 'p-limit';
import * as z from 'zod';
import { CodedError } from '../../platform/errors';
import { readTextIfPresent, writeAtomic } from '../../platform/files';
import { FileLock } from '../../platform/lock';
import { parseJsonc } from '../../platform/jsonc';
import { describeIssues } from '../issues';

const VERSION = 3;

/** An id also names files, so it may hold nothing that leads out of a folder. */
const idsSchema = z.array(z.string().regex(/^\w[\w.-]*$/, 'is not a conversation id'));
const versionSchema = z.object({ version: z.number() });
const manifestSchema = z.looseObject({ owned: idsSchema, protected: idsSchema, deleting: idsSchema });

export type Lists = Record<'owned' | 'protected' | 'deleting', Set<string>>;

/** The record of which conversations in a folder are Scout's own, and which of those are kept. */
export class Manifest {
  readonly path: string;
  private readonly lock: FileLock;
  private readonly order = pLimit(1);
  private cache: { text?: string; lists: Lists; others: object } = { lists: toLists(), others: {} };

  constructor(folder: string) {
    this.path = join(folder, '.rollout-scout.json');
    this.lock = new FileLock(join(folder, '.rollout-scout.lock'));
  }

  /** As last read or written. Good for showing; decide inside `update`. */
  get lists(): Readonly<Record<keyof Lists, ReadonlySet<string>>> {
    return this.cache.lists;
  }

  load(): Promise<void> {
    return this.order(() => this.read());
  }

  /** Applies a change to the file as it is now, which another window may have written. */
  update<T>(change: (lists: Lists) => T): Promise<T> {
    return this.order(async () => {
      await this.lock.removeIfDead();
      return this.lock.hold(async () => {
        await this.read();
        const { others } = this.cache;
        const lists = toLists(this.cache.lists);
        const result = change(lists);
        const ids = {
          owned: [...lists.owned],
          protected: [...lists.protected],
          deleting: [...lists.deleting],
        };
        const text = `${JSON.stringify({ version: VERSION, ...ids, ...others }, null, 2)}\n`;
        if (text !== this.cache.text) await writeAtomic(this.path, text);
        this.cache = { text, lists, others };
        return result;
      });
    });
  }

  private async read(): Promise<void> {
    const text = await readTextIfPresent(this.path);
    if (text === undefined) this.cache = { lists: toLists(), others: {} };
    else if (text !== this.cache.text) this.cache = { text, ...this.parse(text) };
  }

  private parse(text: string): { lists: Lists; others: object } {
    const corrupt = (flaw: string): CodedError =>
      new CodedError(
        'state-corrupt',
        `${this.path} cannot be read: ${flaw}. Scout starts and deletes nothing here until you repair it or move it away.`,
      );
    const json = parseJsonc(text, corrupt);
    const version = versionSchema.safeParse(json).data?.version;
    if (version === undefined) throw corrupt('its version is missing or is not a number');
    if (version !== VERSION) {
      throw new CodedError(
        'state-unsupported',
        `${this.path} has version ${version}, and this release reads version ${VERSION}. Update the extension, or choose another folder.`,
      );
    }
    const parsed = manifestSchema.safeParse(json);
    if (!parsed.success) throw corrupt(describeIssues(parsed.error));
    const { owned, protected: kept, deleting, ...others } = parsed.data;
    return { lists: toLists({ owned, protected: kept, deleting }), others };
  }
}

function toLists(ids?: Record<keyof Lists, Iterable<string>>): Lists {
  return { owned: new Set(ids?.owned), protected: new Set(ids?.protected), deleting: new Set(ids?.deleting) };
}
