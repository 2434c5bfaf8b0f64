import { join } from 'node:path';
import pLimit from 'p-limit';
import * as z from 'zod';
import { CodedError } from '../../platform/errors';
import { writeAtomic } from '../../platform/files';
import { FileLock } from '../../platform/lock';
import { parseJsonc } from '../../platform/jsonc';
import { readStoredText } from '../../platform/stored-file';
import { assertWritable, type Opened, StoredFormat } from '../../platform/stored-format';
import { describeIssues } from '../issues';
import { NOTICES } from '../messages';
import { KeepMarks } from './keep-marks';

/** To change the format, add a migration here. The first release reads version 3 and no other. */
const FORMAT = new StoredFormat(3);

/** An id also names files, so it may hold nothing that leads out of a folder. */
const idsSchema = z.array(z.string().regex(/^\w[\w.-]*$/, 'is not a conversation id'));
const versionSchema = z.looseObject({ version: z.number() });
const manifestSchema = z.object({
  owned: idsSchema,
  protected: idsSchema,
  deleting: idsSchema,
  formerlyKept: idsSchema.default([]),
});

/** `formerlyKept` are those that lost their Keep, and not by a verdict. */
export type Lists = Record<'owned' | 'protected' | 'deleting' | 'formerlyKept', Set<string>>;

interface Content {
  lists: Lists;
  /** Absent while there is no file. `opened.data` also has the fields that this release does not know. */
  file?: { text: string; opened: Opened };
}

/** The record of which conversations in a folder are Scout's own, and which of those are kept. */
export class Manifest {
  readonly path: string;
  private readonly lock: FileLock;
  private readonly marks: KeepMarks;
  private readonly order = pLimit(1);
  private cache: Content = { lists: toLists() };
  private marked: string[] = [];

  constructor(folder: string) {
    this.path = join(folder, '.rollout-scout.json');
    this.lock = new FileLock(join(folder, '.rollout-scout.lock'));
    this.marks = new KeepMarks(folder);
  }

  /** As last read or written. Good for showing; decide inside `update`. */
  get lists(): Readonly<Record<keyof Lists, ReadonlySet<string>>> {
    const { lists } = this.cache;
    const kept = this.marked.filter((id) => lists.owned.has(id));
    return kept.length === 0 ? lists : { ...lists, protected: new Set([...lists.protected, ...kept]) };
  }

  load(): Promise<void> {
    return this.order(() => this.read());
  }

  /** Also rejects where only a newer release may change the file. */
  async loadForWriting(): Promise<void> {
    await this.load();
    if (this.cache.file) assertWritable(this.path, this.cache.file.opened);
  }

  /** Applies a change to the file as it is now, which another window may have written. */
  update<T>(change: (lists: Lists) => T): Promise<T> {
    return this.order(() => this.rewrite(change));
  }

  /** Resolves to whether the conversation is marked for deletion. A Keep that cannot be written leaves a mark. */
  setKept(id: string, kept: boolean, wasKept: boolean): Promise<boolean> {
    return this.order(async () => {
      try {
        return await this.rewrite((lists) => {
          if (!kept) lists.protected.delete(id);
          else if (lists.owned.has(id)) lists.protected.add(id);
          else throw new CodedError('invalid-transition', NOTICES.unknownProbe);
          if (kept) lists.formerlyKept.delete(id);
          else if (wasKept && lists.owned.has(id)) lists.formerlyKept.add(id);
          return lists.deleting.has(id);
        });
      } catch (error) {
        const isOurs = this.cache.lists.owned.has(id);
        if (isOurs) await this.marks.set(id, kept).catch(() => undefined);
        throw error;
      }
    });
  }

  private async rewrite<T>(change: (lists: Lists) => T): Promise<T> {
    await this.lock.removeIfDead();
    return this.lock.hold(async () => {
      await this.read();
      const { file } = this.cache;
      if (file) await FORMAT.prepareToWrite(this.path, file.opened, file.text);
      const lists = toLists(this.lists);
      const result = change(lists);
      const ids = { owned: [...lists.owned], protected: [...lists.protected], deleting: [...lists.deleting] };
      const version = Math.max(file?.opened.version ?? 0, FORMAT.version);
      const formerlyKept = lists.formerlyKept.size > 0 ? [...lists.formerlyKept] : undefined;
      const data = { ...file?.opened.data, version, ...ids, formerlyKept };
      const text = `${JSON.stringify(data, null, 2)}\n`;
      if (text !== file?.text) await writeAtomic(this.path, text);
      this.cache = { lists, file: { text, opened: { data, version, isWritable: true } } };
      await Promise.all(this.marked.splice(0).map((id) => this.marks.set(id, false)));
      return result;
    });
  }

  private async read(): Promise<void> {
    // The marks come first, because a writer removes one only after the file has its Keep.
    this.marked = await this.marks.ids();
    const text = await readStoredText(this.path, this.corrupt);
    if (text === undefined) this.cache = { lists: toLists() };
    else if (text !== this.cache.file?.text) this.cache = this.parse(text);
  }

  private readonly corrupt = (flaw: string): CodedError =>
    new CodedError(
      'state-corrupt',
      `${this.path} cannot be read: ${flaw}. Scout starts and deletes nothing here until you repair it or move it away.`,
    );

  private parse(text: string): Content {
    const { corrupt } = this;
    const stored = versionSchema.safeParse(parseJsonc(text, corrupt)).data;
    if (!stored) throw corrupt('its version is missing or is not a number');
    const opened = FORMAT.open(stored, stored.version);
    if (!opened) {
      throw new CodedError(
        'state-unsupported',
        `${this.path} has version ${stored.version}, and this release reads version ${FORMAT.version}. Update the extension, or choose another folder.`,
      );
    }
    const parsed = manifestSchema.safeParse(opened.data);
    if (!parsed.success) throw corrupt(describeIssues(parsed.error));
    return { lists: toLists(parsed.data), file: { text, opened } };
  }
}

function toLists(ids?: Record<keyof Lists, Iterable<string>>): Lists {
  return {
    owned: new Set(ids?.owned),
    protected: new Set(ids?.protected),
    deleting: new Set(ids?.deleting),
    formerlyKept: new Set(ids?.formerlyKept),
  };
}
