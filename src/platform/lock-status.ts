import { dirname } from 'node:path';
import * as z from 'zod';
import { isLeftover, type LockFile, readLockFile } from './lock-file';
import { folderId } from './pinned-folder';
import { livenessOf, processRefSchema, stillRuns, thisProcess } from './process-identity';

const holderSchema = processRefSchema.extend({
  token: z.string(),
  at: z.string().optional().catch(undefined),
  /** Where the lock was taken. Early releases omit it. */
  path: z.string().optional(),
  child: z
    .object({
      pid: z.int().positive(),
      mark: z.string(),
      expendable: z.boolean().optional(),
      started: z.string().optional(),
    })
    .optional(),
});
export type Holder = z.infer<typeof holderSchema>;

/** What a lock's file can mean, and whether someone may then be at work under it. */
const IS_ALIVE = {
  /** Its holder runs. */
  held: true,
  /** Its holder cannot be asked, or the file cannot be read. */
  doubtful: true,
  /** Its holder is gone, and the holder's child still runs. */
  orphaned: true,
  /** Its holder is about to write its name. */
  starting: true,
  dead: false,
  /** It has named no holder for longer than writing a name takes. */
  damaged: false,
  /** It came along when its folder was copied or moved. Nobody has taken it here. */
  copied: false,
};

export interface LockStatus {
  state: keyof typeof IS_ALIVE;
  alive: boolean;
  holder?: Holder;
  /** When the file was last written. */
  since: Date;
}

const NAMING_MS = 5000;

export function statusOf(path: string, file: LockFile): LockStatus {
  const holder = holderIn(file);
  const state = stateOf(path, file, holder);
  return { state, alive: IS_ALIVE[state], holder, since: file.stats.mtime };
}

export function holderIn({ text = '' }: LockFile): Holder | undefined {
  try {
    return holderSchema.parse(JSON.parse(text.replace(/^\ufeff/, '')));
  } catch {
    return undefined;
  }
}

/** Whether the lock was taken in another folder than the one that it is in. One folder may have many paths. */
export function wasTakenElsewhere(path: string, holder: Holder): holder is Holder & { path: string } {
  if (holder.path === undefined || holder.path === path || holder.host !== thisProcess().host) return false;
  const [there, here] = [folderId(dirname(holder.path)), folderId(dirname(path))];
  if (there === 'unknown' || there === here) return false;
  // A holder in another container may know this very folder by a path that does not exist in ours.
  return there !== undefined || livenessOf(holder) !== 'unknown';
}

function stateOf(path: string, file: LockFile, holder?: Holder): LockStatus['state'] {
  const { mtimeMs } = file.stats;
  if (file.text === undefined) return 'doubtful';
  if (isLeftover(path, file)) return 'dead';
  // A time in the future is as far from now as one in the past.
  if (!holder) return Math.abs(Date.now() - mtimeMs) < NAMING_MS ? 'starting' : 'damaged';

  const { host, child, at } = holder;
  const childRuns = (): boolean =>
    !!child && stillRuns({ ...child, host }, { seenAt: mtimeMs, mark: child.mark });
  if (wasTakenElsewhere(path, holder)) {
    // A child follows a folder that is moved, and stays behind in one that is copied.
    const original = readLockFile(holder.path);
    const wasMoved = !original || holderIn(original)?.token !== holder.token;
    return wasMoved && childRuns() ? 'orphaned' : 'copied';
  }
  const liveness = livenessOf(holder, { seenAt: Date.parse(at ?? '') || mtimeMs });
  if (liveness === 'gone') return childRuns() ? 'orphaned' : 'dead';
  return liveness === 'running' ? 'held' : 'doubtful';
}
