import { join } from 'node:path';
import { readTextIfPresent } from '../../platform/files';
import { mapRef } from '../rules/refspecs';
import { type Git, splitNul } from './git';
import type { Tip } from './history';
import { branchRef } from './refs';

/** The branch on a remote that a base follows. */
export interface Upstream {
  remote: string;
  /** Its name there. */
  branch: string;
  /** As last fetched. */
  tip?: Tip;
}

export interface Distance {
  /** Commits that only the upstream has. */
  behind: number;
  /** Commits that only the base has. */
  ahead: number;
}

/** Git's settings about remotes, read by one process. The section and the name of a key are in lower case. */
export class RemoteSettings {
  private constructor(private readonly entries: readonly (readonly [key: string, value: string])[]) {}

  static async read(git: Git): Promise<RemoteSettings> {
    const args = ['config', '-z', '--get-regexp', '^(remote|branch|push)\\.'];
    const records = splitNul(await git.run(args, { accept: [0, 1] })).map((record) => record.split('\n'));
    return new RemoteSettings(records.map(([key = '', ...lines]) => [key, lines.join('\n')]));
  }

  get remotes(): string[] {
    return [...new Set(this.entries.flatMap(([key]) => /^remote\.(.+)\.(?:push)?url$/.exec(key)?.[1] ?? []))];
  }

  all(key: string): string[] {
    return this.entries.filter(([name]) => name === key).map(([, value]) => value);
  }

  get(key: string): string | undefined {
    return this.all(key).at(-1);
  }

  /** The configured upstream, else the same name on origin or on the only remote. */
  upstreamOf(base: string): Upstream | undefined {
    const { remotes } = this;
    const configured = this.get(`branch.${base}.remote`);
    if (configured === '.') return undefined;
    if (configured !== undefined && remotes.includes(configured)) {
      const [merge = base] = this.all(`branch.${base}.merge`);
      return { remote: configured, branch: merge.replace(/^refs\/heads\//, '') };
    }
    const remote = remotes.length === 1 ? remotes[0] : remotes.find((name) => name === 'origin');
    return remote === undefined ? undefined : { remote, branch: base };
  }

  /** The ref that holds a remote's branch as last fetched. Never a local branch, though a mirror fetches into those. */
  trackingRef({ remote, branch }: Upstream): string {
    const mapped = mapRef(this.all(`remote.${remote}.fetch`), branchRef(branch));
    return mapped?.startsWith('refs/remotes/') ? mapped : `refs/remotes/${remote}/${branch}`;
  }
}

/** It reaches no network. Undefined with no remote, and for a base that follows a local branch. */
export async function upstreamOf(git: Git, base: string): Promise<Upstream | undefined> {
  const settings = await RemoteSettings.read(git);
  const upstream = settings.upstreamOf(base);
  const tip = upstream && (await tipOfRef(git, settings.trackingRef(upstream)));
  return tip ? { ...upstream, tip } : upstream;
}

/** As people write it: `origin/main`. */
export function upstreamName({ remote, branch }: Upstream): string {
  return `${remote}/${branch}`;
}

export async function tipOfRef(git: Git, ref: string): Promise<Tip | undefined> {
  const listing = await git.run(['for-each-ref', '--format=%(refname) %(objectname) %(tree)', ref]);
  const rows = listing.split('\n').map((row) => row.split(' '));
  const [, commit, tree] = rows.find(([name]) => name === ref) ?? [];
  return commit && tree ? { commit, tree } : undefined;
}

export async function distanceBetween(git: Git, base: string, upstream: string): Promise<Distance> {
  if (base === upstream) return { behind: 0, ahead: 0 };
  const counts = await git.run(['rev-list', '--left-right', '--count', `${base}...${upstream}`, '--']);
  const [ahead = 0, behind = 0] = counts.trim().split('\t').map(Number);
  return { behind, ahead };
}

/** With `insteadOf` applied. It may hold credentials, so show it only through `withoutCredentials`. */
export async function remoteUrl(git: Git, remote: string, use: 'fetch' | 'push'): Promise<string> {
  return (await git.run(['remote', 'get-url', ...(use === 'push' ? ['--push'] : []), '--', remote])).trim();
}

/** Takes the user and the password out of every URL in a text. A token may stand in the place of either. */
export function withoutCredentials(text: string): string {
  return text.replace(/:\/\/(?:[^\s/:]*:\S*|[^\s/]*)@/g, '://');
}

/** False only where the repository's own settings name no remote and include no file. It starts no process. */
export async function mayHaveRemote(commonDir: string): Promise<boolean> {
  return /\[\s*(remote|include)/i.test((await readTextIfPresent(join(commonDir, 'config'))) ?? '');
}
