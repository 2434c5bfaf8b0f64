import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CodedError, hasErrno } from '../../platform/errors';
import { writeAtomic } from '../../platform/files';
import { decodeText } from '../../platform/text';
import { type ArchiveRecord, archiveRecordSchema, type Message, messageSchema } from '../model/records';
import { Journal } from './journal';

const MAIL_LOOKBACK_BYTES = 4 * 1024 * 1024;

/** Closed missions and read messages, kept apart so that a write costs only as much as the open work. */
export class Archive {
  constructor(readonly folder: string) {}

  /** Synchronous, so that a change to the state can look up a dependency without leaving the lock. */
  record(id: string): ArchiveRecord | undefined {
    if (!/^M\d{1,15}$/.test(id)) return undefined;
    const file = join(this.folder, `${id}.json`);
    try {
      return archiveRecordSchema.parse(JSON.parse(decodeText(readFileSync(file))));
    } catch (cause) {
      if (hasErrno(cause, 'ENOENT')) return undefined;
      throw new CodedError('state-corrupt', `${file} cannot be read. Restore it, or move it away.`, {
        cause,
      });
    }
  }

  missionIds(): string[] {
    const names = existsSync(this.folder) ? readdirSync(this.folder) : [];
    return names.flatMap((name) => /^(M\d+)\.json$/.exec(name)?.[1] ?? []);
  }

  save(record: ArchiveRecord): Promise<void> {
    return writeAtomic(join(this.folder, `${record.mission.id}.json`), JSON.stringify(record));
  }

  async saveMessages(messages: readonly Message[]): Promise<void> {
    for (const to of new Set(messages.map((message) => message.to))) {
      await this.mailbox(to).append(messages.filter((message) => message.to === to));
    }
  }

  recentMessages(to: string): Promise<Message[]> {
    return this.mailbox(to).latest(MAIL_LOOKBACK_BYTES);
  }

  private mailbox(name: string): Journal<Message> {
    return new Journal(join(this.folder, 'messages', `to-${name}.jsonl`), messageSchema, { sync: true });
  }
}
