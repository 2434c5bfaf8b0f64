import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { hasErrno, messageOf } from '../../platform/errors';
import { writeAtomic } from '../../platform/files';
import type { Opened } from '../../platform/stored-format';
import { type ArchiveRecord, type Message, messageSchema } from '../model/records';
import { damagedFile, isDamage, setAsideDamaged } from './damage';
import { parseArchiveRecord } from './format';
import { Journal } from './journal';
import { TOWER_FORMAT } from './migrations';

const MAIL_LOOKBACK_BYTES = 4 * 1024 * 1024;

/** Closed missions and read messages, kept apart so that a write costs only as much as the open work. */
export class Archive {
  constructor(readonly folder: string) {}

  /** Synchronous, so that a change to the state can look up a dependency without leaving the lock. */
  record(id: string): ArchiveRecord | undefined {
    return /^M\d{1,15}$/.test(id) ? this.read(id)?.opened.data : undefined;
  }

  missionIds(): string[] {
    const names = existsSync(this.folder) ? readdirSync(this.folder) : [];
    return names.flatMap((name) => /^(M\d+)\.json$/.exec(name)?.[1] ?? []);
  }

  async save(record: ArchiveRecord): Promise<void> {
    const file = this.fileOf(record.mission.id);
    let earlier;
    try {
      earlier = this.read(record.mission.id);
    } catch (error) {
      // The state has the whole mission, so a damaged copy of it stops nothing.
      if (!isDamage(error)) throw error;
      await setAsideDamaged(file);
    }
    if (earlier) await TOWER_FORMAT.prepareToWrite(file, earlier.opened, earlier.bytes);
    await writeAtomic(file, JSON.stringify({ ...earlier?.opened.data, ...record }));
  }

  async saveMessages(messages: readonly Message[]): Promise<void> {
    for (const to of new Set(messages.map((message) => message.to))) {
      await this.mailbox(to).append(messages.filter((message) => message.to === to));
    }
  }

  recentMessages(to: string): Promise<Message[]> {
    return this.mailbox(to).latest(MAIL_LOOKBACK_BYTES);
  }

  fileOf(id: string): string {
    return join(this.folder, `${id}.json`);
  }

  private read(id: string): { bytes: Buffer; opened: Opened<ArchiveRecord> } | undefined {
    const file = this.fileOf(id);
    if (!existsSync(file)) return undefined;
    let bytes;
    try {
      bytes = readFileSync(file);
    } catch (error) {
      if (!hasErrno(error, 'EACCES', 'EISDIR', 'EIO')) throw error;
      throw damagedFile(file, `cannot be read (${messageOf(error)})`);
    }
    return { bytes, opened: parseArchiveRecord(bytes, file) };
  }

  private mailbox(name: string): Journal<Message> {
    return new Journal(join(this.folder, 'messages', `to-${name}.jsonl`), messageSchema, { sync: true });
  }
}
