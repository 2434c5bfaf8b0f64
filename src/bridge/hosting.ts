import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CodedError, hasErrno, messageOf } from '../platform/errors';
import { type Disposable, Emitter, type Log } from '../platform/events';
import { FileLock } from '../platform/lock';
import type { Place } from '../platform/pinned-folder';
import { freePort } from '../platform/ports';
import type { HostOptions } from '../tower/crew/hosting';
import { type Lookup, lookUpHost } from './lookup';
import { BRIEF_PATIENCE_MS } from './probe';
import { type HostRecord, readRecord, recordPath, writeRecord } from './record';
import type { Services } from './routes';
import { BridgeServer } from './server';

export interface HostingOptions extends Services, Omit<HostOptions, 'mcpUrl'> {
  /** Only this port will do; 0 is any. By default the last one is used while it is free. */
  port?: number;
  log: Log;
  /** Hears what an election waits for, and that it replaced a damaged record. By default the log does. */
  onNotice?: Log;
}

interface Term {
  server: BridgeServer;
  crew: { stop(): Promise<void> };
}

const LOOK_AGAIN_MS = 1000;

/** Stands for election now, and again whenever the host goes. */
export function seekHosting(options: HostingOptions): Hosting {
  return new Hosting(options);
}

/**
 * The host is whoever answers at the address in bridge.json. A port closes when its process dies, however
 * it dies, so no claim outlives a host. The lock only keeps two successors from starting at once.
 */
export class Hosting {
  /** Gives the host, this process or another, once the first election is over. Rejects if that one fails. */
  readonly elected: Promise<HostRecord>;
  /** The lock that an election last had to wait for, and its holder. */
  waitingFor?: string;
  private readonly changes = new Emitter();
  private readonly lifetime = new AbortController();
  private readonly stateDir: string;
  private readonly watching: Promise<void>;
  private term?: Term;
  private place: Place = 'here';

  constructor(private readonly options: HostingOptions) {
    this.stateDir = options.tower.repository.stateDir;
    options.tower.gitFolder.pin();
    this.elected = this.stand();
    this.watching = this.keepWatch();
  }

  get isHost(): boolean {
    return this.term !== undefined;
  }

  /** Where this process listens, while it is the host. */
  get record(): HostRecord | undefined {
    return this.term?.server.record;
  }

  /** Fires when this process becomes the host or stops being it, and when the repository leaves its path or returns. */
  onDidChange(listener: () => void): Disposable {
    return this.changes.on(listener);
  }

  /** Stops the agents and closes the bridge. Dispose the Tower first, so that callers get their answers. */
  async dispose(): Promise<void> {
    this.lifetime.abort();
    await this.watching;
  }

  private async keepWatch(): Promise<void> {
    const { signal } = this.lifetime;
    let lastComplaint: string | undefined;
    const complain = (error: unknown): void => {
      const complaint = `Cannot host this repository: ${messageOf(error)}`;
      if (complaint !== lastComplaint && !signal.aborted) this.options.log(complaint);
      lastComplaint = complaint;
    };
    await this.elected.catch(complain);
    while (await sleep(LOOK_AGAIN_MS, true, { signal }).catch(() => false)) {
      await this.look().catch(complain);
    }
    await this.resign().catch((error: unknown) => this.options.log(messageOf(error)));
    this.options.tower.gitFolder.unpin();
  }

  private async look(): Promise<void> {
    const { tower, log } = this.options;
    const { place } = tower.gitFolder;
    const before = this.place;
    this.place = place;
    if (place !== before) this.changes.emit();
    if (place === 'here') {
      await (this.term ? this.keepRecord(this.term) : this.stand());
    } else if (before === 'here') {
      log(
        `${tower.repository.checkout} was moved, deleted or replaced. This process hosts it only if it returns.`,
      );
      await this.resign();
    }
  }

  private async stand(): Promise<HostRecord> {
    return (
      sittingHost(await this.lookUp()) ??
      this.underLock(async () => {
        const found = await this.lookUp();
        return sittingHost(found) ?? this.becomeHost(found);
      })
    );
  }

  private async lookUp(): Promise<Lookup> {
    const { signal } = this.lifetime;
    const found = await lookUpHost(this.stateDir, { signal, patienceMs: BRIEF_PATIENCE_MS });
    signal.throwIfAborted();
    if (found.presence !== 'unreadable') return found;
    const detail = `${recordPath(this.stateDir)} cannot be read. If no other user hosts this repository, delete it.`;
    throw new CodedError('spawn-unavailable', detail);
  }

  private async becomeHost({ presence, record: last }: Lookup): Promise<HostRecord> {
    const { tower, runtimes, wakesFor } = this.options;
    if (presence === 'damaged') {
      this.notice(`${recordPath(this.stateDir)} is damaged. Writing a new one, with a new token.`);
    }
    const server = new BridgeServer(this.options, last?.token ?? randomBytes(32).toString('base64url'));
    try {
      await this.listen(server, last);
      await writeRecord(this.stateDir, server.record);
      const crew = await tower.host({ runtimes, wakesFor, mcpUrl: `${server.record.url}/mcp` });
      this.term = { server, crew };
    } catch (error) {
      await server.close();
      throw error;
    }
    server.open();
    this.changes.emit();
    return server.record;
  }

  private async listen(server: BridgeServer, last?: HostRecord): Promise<void> {
    const { port } = this.options;
    const wanted = port ?? (last ? Number(new URL(last.url).port) : await freePort(new Set()));
    try {
      await server.listen(wanted);
    } catch (error) {
      if (!hasErrno(error, 'EADDRINUSE', 'EACCES')) throw error;
      if (port !== undefined) {
        throw new CodedError('invalid-argument', `Port ${port} is in use or not allowed. Choose another.`);
      }
      await server.listen(await freePort(new Set([wanted])));
    }
  }

  /** If the record was deleted, it is put back; if another host has started meanwhile, this one gives way. */
  private async keepRecord({ server }: Term): Promise<void> {
    const { url, token } = server.record;
    const record = await readRecord(this.stateDir);
    if (record?.url === url && record.token === token) return;
    await this.underLock(async () => {
      const rival = sittingHost(await this.lookUp());
      await (rival && rival.url !== url ? this.resign() : writeRecord(this.stateDir, server.record));
    });
  }

  private async resign(): Promise<void> {
    const { term } = this;
    if (!term) return;
    this.term = undefined;
    term.server.refuse();
    try {
      await term.crew.stop();
    } finally {
      await term.server.close();
      this.changes.emit();
    }
  }

  private async underLock<T>(work: () => Promise<T>): Promise<T> {
    const { tower } = this.options;
    const lock = new FileLock(join(this.stateDir, 'election.lock'));
    // Taking the lock would bring back the folder of a repository that was moved or deleted.
    tower.assertInPlace();
    await lock.removeIfDead();
    const onProgress = (text: string): void => this.notice((this.waitingFor = text));
    return lock.hold(work, { patienceMs: 60_000, signal: this.lifetime.signal, onProgress });
  }

  private notice(text: string): void {
    (this.options.onNotice ?? this.options.log)(text);
  }
}

/** A silent host still owns its agents, so it is not replaced. */
function sittingHost({ presence, record }: Lookup): HostRecord | undefined {
  return presence === 'answering' || presence === 'silent' ? record : undefined;
}
