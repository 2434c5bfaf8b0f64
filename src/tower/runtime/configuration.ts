import {
  badCommitted,
  type Committed,
  MOST_SHARED_BYTES,
  NOTHING_COMMITTED,
  parseCommitted,
  SHARED_FILE,
} from '../config/committed';
import { combine, type Layers, readLocalLayers } from '../config/layers';
import { type Config, configSchema } from '../config/schema';
import { bytesOf, entryAtPath, isObjectId, refStamp } from '../git/committed-file';
import type { Git } from '../git/git';
import type { History } from '../git/history';
import { branchRenames } from '../git/reflog';
import { branchRef } from '../git/refs';
import type { Repository } from '../git/repository';
import type { Store } from '../store/store';

/** The part of a project from which its configuration is read. */
interface Source {
  repository: Repository;
  git: Git;
  history: History;
  store: Store;
}

/** For each open repository, what was last read at each ref. Every call loads the configuration. */
const lastRead = new WeakMap<Store, Map<string, { stamp: string; committed?: Committed }>>();
const MOST_REMEMBERED = 20;

/**
 * The configuration in force. A committed value that waits for trust is not in it, but listed in `untrusted`.
 * The committed layer comes from the commit `at`, or else from the tip of the repository's base.
 */
export async function loadConfig(source: Source, at?: string): Promise<Config> {
  const config = await combine(source.repository.stateDir, await readLayers(source, at));
  return config.untrusted && at ? { ...config, untrusted: { ...config.untrusted, commit: at } } : config;
}

/** For what must work while a file is broken: this clone's own layers if they can be read, or else the defaults. */
export function fallbackConfig({ stateDir }: Repository): Promise<Config> {
  return readLocalLayers(stateDir).then(
    (local) => combine(stateDir, { ...local, committed: NOTHING_COMMITTED }),
    () => configSchema.parse({}),
  );
}

export async function readLayers(source: Source, at?: string): Promise<Layers> {
  const local = await readLocalLayers(source.repository.stateDir);
  const committed = await (at === undefined ? committedOnBase(source) : committedAt(source, at));
  if (at !== undefined && !committed) {
    throw badCommitted(`${SHARED_FILE} cannot be read at ${at}, which does not exist.`);
  }
  return { ...local, committed: committed ?? NOTHING_COMMITTED };
}

/** Undefined where the base does not exist. Until one is stored, it is what the checkout is on. */
export async function committedOnBase(source: Source): Promise<Committed | undefined> {
  // A broken state refuses every operation that has a gate, and must not keep `doctor` or `config` from working.
  const base = await source.store.read().then(
    ({ state }) => state.base,
    () => null,
  );
  if (base === null) return committedAt(source, 'HEAD');
  const committed = await committedAt(source, branchRef(base));
  if (committed) return committed;
  // The call that finds the base renamed records that only later.
  const rename = (await branchRenames(source.git)).find(({ from }) => from === base);
  return rename && committedAt(source, branchRef(rename.to));
}

/** `name` is a commit, a full ref or HEAD. Undefined where it stands for nothing. */
export async function committedAt(source: Source, name: string): Promise<Committed | undefined> {
  const committed = await recallCommitted(source, name);
  if (!committed?.wrong) return committed;
  const { repository } = await readLocalLayers(source.repository.stateDir);
  const problems = committed.wrong.filter(({ key }) => !(key in repository)).map(({ problem }) => problem);
  if (problems.length === 0) return committed;
  throw badCommitted(
    `${fileAt(name)}, ${problems.join('; ')}. Correct the file, or set a value of your own.`,
  );
}

async function recallCommitted(source: Source, name: string): Promise<Committed | undefined> {
  const stamp = await stampOf(source.repository, name);
  const known = lastRead.get(source.store) ?? new Map<string, { stamp: string; committed?: Committed }>();
  const last = known.get(name);
  if (last && last.stamp === stamp) return last.committed;
  const committed = await readCommitted(source, name, stamp && isObjectId(stamp) ? stamp : name);
  if (known.size >= MOST_REMEMBERED) known.clear();
  if (stamp !== undefined) lastRead.set(source.store, known.set(name, { stamp, committed }));
  return committed;
}

async function stampOf({ commonDir, isBare }: Repository, name: string): Promise<string | undefined> {
  if (isObjectId(name)) return name;
  // The checkout of a bare repository keeps its HEAD elsewhere.
  return name === 'HEAD' && isBare ? undefined : refStamp(commonDir, name);
}

async function readCommitted(
  { git, history }: Source,
  name: string,
  commit: string,
): Promise<Committed | undefined> {
  const entry = await entryAtPath(git, commit, SHARED_FILE).catch(async (error: unknown) => {
    if (await history.resolve(commit)) throw error;
    return 'no-commit' as const;
  });
  if (entry === 'no-commit') return undefined;
  if (!entry) return NOTHING_COMMITTED;
  const where = fileAt(name);
  // Through a link, a mission could change the settings without touching `.tower/`.
  if (entry.path !== SHARED_FILE) {
    throw badCommitted(`${where} cannot be read: ${entry.path} is not a plain folder.`);
  }
  if (!entry.isFile) {
    throw badCommitted(`${where} is a link, a folder or a submodule, and must be a plain file.`);
  }
  if (entry.bytes > MOST_SHARED_BYTES) {
    throw badCommitted(`${where} is over the limit of ${MOST_SHARED_BYTES / 1024} KiB.`);
  }
  return parseCommitted(await bytesOf(git, entry), where);
}

function fileAt(name: string): string {
  return `${SHARED_FILE} at ${isObjectId(name) ? name.slice(0, 8) : name.replace(/^refs\/heads\//, '')}`;
}
